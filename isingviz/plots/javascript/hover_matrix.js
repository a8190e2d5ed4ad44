// Arguments: cells.

function pairAt(x, y) {
  const cell = [Math.round(y), Math.round(x)]
  const [size] = cells.data.size
  return cell.every(index => index >= 0 && index < size) ? cell : null
}

function marksOf(i, j) {
  return {x: [i, j], y: [j, i]}
}
