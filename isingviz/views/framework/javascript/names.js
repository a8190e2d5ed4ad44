// Gives a screen reader what panel-material-ui leaves out: the names of a slider's box and of a
// number's two buttons, and the help that otherwise shows only under the pointer.

function nameParts(view) {
  const {label, description} = view.model.data
  const find = selector => view.shadow_el.querySelectorAll(selector)
  for (const input of find("input:not([aria-hidden]), [role=combobox]")) {
    input.removeAttribute("aria-labelledby") // which would make the help a part of the name
    input.ariaLabel = label
    input.ariaDescription = description
  }
  for (const button of find(".MuiInputAdornment-positionStart button")) {
    button.ariaLabel = `Decrease ${label}`
  }
  for (const button of find(".MuiInputAdornment-positionEnd button")) {
    button.ariaLabel = `Increase ${label}`
  }
}
