// Downloads the plot beside a button, on white: as an SVG, or as a PNG that is drawn from that SVG.
// Arguments: name, ink, shares_key. The button's tag is the format. It follows finish_figure.js.

const PNG_SCALE = 3
const PAINT_MILLISECONDS = 200  // allowed for a view to paint once it is ready

// A card may hold several plots, of which it shows one.
const plotViewIn = view => [...view.views.all_views()]
  .find(({model}) => model.type == "Figure" && model.visible)

// The smallest view that holds both the button and a plot.
function cardOf(button) {
  let view = Bokeh.index.find_one(button)
  while (!plotViewIn(view)) view = view.parent
  return view
}

// Those of the key in a caption. Bokeh draws in shadow roots, which querySelector does not enter.
// Cards within the element have keys of their own.
function swatchesIn(element) {
  const children = [...element.children, ...element.shadowRoot?.children ?? []]
  const rest = children.filter(child => !child.matches("figure:has(figcaption), .figure-card"))
  return element.matches(".key") ? [element] : rest.flatMap(swatchesIn)
}

// The card's own, or for a plot that shares its key the nearest around the card.
function keyOf(card, isShared) {
  let holder = card.el.closest("figure") ?? card.el
  while (isShared && holder != document.body && !swatchesIn(holder).length) {
    holder = holder.parentElement ?? holder.getRootNode().host
  }
  return swatchesIn(holder)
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

async function asSvg(card, {ink, shares_key}) {
  const shown = plotViewIn(card)
  const plot = shown.model
  const holder = document.body.appendChild(document.createElement("div"))
  holder.style = `position: fixed; left: -9999px; top: 0; width: ${shown.bbox.width}px`
  const view = await vectorView(plot, shown)
  view.render_to(holder)
  await view.ready
  await new Promise(done => setTimeout(done, PAINT_MILLISECONDS))
  const drawing = view.export().ctx
  const swatches = keyOf(card, plot.tags.includes(shares_key))
  const paper = plot.background_fill_color ?? "white"
  finish(drawing.get_svg(), {size: view.bbox, paper, ink, swatches})
  const text = drawing.get_serialized_svg(true)
  view.remove()
  holder.remove()
  return new Blob([text], {type: "image/svg+xml"})
}

async function asPng(svg) {
  const image = new Image()
  image.src = URL.createObjectURL(svg)
  await image.decode()
  const canvas = new OffscreenCanvas(PNG_SCALE * image.width, PNG_SCALE * image.height)
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height)
  return canvas.convertToBlob()
}

export default async ({name, ...look}, {origin: button}) => {
  const [format] = button.tags
  const svg = await asSvg(cardOf(button), look)
  const file = format == "png" ? await asPng(svg) : svg
  const link = document.createElement("a")
  link.href = URL.createObjectURL(file)
  link.download = `${name}.${format}`
  link.click()
}
