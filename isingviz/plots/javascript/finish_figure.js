// Makes the SVG of a plot fit to stand alone: on white, with a margin and the key to its colours.

const MARGIN = 8  // pixels, as are the rest
const KEY_HEIGHT = 16
const SWATCH_WIDTH = 18
const KEY_GAP = 5
const DARK_INK = 64  // of 255; such text, as in a coloured node, suits white paper as it is
const KEY_FONT = "11px sans-serif"

function element(svg, tag, attributes) {
  const made = document.createElementNS(svg.namespaceURI, tag)
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value)
  return made
}

// The app's theme colours a plot's paper and text. If it is dark, the grid and the axes are
// translucent white.
function undoTheme(svg, paper, ink) {
  const {color2rgba} = Bokeh.require("core/util/color")
  const isSame = (one, other) => String(color2rgba(one)) == String(color2rgba(other))
  for (const shape of svg.querySelectorAll("[fill]:not([fill=none])")) {
    if (isSame(shape.getAttribute("fill"), paper)) shape.setAttribute("fill", "white")
  }
  for (const line of svg.querySelectorAll("[fill=none][stroke-opacity]")) {
    if (isSame(line.getAttribute("stroke"), "white")) line.setAttribute("stroke", "black")
  }
  for (const text of svg.querySelectorAll("text")) {
    const [red, green, blue] = color2rgba(text.getAttribute("fill"))
    if (Math.max(red, green, blue) > DARK_INK) text.setAttribute("fill", ink)
    text.setAttribute("fill-opacity", 1)
  }
}

// Copies each swatch, and the text beside it, to rows below the plot. Returns where they end.
function addKey(svg, swatches, {width, height}, ink) {
  const pen = new OffscreenCanvas(1, 1).getContext("2d")
  pen.font = KEY_FONT
  let x = Infinity
  let bottom = height
  for (const swatch of swatches) {
    const meaning = swatch.parentNode.textContent
    const length = SWATCH_WIDTH + KEY_GAP + pen.measureText(meaning).width
    if (x + length > width) {
      x = 0
      bottom += KEY_HEIGHT
    }
    const y = bottom - KEY_GAP
    const line = element(svg, "path", {
      "d": `M ${x} ${y} h ${SWATCH_WIDTH}`,
      "stroke": swatch.style.borderTopColor,
      "stroke-width": 3,
      "stroke-dasharray": swatch.style.borderTopStyle == "solid" ? "none" : "4 3",
    })
    const place = {x: x + SWATCH_WIDTH + KEY_GAP, y: bottom - 1}
    const text = element(svg, "text", {...place, fill: ink, style: `font: ${KEY_FONT}`})
    text.textContent = meaning
    svg.append(line, text)
    x += length + 2 * KEY_GAP
  }
  return bottom
}

function finish(svg, {size, paper, ink, swatches}) {
  undoTheme(svg, paper, ink)
  const width = size.width + 2 * MARGIN
  const height = addKey(svg, swatches, size, ink) + 2 * MARGIN
  svg.prepend(element(svg, "rect", {x: -MARGIN, y: -MARGIN, width, height, fill: "white"}))
  svg.setAttribute("width", width)
  svg.setAttribute("height", height)
  svg.setAttribute("viewBox", `${-MARGIN} ${-MARGIN} ${width} ${height}`)
}
