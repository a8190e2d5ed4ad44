// Tells screen readers to hold their announcements until the results are complete.

function followWork(model, results) {
  const mark = () => results.setAttribute("aria-busy", model.is_working)
  model.on("is_working", mark)
  mark()
}
