// Makes up for faults of the boxes for numbers in panel-material-ui 0.16.

// The text box of one of the page's options in which the event happened, or null.
function boxOf(event) {
  const path = event.composedPath()
  const isOption = path.some(each => each.matches?.("[class*=option-]"))
  return isOption && path[0].type == "text" ? path[0] : null
}

// A box takes Enter for the loss of its focus, and ignores what is typed until it gets that again.
function refocusAfterEnter(event) {
  const box = boxOf(event)
  if (box && event.key == "Enter") {
    box.blur()
    box.focus()
  }
}

function isLeft(event) {
  return event.type == "blur" || event.key == "Enter"
}

function fill(box, text) {
  // React notices only a value that is set past its own wrapper of the property.
  Reflect.set(HTMLInputElement.prototype, "value", text, box)
  box.dispatchEvent(new Event("input", {bubbles: true}))
}

// A slider's box that is left empty sends null, which the server refuses.
function refillIfLeftEmpty(event) {
  const box = event.target
  const slider = box.getRootNode().querySelector("input[type=range]")
  if (isLeft(event) && slider && !box.value.trim()) fill(box, slider.ariaValueNow)
}

// A box without a slider keeps its number when it cannot read a text, but goes on showing the text.
function showKeptNumber(event) {
  if (!isLeft(event)) return
  const box = event.target
  const {data} = viewOf(box.getRootNode().host).model
  if (!["int", "float"].includes(data.mode)) return
  const typed = box.value
  setTimeout(() => {
    const kept = String(data.value ?? "")
    if (box.value == typed && typed != kept) fill(box, kept)
  })
}

function watchEditedBox(event) {
  for (const name of ["keydown", "blur"]) {
    boxOf(event)?.addEventListener(name, refillIfLeftEmpty)
    boxOf(event)?.addEventListener(name, showKeptNumber)
  }
}

// A listener that is added twice counts once, so each page of a notebook may call this.
function mendBoxes() {
  addEventListener("keydown", refocusAfterEnter)
  addEventListener("input", watchEditedBox)
}
