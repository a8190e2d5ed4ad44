// The table of a file's columns. Users' text enters it only as text nodes and attribute values.

const FEWEST_TO_SEARCH = 9 // rows, which is more than are in sight at once
const KEPT_AT_END = 12 // letters of a long name

// Each kind of cell makes its content, and gives a function that shows a row in it.

// A long name loses its middle, since the items of a survey often differ only at the end.
function nameCell(cell) {
  const start = element("span", {className: "start"})
  const end = element("span")
  const label = element("span", {className: "label quiet"})
  cell.append(element("div", {}, start, end, label))
  return row => {
    const letters = [...row.name]
    const split = letters.length > 2 * KEPT_AT_END ? -KEPT_AT_END : letters.length
    start.textContent = letters.slice(0, split).join("")
    end.textContent = letters.slice(split).join("")
    label.textContent = row.label
    cell.title = `${row.name} ${row.label}`.trim()
    cell.ariaLabel = cell.title
  }
}

function textCell(cell, {field}) {
  return row => (cell.textContent = cell.title = row[field])
}

function menuCell(cell, {field, heading, choices, send}) {
  const menu = element("select", {onchange: () => send(field, menu.value)})
  // The choices come when they are needed, since thousands of full menus are slow to lay out.
  const fill = () => {
    const shown = menu.selectedOptions[0]
    if (menu.length > 1) return
    const others = choices.map(choice => (choice == shown.value ? shown : new Option(choice)))
    shown.disabled = !choices.includes(shown.value)
    menu.replaceChildren(...new Set([...(shown.disabled ? [shown] : []), ...others]))
    shown.selected = true
  }
  for (const name of ["focus", "pointerenter", "pointerdown"]) menu.addEventListener(name, fill)
  cell.append(menu)
  return row => {
    menu.ariaLabel = `${heading} of ${row.name}`
    menu.disabled = row.is_fixed
    if (menu.value == row[field]) return
    menu.replaceChildren(new Option(row[field]))
    if (menu.matches(":focus, :hover")) fill()
  }
}

function boxCell(cell, {field, heading, hint, longest, send}) {
  const box = element("input", {type: "text", maxLength: longest, spellcheck: false})
  let isBeingTyped = false
  box.oninput = () => (isBeingTyped = true)
  box.onblur = () => (isBeingTyped = false)
  box.onchange = () => {
    isBeingTyped = false
    send(field, box.value)
  }
  cell.append(box)
  return row => {
    box.ariaLabel = `${heading} of ${row.name}`
    box.hidden = !row.is_variable
    box.placeholder = row[hint] ?? ""
    if (!isBeingTyped) box.value = row[field]
  }
}

const FIELDS = [
  {field: "name", heading: "Column", make: nameCell},
  {field: "role", heading: "Role", make: menuCell},
  {field: "values", heading: "Values", make: textCell},
  {field: "up", heading: "+1 is", make: textCell},
  {field: "missing", heading: "Missing", make: textCell},
  {field: "short_name", heading: "Short name", make: boxCell, hint: "drawn_as"},
  {field: "colour_group", heading: "Colour group", make: boxCell},
]

// `shared` goes to each cell, with its entry of `FIELDS`.
function makeLine(fields, shared) {
  const line = element("tr")
  const showers = fields.map(({make, ...entry}, position) => {
    const cell = position ? element("td") : element("th", {scope: "row"})
    cell.className = entry.field
    line.append(cell)
    return make(cell, {...entry, ...shared})
  })
  return {line, show: row => showers.forEach(show => show(row))}
}

// The line above the columns that a search has found, which sets them all at once.
function makeLineForAll(content, send) {
  const fields = FIELDS.map(entry =>
    ["name", "role", "colour_group"].includes(entry.field) ? entry : {...entry, make: () => () => {}})
  const {line, show} = makeLine(fields, {choices: content.shared_roles, longest: content.longest, send})
  line.className = "all"
  return {
    line,
    show(rows) {
      const variables = rows.filter(row => row.is_variable)
      const common = (among, field) =>
        among.every(row => row[field] == among[0][field]) ? among[0]?.[field] : undefined
      show({
        name: `all ${rows.length.toLocaleString("en")} found`,
        label: "",
        role: common(rows, "role") ?? "various",
        is_fixed: rows.every(row => row.is_fixed),
        is_variable: variables.length > 0,
        colour_group: common(variables, "colour_group") ?? "",
      })
    },
  }
}

export function render({model}) {
  const search = element("input", {type: "search", placeholder: "Find columns"})
  search.ariaLabel = search.placeholder
  const count = element("span", {className: "caption"})
  const headings = FIELDS.map(({field, heading}) =>
    element("th", {scope: "col", className: field}, heading))
  const body = element("tbody")
  const table = element("table", {ariaLabel: "The columns"},
    element("thead", {}, element("tr", {}, ...headings)), body)
  const box = element("div", {className: "scroll", tabIndex: 0}, table)
  const sideways = element("p", {className: "caption sideways"}, "↔ Scroll sideways for more.")
  const refusal = element("p", {className: "notice", role: "alert"})
  const whole = element("div", {},
    box, sideways, refusal, element("div", {className: "below"}, search, count))

  let listing = null
  let lines = []
  let lineForAll = null
  let found = []

  function send(rows, field, value) {
    model.send_msg({listing, rows, field, value})
  }

  function list(content) {
    listing = content.listing
    search.value = ""
    lineForAll = makeLineForAll(content, (field, value) => send(found, field, value))
    lines = content.rows.map((_, position) => makeLine(FIELDS, {
      choices: content.roles,
      longest: content.longest,
      send: (field, value) => send([position], field, value),
    }))
    body.replaceChildren(lineForAll.line, ...lines.map(({line}) => line))
    box.scrollTo(0, 0)
  }

  function showFound() {
    const {rows, n_unlisted} = model.content
    const wanted = search.value.trim().toLowerCase()
    const isFound = rows.map(row => `${row.name} ${row.label}`.toLowerCase().includes(wanted))
    found = [...rows.keys()].filter(position => isFound[position])
    lines.forEach(({line}, position) => (line.hidden = !isFound[position]))
    lineForAll.line.hidden = !wanted || found.length < 2
    lineForAll.show(found.map(position => rows[position]))
    const [nFound, nListed, nAll] = [found.length, rows.length, rows.length + n_unlisted]
      .map(number => number.toLocaleString("en"))
    if (wanted) count.textContent = `${nFound} of ${nListed} found.`
    else if (n_unlisted) count.textContent = `The first ${nListed} of ${nAll} columns.`
    else count.textContent = `↕ Scroll in the table for all ${nAll}.`
    search.parentNode.hidden = rows.length < FEWEST_TO_SEARCH
  }

  function show() {
    const {content} = model
    if (content.listing !== listing) list(content)
    content.rows.forEach((row, position) => lines[position].show(row))
    refusal.textContent = content.refusal
    refusal.hidden = !content.refusal
    whole.hidden = !content.rows.length
    showFound()
  }

  const sizes = new ResizeObserver(() => (sideways.hidden = table.offsetWidth <= box.offsetWidth))
  sizes.observe(box)
  sizes.observe(table)
  search.oninput = showFound
  model.on("content", show)
  show()
  return whole
}
