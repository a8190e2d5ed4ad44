// Marks a pair in one plot, or with null clears the marks. It follows a plot's own `marksOf`.
// Arguments: marks.

// For a plot that lists pairs: the rows of the pair i < j, or of every pair of the spin i == j.
function rowsOf(data, i, j) {
  const hasSpin = row => data.i[row] == i || data.j[row] == i
  const isPair = row => data.i[row] == Math.min(i, j) && data.j[row] == Math.max(i, j)
  return Array.from(data.i.keys()).filter(i == j ? hasSpin : isPair)
}

const {pair} = cb_data
const nothing = Object.fromEntries(Object.keys(marks.data).map(column => [column, []]))
const wanted = pair ? marksOf(...pair) : nothing
// Setting the data redraws the plot, even if they are the same.
if (JSON.stringify(wanted) != JSON.stringify(marks.data)) marks.data = wanted
