// Keeps a text glyph legible on the background that the app's theme has given its plot.
// Arguments: plot, text, on_light, on_dark.

const MIDDLE_BRIGHTNESS = 128

const {color2rgba} = Bokeh.require("core/util/color")
const [red, green, blue] = color2rgba(plot.background_fill_color ?? "white")
const isDark = (red + green + blue) / 3 < MIDDLE_BRIGHTNESS
text.setv({text_color: {value: isDark ? on_dark : on_light}}, {sync: false})
