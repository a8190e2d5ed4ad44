// Downloads a plot as an SVG, or as a PNG that is drawn from that SVG.
// Arguments: plot, name, format.

const PNG_SCALE = 3
const PAINT_MILLISECONDS = 200  // allowed for a view to paint once it is ready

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

async function asSvg(plot, shown) {
  const holder = document.body.appendChild(document.createElement("div"))
  holder.style = `position: fixed; left: -9999px; top: 0; width: ${shown.bbox.width}px`
  const view = await vectorView(plot, shown)
  view.render_to(holder)
  await view.ready
  await new Promise(done => setTimeout(done, PAINT_MILLISECONDS))
  const text = view.export().ctx.get_serialized_svg(true)
  view.remove()
  holder.remove()
  return new Blob([text], {type: "image/svg+xml"})
}

async function asPng(svg, {width, height}) {
  const image = new Image()
  image.src = URL.createObjectURL(svg)
  await image.decode()
  const canvas = new OffscreenCanvas(PNG_SCALE * width, PNG_SCALE * height)
  const context = canvas.getContext("2d")
  context.fillStyle = "white"
  context.fillRect(0, 0, canvas.width, canvas.height)
  context.drawImage(image, 0, 0, canvas.width, canvas.height)
  return canvas.convertToBlob()
}

export default async ({plot, name, format}) => {
  const shown = Bokeh.index.find_one(plot)
  const size = shown.bbox
  const svg = await asSvg(plot, shown)
  const file = format == "png" ? await asPng(svg, size) : svg
  const link = document.createElement("a")
  link.href = URL.createObjectURL(file)
  link.download = `${name}.${format}`
  link.click()
}
