// A question, with a button for each answer or else a box to type one in.

export function render({model}) {
  const whole = element("section", {className: "notice", ariaLabel: "A question about your file"})

  function show() {
    const {number, text, label, answers} = model.content
    const form = element("form", {className: "answers"}, element("span", {}, `${label}:`))
    answers.forEach((wording, answer) => {
      const onclick = () => model.send_msg({number, answer})
      form.append(element("button", {type: "button", onclick}, wording))
    })
    if (!answers.length) {
      const box = element("input", {type: "text", ariaLabel: label, required: true})
      form.append(box, element("button", {}, "Answer"))
      form.onsubmit = event => {
        event.preventDefault()
        model.send_msg({number, typed: box.value})
      }
    }
    whole.replaceChildren(element("h2", {}, whole.ariaLabel), element("p", {}, text), form)
  }

  model.on("content", show)
  show()
  return whole
}
