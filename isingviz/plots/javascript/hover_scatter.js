// Arguments: plot, points.

const REACH = 0.04  // as a share of each axis

function pairAt(x, y) {
  const {data} = points
  const width = plot.x_range.end - plot.x_range.start
  const height = plot.y_range.end - plot.y_range.start
  let nearest = REACH
  let found = null
  for (const row of data.i.keys()) {
    const distance = Math.hypot((data.x[row] - x) / width, (data.y[row] - y) / height)
    if (distance < nearest) {
      nearest = distance
      found = [data.i[row], data.j[row]]
    }
  }
  return found
}

function marksOf(i, j) {
  const {data} = points
  const rows = rowsOf(data, i, j)
  return {x: rows.map(row => data.x[row]), y: rows.map(row => data.y[row])}
}
