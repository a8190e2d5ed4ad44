// Downloads the plot beside a button, on white: as an SVG, or as a PNG that is drawn from that SVG.
// Arguments: name, ink. The button's tag is the format.

const PNG_SCALE = 3
const PAINT_MILLISECONDS = 200  // allowed for a view to paint once it is ready

function plotViewBeside(button) {
  for (let view = Bokeh.index.find_one(button); view; view = view.parent) {
    const plotView = [...view.views.all_views()].find(each => each.model.type == "Figure")
    if (plotView) return plotView
  }
}

// A second view of the plot, out of sight, draws it as vectors.
async function vectorView(plot, shown) {
  const backend = plot.output_backend
  const unnoticed = {silent: true, sync: false}
  plot.setv({output_backend: "svg"}, unnoticed)
  try {
    const {build_view} = Bokeh.require("core/build_views")
    return await build_view(plot, {parent: null, owner: shown.owner})
  } finally {
    plot.setv({output_backend: backend}, unnoticed)
  }
}

// Undoes the app's theme, which colours a plot's paper and text. In the dark theme, the grid and
// the axes are translucent white.
function putOnWhite(svg, plot, ink) {
  const {color2rgba} = Bokeh.require("core/util/color")
  const isSame = (one, other) => String(color2rgba(one)) == String(color2rgba(other))
  const paper = plot.background_fill_color ?? "white"
  for (const shape of svg.querySelectorAll("[fill]:not([fill=none])")) {
    if (isSame(shape.getAttribute("fill"), paper)) shape.setAttribute("fill", "white")
  }
  for (const line of svg.querySelectorAll("[fill=none][stroke-opacity]")) {
    if (isSame(line.getAttribute("stroke"), "white")) line.setAttribute("stroke", "black")
  }
  for (const text of svg.querySelectorAll("text")) {
    text.setAttribute("fill", ink)
    text.setAttribute("fill-opacity", 1)
  }
  const sheet = document.createElementNS(svg.namespaceURI, "rect")
  for (const side of ["width", "height"]) sheet.setAttribute(side, "100%")
  sheet.setAttribute("fill", "white")
  svg.prepend(sheet)
}

async function asSvg(shown, ink) {
  const plot = shown.model
  const holder = document.body.appendChild(document.createElement("div"))
  holder.style = `position: fixed; left: -9999px; top: 0; width: ${shown.bbox.width}px`
  const view = await vectorView(plot, shown)
  view.render_to(holder)
  await view.ready
  await new Promise(done => setTimeout(done, PAINT_MILLISECONDS))
  const drawing = view.export().ctx
  putOnWhite(drawing.get_svg(), plot, ink)
  const text = drawing.get_serialized_svg(true)
  view.remove()
  holder.remove()
  return new Blob([text], {type: "image/svg+xml"})
}

async function asPng(svg, {width, height}) {
  const image = new Image()
  image.src = URL.createObjectURL(svg)
  await image.decode()
  const canvas = new OffscreenCanvas(PNG_SCALE * width, PNG_SCALE * height)
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height)
  return canvas.convertToBlob()
}

export default async ({name, ink}, {origin: button}) => {
  const [format] = button.tags
  const shown = plotViewBeside(button)
  const size = shown.bbox
  const svg = await asSvg(shown, ink)
  const file = format == "png" ? await asPng(svg, size) : svg
  const link = document.createElement("a")
  link.href = URL.createObjectURL(file)
  link.download = `${name}.${format}`
  link.click()
}
