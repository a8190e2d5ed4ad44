// Names each node in view. A name lies on a patch of paper, so that no edge strikes it through, and
// covers no node and no other name. It takes the nearest free place that hides little of the edges,
// with a pointer if that is not beside its node. In a crowd, names without room wait for a zoom.
// Arguments: plot, nodes, edges, labels, pointers, and the glyph `text`.

// In pixels, for the labels' 12px font.
const FONT = "12px helvetica, arial, sans-serif"
const HALF_HEIGHT = 7
const PADDING = 1
const GAPS = [2, 6, 14, 24, 36, 50, 68, 90]  // from a node to its name
const POINTER_GAP = 10  // and beyond
const TOOLBAR_WIDTH = 30
const CELL = 2  // of the grid that records what is covered

const N_DIRECTIONS = 16
const CROWD = 70  // names in view, beyond which each must lie beside its node
const COST_OF_EDGE = 0.6  // for each cell of an edge that a name hides, in pixels of the gap

const FREE = 0
const EDGE = 1
const TAKEN = 2

const {x, y, size, label} = nodes.data
// Setting the data redraws the plot, which a network without names is spared.
if (!label.some(Boolean) && !labels.data.x.length) return
const frame = Bokeh.index.find_one(plot)?.frame?.bbox
if (!frame?.width) return

const {x_range, y_range} = plot
const perX = frame.width / (x_range.end - x_range.start)
const perY = frame.height / (y_range.end - y_range.start)
const pixelOf = (x, y) => [(x - x_range.start) * perX, (y - y_range.start) * perY]
const placeOf = (across, up) => [x_range.start + across / perX, y_range.start + up / perY]
const width = plot.toolbar_location ? frame.width - TOOLBAR_WIDTH : frame.width
const isInside = (across, up) => across >= 0 && across < width && up >= 0 && up < frame.height

const nColumns = Math.ceil(width / CELL)
const grid = new Uint8Array(nColumns * Math.ceil(frame.height / CELL))
const cellAt = (across, up) => Math.floor(up / CELL) * nColumns + Math.floor(across / CELL)

function* cellsOf([across, up], halfWidth, halfHeight) {
  for (let v = up - halfHeight; v < up + halfHeight + CELL; v += CELL) {
    for (let u = across - halfWidth; u < across + halfWidth + CELL; u += CELL) {
      const corner = [Math.min(u, across + halfWidth), Math.min(v, up + halfHeight)]
      yield isInside(...corner) ? cellAt(...corner) : null
    }
  }
}

function take(centre, halfWidth, halfHeight) {
  for (const cell of cellsOf(centre, halfWidth, halfHeight)) if (cell != null) grid[cell] = TAKEN
}

function markEdge([u0, v0], [u1, v1]) {
  const nSteps = Math.min(Math.hypot(u1 - u0, v1 - v0) / CELL, nColumns)
  for (let step = 0; step < nSteps; step++) {
    const point = [u0 + (u1 - u0) * step / nSteps, v0 + (v1 - v0) * step / nSteps]
    if (isInside(...point) && grid[cellAt(...point)] == FREE) grid[cellAt(...point)] = EDGE
  }
}

function costOf(centre, halfWidth) {
  let cost = 0
  for (const cell of cellsOf(centre, halfWidth, HALF_HEIGHT)) {
    if (cell == null || grid[cell] == TAKEN) return Infinity
    if (grid[cell] == EDGE) cost += COST_OF_EDGE
  }
  return cost
}

function bestPlace([across, up], radius, halfWidth, gaps) {
  const clip = (value, limit) => Math.max(-limit, Math.min(limit, value))
  let best = {cost: Infinity}
  for (const gap of gaps) {
    for (let turn = 0; turn < N_DIRECTIONS && gap < best.cost; turn++) {
      const angle = 2 * Math.PI * turn / N_DIRECTIONS
      const [u, v] = [Math.cos(angle), Math.sin(angle)].map(part => clip(Math.SQRT2 * part, 1))
      const near = [across + u * (radius + gap), up + v * (radius + gap)]
      const centre = [near[0] + u * halfWidth, near[1] + v * HALF_HEIGHT]
      const cost = gap + costOf(centre, halfWidth)
      if (cost < best.cost) best = {cost, centre, near, gap}
    }
  }
  return best
}

const pixels = Array.from(x, (_, node) => pixelOf(x[node], y[node]))
const named = [...label.keys()].filter(node => label[node] && isInside(...pixels[node]))
const isCrowd = named.length > CROWD
for (const [node, pixel] of pixels.entries()) take(pixel, size[node] / 2, size[node] / 2)
if (!isCrowd) {
  const {x0, y0, x1, y1} = edges.data
  for (const row of x0.keys()) markEdge(pixelOf(x0[row], y0[row]), pixelOf(x1[row], y1[row]))
}

// Nodes in the middle have the fewest places to choose from, and so go first.
named.sort((one, other) => Math.hypot(x[one], y[one]) - Math.hypot(x[other], y[other]))
const pen = new OffscreenCanvas(1, 1).getContext("2d")
pen.font = FONT
const gaps = isCrowd ? GAPS.filter(gap => gap < POINTER_GAP) : GAPS
const shown = {x: [], y: [], label: []}
const lines = {x0: [], y0: [], x1: [], y1: []}
for (const node of named) {
  const halfWidth = pen.measureText(label[node]).width / 2 + PADDING
  const {centre, near, gap} = bestPlace(pixels[node], size[node] / 2, halfWidth, gaps)
  if (!centre) continue

  take(centre, halfWidth, HALF_HEIGHT)
  const [nameX, nameY] = placeOf(...centre)
  shown.x.push(nameX)
  shown.y.push(nameY)
  shown.label.push(label[node])
  if (gap >= POINTER_GAP) {
    const [endX, endY] = placeOf(...near)
    lines.x0.push(x[node])
    lines.y0.push(y[node])
    lines.x1.push(endX)
    lines.y1.push(endY)
  }
}
text.setv({background_fill_color: {value: plot.background_fill_color ?? "white"}}, {sync: false})
pointers.data = lines
labels.data = shown
