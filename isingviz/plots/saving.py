"""Buttons that save a figure from the browser alone, so that they work in a report too."""

from typing import Any

from bokeh.layouts import column, row
from bokeh.models import Button, CustomJS

# A second, unseen view of the plot draws it as vectors; the PNG is that at three times the size.
_SAVE = """
const shown = Bokeh.index.find_one(plot), {width, height} = shown.bbox, backend = plot.output_backend
const holder = document.body.appendChild(document.createElement("div"))
holder.style = `position: fixed; left: -9999px; top: 0; width: ${width}px`
plot.setv({output_backend: "svg"}, {silent: true, sync: false})
const building = Bokeh.require("core/build_views").build_view(plot, {parent: null, owner: shown.owner})
const view = await building.finally(() => plot.setv({output_backend: backend}, {silent: true, sync: false}))
view.render_to(holder)
await view.ready
await new Promise(done => setTimeout(done, 200))
let blob = new Blob([view.export().ctx.get_serialized_svg(true)], {type: "image/svg+xml"})
view.remove()
holder.remove()
if (kind == "png") {
  const image = new Image(), canvas = new OffscreenCanvas(3 * width, 3 * height), context = canvas.getContext("2d")
  image.src = URL.createObjectURL(blob)
  await image.decode()
  context.fillStyle = "white"
  context.fillRect(0, 0, canvas.width, canvas.height)
  context.drawImage(image, 0, 0, canvas.width, canvas.height)
  blob = await canvas.convertToBlob()
}
Object.assign(document.createElement("a"), {href: URL.createObjectURL(blob), download: `${name}.${kind}`}).click()
"""
_QUIET = ".bk-btn {background: none !important; border: 0; color: inherit; opacity: .7; font-size: 11px;}"


def with_save_buttons(figure: Any, name: str) -> Any:
    buttons = [
        Button(label=f"Save {kind.upper()}", stylesheets=[_QUIET], margin=0, height=20)
        for kind in ("svg", "png")
    ]
    for button, kind in zip(buttons, ("svg", "png"), strict=True):
        code = f"export default async ({{plot, name, kind}}) => {{ {_SAVE} }}"
        button.js_on_click(CustomJS(args={"plot": figure, "name": name, "kind": kind}, code=code))
    return column(figure, row(*buttons, align="end"), sizing_mode="stretch_width")
