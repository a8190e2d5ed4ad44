// The component itself, which follows the other files here and starts what they define.

export function render({model, view}) {
  followWork(model, view.parent.el)
  mendBoxes()
  watchControls(control => {
    nameParts(control)
    dropLateEchoes(control)
    mendHelp(control)
  })
  if (!model.is_served) return
  keepAddress(model)
  keepThemeOnLinks()
  watchConnection(model, view.model.document)
}
