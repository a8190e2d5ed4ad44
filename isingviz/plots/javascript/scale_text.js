// Keeps the text of a sheet in proportion to its nodes, at any width and zoom.
// Arguments: plot, glyphs, and their sizes in the units of the axes.

const SMALLEST = 3  // pixels; smaller text is a smudge, and is left out

const frame = Bokeh.index.find_one(plot)?.frame.bbox
if (!frame?.width) return
const scale = Math.min(
  frame.width / (plot.x_range.end - plot.x_range.start),
  frame.height / (plot.y_range.end - plot.y_range.start),
)
for (const [place, glyph] of glyphs.entries()) {
  const size = scale * sizes[place]
  const look = {text_font_size: {value: `${size.toFixed(2)}px`}, text_alpha: {value: +(size >= SMALLEST)}}
  glyph.setv(look, {sync: false})
}
