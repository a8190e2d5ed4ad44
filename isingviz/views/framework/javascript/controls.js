// Finds the controls of the options and downloads, each of which draws itself late,
// in its own shadow root.

// Calls `mend` with the view of each control, whenever that has drawn new elements.
function watchControls(mend) {
  const observer = new MutationObserver(records => {
    for (const {target, addedNodes} of records) {
      addedNodes.forEach(search)
      mendIfControl(target.getRootNode().host)
    }
  })

  function mendIfControl(host) {
    if (!host?.matches("[class*=option-], .download")) return
    const view = viewOf(host)
    if (view) mend(view)
  }

  function watch(root) {
    observer.observe(root, {childList: true, subtree: true})
    for (const child of root.children) search(child)
  }

  function search(node) {
    if (!(node instanceof Element) || node.matches(".bk-Figure, .bk-Div")) return
    if (node.shadowRoot) watch(node.shadowRoot)
    for (const child of node.children) search(child)
    mendIfControl(node)
  }

  watch(document.body)
}

function viewOf(host) {
  return [...Bokeh.index.all_views()].find(view => view.el == host)
}
