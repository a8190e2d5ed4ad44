// Gives the visitor's theme to each link to another page of the app, just before it is followed.

function passThemeOn(event) {
  const link = event.composedPath().find(each => each.matches?.("a[href^='./']"))
  if (!link || link.closest("nav")) return // the bar's links are written with the theme
  const [path, query] = link.getAttribute("href").split("?")
  const settings = new URLSearchParams(query)
  settings.delete("theme")
  const theme = new URLSearchParams(location.search).get("theme")
  if (theme) settings.set("theme", theme)
  link.setAttribute("href", settings.size ? `${path}?${settings}` : path)
}

function keepThemeOnLinks() {
  for (const name of ["click", "auxclick", "contextmenu"]) {
    addEventListener(name, passThemeOn, {capture: true})
  }
}
