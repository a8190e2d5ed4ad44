"""What a screen reader is told of a page, by the browser's own accessibility tree."""

from typing import NamedTuple

CONTROL_ROLES = {"button", "checkbox", "combobox", "link", "radio", "slider", "switch", "textbox"}
ROLES_WITHOUT_VALUE = {"button", "link", "textbox"}  # a box may well be empty


class Announced(NamedTuple):
    role: str
    name: str
    value: str
    description: str


def announced(tab):
    devtools = tab.context.new_cdp_session(tab)
    nodes = devtools.send("Accessibility.getFullAXTree")["nodes"]
    devtools.detach()
    return [_announced(node) for node in nodes if not node["ignored"]]


def announced_controls(tab):
    return [each for each in announced(tab) if each.role in CONTROL_ROLES]


def without_name_or_value(controls):
    return [
        control
        for control in controls
        if not control.name or not (control.value or control.role in ROLES_WITHOUT_VALUE)
    ]


def _announced(node):
    parts = node | {each["name"]: each["value"] for each in node.get("properties", [])}

    def text(part):
        return str(parts.get(part, {}).get("value", "")).strip()

    value = text("checked") or text("valuetext") or text("value")
    return Announced(text("role"), text("name"), value, text("description"))
