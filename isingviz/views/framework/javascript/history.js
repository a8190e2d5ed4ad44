// Keeps the page's settings in the address, and the page at the address after Back and Forward.

// Browsers drop or refuse changes of the address that come more often than about ten a second.
const PAUSE_MILLISECONDS = 150
const WRITTEN_HERE = "isingviz" // the state of an entry whose address holds every setting

function settingsIn(query) {
  const settings = new URLSearchParams(query)
  settings.delete("theme")
  return String(settings)
}

function keepAddress(model) {
  // Each press of a button or a key earns one entry of the history, however long a drag follows.
  let hasEarnedEntry = false
  let isPaused = false
  let isDue = false

  function write() {
    isDue = model.query != null
    if (!isDue || isPaused) return
    const address = `?${model.query}${location.hash}`
    if (hasEarnedEntry && settingsIn(model.query) != settingsIn(location.search)) {
      hasEarnedEntry = false
      history.pushState(WRITTEN_HERE, "", address)
    } else {
      history.replaceState(WRITTEN_HERE, "", address)
    }
    isDue = false
    isPaused = true
    setTimeout(resume, PAUSE_MILLISECONDS)
  }

  function resume() {
    isPaused = false
    if (isDue) write()
  }

  function travel(event) {
    hasEarnedEntry = false
    isDue = false
    if (event.state == WRITTEN_HERE) model.send_msg(location.search)
    else location.reload()
  }

  addEventListener("pointerdown", () => (hasEarnedEntry = true), {capture: true})
  addEventListener("keydown", event => (hasEarnedEntry ||= !event.repeat), {capture: true})
  addEventListener("popstate", travel)
  model.on("n_writes", write)
  write()
}
