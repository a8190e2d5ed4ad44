// Keeps the text of a sheet in proportion to its nodes, at any width and zoom.
// Arguments: plot, and glyphs, each tagged with its size in the units of the axes.

const SMALLEST = 3  // pixels; smaller text is a smudge, and waits for a zoom

const frame = Bokeh.index.find_one(plot)?.frame.bbox
const across = frame?.width / (plot.x_range.end - plot.x_range.start)
const up = frame?.height / (plot.y_range.end - plot.y_range.start)
const scale = Math.min(across, up)
if (!(scale > 0 && isFinite(scale))) return

for (const glyph of glyphs) {
  const size = scale * glyph.tags[0]
  const text_font_size = {value: `${size.toFixed(2)}px`}
  const text_alpha = {value: size < SMALLEST ? 0 : 1}
  glyph.setv({text_font_size, text_alpha}, {sync: false})
}
