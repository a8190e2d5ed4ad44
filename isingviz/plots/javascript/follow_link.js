// Opens the link of the clicked point, in the visitor's theme.
// Arguments: plot, points.

const {sx, sy} = cb_data.geometries
const {x, y, link} = points.data
const {x_scale, y_scale} = Bokeh.index.find_one(plot).frame
const distance = row => Math.hypot(x_scale.compute(x[row]) - sx, y_scale.compute(y[row]) - sy)

// Where points overlap, the nearest is meant, and of those at one place the one drawn on top.
const underPointer = [...cb_data.source.inspected.indices]
const [clicked] = underPointer.sort((one, other) => distance(one) - distance(other) || other - one)
if (link[clicked]) {
  const address = new URL(link[clicked], location.href)
  const theme = new URLSearchParams(location.search).get("theme")
  if (theme) address.searchParams.set("theme", theme)
  window.open(address)
}
