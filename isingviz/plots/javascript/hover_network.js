// Arguments: nodes, edges.

// Distances are in the units of the layout, which reaches from -1 to 1.
const REACH = 0.06
const ON_A_NODE = 0.035  // this near, a node wins over the edges that end in it

function distanceToEdge(x, y, row) {
  const {x0, y0, x1, y1} = edges.data
  const dx = x1[row] - x0[row]
  const dy = y1[row] - y0[row]
  const projection = ((x - x0[row]) * dx + (y - y0[row]) * dy) / (dx * dx + dy * dy)
  const along = Math.max(0, Math.min(1, projection))
  return Math.hypot(x0[row] + along * dx - x, y0[row] + along * dy - y)
}

function pairAt(x, y) {
  let nearest = REACH
  let found = null
  for (const spin of nodes.data.x.keys()) {
    const distance = Math.hypot(nodes.data.x[spin] - x, nodes.data.y[spin] - y)
    if (distance < nearest) {
      nearest = distance
      found = [spin, spin]
    }
  }
  if (nearest <= ON_A_NODE) return found
  for (const row of edges.data.i.keys()) {
    const distance = distanceToEdge(x, y, row)
    if (distance < nearest) {
      nearest = distance
      found = [edges.data.i[row], edges.data.j[row]]
    }
  }
  return found
}

function marksOf(i, j) {
  const {x, y} = nodes.data
  return {x: [x[i], x[j]], y: [y[i], y[j]]}
}
