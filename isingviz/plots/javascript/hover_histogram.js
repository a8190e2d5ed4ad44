// Arguments: pairs.

// A bar holds many pairs, so it points at none.
function pairAt() {
  return null
}

function marksOf(i, j) {
  return {x: rowsOf(pairs.data, i, j).map(row => pairs.data.size[row])}
}
