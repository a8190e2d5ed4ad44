// Covers the page when its server is out of reach, and loads it again when that answers.
// The old session is not resumed, since neither side would learn what the other changed meanwhile.

const RETRY_MILLISECONDS = 2000
const SERVED_FILE = "static/js/bokeh.min.js" // asking for the page itself would start a session

function paragraph(text) {
  return Object.assign(document.createElement("p"), {textContent: text})
}

function coverPage(unsaved) {
  const cover = document.createElement("dialog")
  cover.role = "alertdialog"
  cover.ariaLabel = "The connection to isingviz was lost"
  cover.style = "max-width: 30em; border: 0; border-radius: 8px; font: 16px/1.4 system-ui"
  const button = Object.assign(document.createElement("button"), {textContent: "Reconnect"})
  button.onclick = () => location.reload()
  const outlook = unsaved
    ? `Your settings are kept in the address, but not ${unsaved}.`
    : "Your settings are kept in the address. The page comes back when the server does."
  cover.append(paragraph(`${cover.ariaLabel}.`), paragraph(outlook), button)
  cover.onclose = () => cover.showModal() // Escape must not uncover controls that do nothing
  document.body.append(cover)
  cover.showModal()
}

function reloadOnceServed() {
  let isLeaving = false // a reload would call off the visitor's way to another page
  addEventListener("beforeunload", () => (isLeaving = true))
  setInterval(async () => {
    const answer = await fetch(SERVED_FILE, {method: "HEAD", cache: "no-store"}).catch(() => null)
    if (answer?.ok && !isLeaving) location.reload()
  }, RETRY_MILLISECONDS)
}

function watchConnection(model, bokehDocument) {
  let isLost = false
  bokehDocument.on_event("connection_lost", () => {
    if (isLost) return
    isLost = true
    coverPage(model.unsaved)
    // A visitor who has lost something must get to read that.
    if (!model.unsaved) reloadOnceServed()
  })
  // A page that the browser kept for Back has closed its connection without a word.
  addEventListener("pageshow", event => event.persisted && location.reload())
}
