// React misses a pointer that enters a control straight from the window's own React tree, so a help
// icon at the control's edge would stay shut. It is told again, without where the pointer came from.

function repeatEntry(event) {
  if (event.isTrusted && event.target.closest("svg")) {
    event.target.dispatchEvent(new MouseEvent("mouseover", {bubbles: true}))
  }
}

function mendHelp(view) {
  view.shadow_el.addEventListener("mouseover", repeatEntry)
}
