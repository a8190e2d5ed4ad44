// In Panel 1.9 a control writes each value back once it has drawn it. A busy browser may have had
// the next value from the server by then, which the old one would undo on both sides.

const guarded = new WeakSet()

function dropLateEchoes(view) {
  const {data} = view.model
  if (guarded.has(data)) return
  guarded.add(data)

  let fromServer = [] // the values that it has set since the visitor last touched the control
  for (const name of ["pointerdown", "keydown", "input"]) {
    view.el.addEventListener(name, () => (fromServer = []), {capture: true})
  }

  const set = data.setv.bind(data)
  data.setv = (changes, options) => {
    const isFromServer = options?.sync === false
    if ("disabled" in changes && !isFromServer) return // only the server decides that
    if ("value" in changes) {
      if (isFromServer) fromServer.push(changes.value)
      else if (fromServer.slice(0, -1).includes(changes.value)) return
    }
    set(changes, options)
  }
}
