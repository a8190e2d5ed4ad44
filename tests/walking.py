"""A visitor who works a page's controls at random, and all that a page shows."""

from urllib.parse import parse_qsl, urlsplit

from browsing import drag, slider, type_into, wait_for_closed_menu
from playwright.sync_api import expect

# Sliders stay in this share of their rails, beyond which the work takes long.
NEAR_END = 0.25
RISKY_TEXTS = ["-7", "3", "x", ""]  # each may be out of range, or no number

# The kind of each control and what it displays, or null while one is still being put on the page.
CONTROLS = """() => {
  const controls = {}
  const views = new Map([...Bokeh.index.all_views()].map(view => [view.model, view]))
  // Not the document's own list of models, in which removed ones linger.
  const models = Bokeh.documents[0].roots().flatMap(root => [...root.references()])
  for (const model of models) {
    const name = String(model.css_classes).match(/option-(\\w+)/)?.[1]
    if (!name || !model.visible) continue
    const view = views.get(model)
    if (!view) return null
    const find = selector => view.shadow_el.querySelector(selector)
    const [menu, toggle, text, rail] = ["role=combobox", "type=checkbox", "type=text", "type=range"]
      .map(attribute => find(`[${attribute}]`))
    if (menu) controls[name] = ["menu", menu.textContent]
    else if (toggle) controls[name] = ["switch", String(toggle.checked)]
    else if (text) controls[name] = [rail ? "slider" : "box", text.value]
    else if (rail) controls[name] = ["steps", find("strong").textContent]
    else return null
  }
  return controls
}"""
# All but the times that methods took, which differ from run to run.
PLOTTED = """() => figures().filter(view => view.el.checkVisibility()).map(({model}) => {
  if (model.below.some(axis => /second/.test(axis.axis_label))) return []
  const asText = (_, value) => ArrayBuffer.isView(value) ? Array.from(value) : value
  const sources = model.renderers.map(renderer => renderer.data_source).filter(Boolean)
  // A source that is not synced holds the browser's own marks.
  const data = sources.filter(source => source.syncable).map(source => ({...source.data}))
  const columns = data.flatMap(each => Object.entries(each).sort())
  return columns.map(column => JSON.stringify(column, asText))
})"""
TEXTS = """() => [...Bokeh.index.all_views()]
  .filter(view => view.model.type == "Div" && view.el.checkVisibility())
  .map(view => view.model.text)"""
DIMMED = """() => [...Bokeh.index.all_views()]
  .filter(view => view.model.sizing_mode && view.el?.checkVisibility())
  .map(view => getComputedStyle(view.el))
  .map(({opacity, filter}) => [opacity, filter])
  .filter(([opacity, filter]) => opacity != "1" || filter != "none")"""
ADDRESS_AGREES = f"""name => {{
  const shown = ({CONTROLS})()?.[name][1]
  const held = new URLSearchParams(location.search).get(name) ?? ""
  return shown == held || Number(shown?.replaceAll(",", "") || NaN) == Number(held)
}}"""


def controls_of(tab):
    return tab.wait_for_function(CONTROLS).json_value()


def all_shown(tab):
    """Beside an error the results are faded, and are those of whatever came before."""
    shown = {
        "address": tab.url,
        "controls": controls_of(tab),
        "alerts": tab.get_by_role("alert").all_inner_texts(),
        "dimmed": tab.evaluate(DIMMED),
        "disabled": tab.locator("button:disabled").all_inner_texts(),
    }
    if not shown["alerts"]:
        shown["texts"] = tab.evaluate(TEXTS)
        shown["plotted"] = tab.evaluate(PLOTTED)
    return shown


class Walker:
    """After each step it waits for the address to agree with the controls, but not for the work.

    Args:
        quick_choices: labels at which to leave the menus that offer any of them.
    """

    def __init__(self, tab, rng, quick_choices):
        self._tab = tab
        self._rng = rng
        self._quick_choices = quick_choices

    def walk(self):
        """Work every control once, those too that a choice brings."""
        self._tab.wait_for_function("history.state")  # the address then holds every setting
        worked = set()
        while names := sorted(controls_of(self._tab).keys() - worked):
            name = self._rng.choice(names)
            worked.add(name)
            self._work(name, *controls_of(self._tab)[name])

    def _work(self, name, kind, shown):
        is_setting = self._in_address(name) is not None
        if kind == "menu" and is_setting:
            self._work_menu(name, shown)
        elif kind == "menu":
            self._try_each_choice(name, shown)
            self._choose(name, lambda _: shown)  # as a fresh load has it
        elif is_setting:
            before = self._tab.url
            self._move(name, kind, shown)
            if self._tab.url != before and self._tosses_heads():
                self._travel(name)

    def _move(self, name, kind, shown):
        if kind == "switch":
            self._tab.locator(f".option-{name} input").click()
        elif kind == "steps":
            slider(self._tab, name).press("ArrowLeft")
        elif self._tab.locator(f".option-{name} input:disabled").count():
            return
        elif kind == "slider" and self._tosses_heads():
            drag(self._tab, name, self._rng.uniform(0, NEAR_END))
        else:
            type_into(self._tab, name, self._rng.choice(RISKY_TEXTS))
            self._wait_for_address(name)
            type_into(self._tab, name, shown)
        self._wait_for_address(name)

    def _travel(self, name):
        self._tab.go_back()
        self._wait_for_address(name)
        if self._tosses_heads():
            self._tab.go_forward()
            self._wait_for_address(name)

    def _work_menu(self, name, shown):
        self._try_each_choice(name, shown)
        last_tried = self._menu(name).inner_text()
        ending = self._choose(name, self._quick_one_of)
        if ending != last_tried:
            self._tab.go_back()
            expect(self._menu(name)).to_have_text(last_tried)
            self._tab.go_forward()
            expect(self._menu(name)).to_have_text(ending)

    def _try_each_choice(self, name, shown):
        """The choices are read anew each time, since they may follow the results."""
        tried = {shown}

        def untried_one_of(labels):
            untried = [label for label in labels if label not in tried]
            return self._rng.choice(untried) if untried else None

        while label := self._choose(name, untried_one_of):
            tried.add(label)

    def _quick_one_of(self, labels):
        quick = [label for label in labels if label in self._quick_choices]
        return self._rng.choice(quick or labels)

    def _choose(self, name, pick):
        """Open a menu, and take the label that `pick` gives for its labels, if any."""
        shown = self._menu(name).inner_text()
        held = self._in_address(name)
        self._menu(name).click()
        items = self._tab.locator(".MuiMenuItem-root")
        items.first.wait_for()
        label = pick([text.strip() for text in items.all_inner_texts()])
        if label is None:
            self._tab.keyboard.press("Escape")
        else:
            items.get_by_text(label, exact=True).click()
        wait_for_closed_menu(self._tab)
        if held is not None and label not in (None, shown):
            self._tab.wait_for_url(lambda _: self._in_address(name) != held)
        return label

    def _menu(self, name):
        return self._tab.locator(f".option-{name} [role=combobox]")

    def _in_address(self, name):
        settings = parse_qsl(urlsplit(self._tab.url).query, keep_blank_values=True)
        return dict(settings).get(name)

    def _wait_for_address(self, name):
        self._tab.wait_for_function(ADDRESS_AGREES, arg=name, polling=100)

    def _tosses_heads(self):
        return self._rng.random() < 1 / 2
