// Names each node in view whose name fits beside it without covering an earlier name.
// Arguments: plot, nodes, labels.

// In pixels, for the labels' 12px font.
const CHARACTER_WIDTH = 6.4
const LINE_HEIGHT = 13
const GAP = 8  // from a node to its name
const TOOLBAR_WIDTH = 30

const LEFT = -1
const RIGHT = 1

const {width, height} = Bokeh.index.find_one(plot)?.frame?.bbox ?? {width: 0, height: 0}
const freeWidth = plot.toolbar_location ? width - TOOLBAR_WIDTH : width
const taken = []

function pixel(value, range, size) {
  return (value - range.start) / (range.end - range.start) * size
}

function boxBeside(across, up, side, text) {
  const length = CHARACTER_WIDTH * text.length + GAP
  const left = side == RIGHT ? across : across - length
  return {left, right: left + length, up, side}
}

function isFree(box) {
  const overlaps = other =>
    Math.abs(other.up - box.up) < LINE_HEIGHT && box.left < other.right && box.right > other.left
  return box.left > 0 && box.right < freeWidth && !taken.some(overlaps)
}

const {x, y, label} = nodes.data
const shown = {x: [], y: [], label: [], align: [], dx: []}
for (const [node, text] of label.entries()) {
  const across = pixel(x[node], plot.x_range, width)
  const up = pixel(y[node], plot.y_range, height)
  const isInView = across >= 0 && across <= width && up >= 0 && up <= height
  if (!text || !isInView) continue

  const outwardFirst = across < width / 2 ? [LEFT, RIGHT] : [RIGHT, LEFT]
  const box = outwardFirst.map(side => boxBeside(across, up, side, text)).find(isFree)
  if (!box) continue

  taken.push(box)
  shown.x.push(x[node])
  shown.y.push(y[node])
  shown.label.push(text)
  shown.align.push(box.side == RIGHT ? "left" : "right")
  shown.dx.push(GAP * box.side)
}
// Setting the data redraws the plot, which a network without names is spared.
if (shown.x.length || labels.data.x.length) labels.data = shown
