"""Keeps a notebook's outputs small, and free of the network.

Offline, Panel gives every Material widget the code of all of them, which is 1.4 MB, and the
notebook saves each copy. Here one widget of an output keeps that bundle, and the others borrow it.
"""

import sys
from typing import Any

import panel as pn
from bokeh.models import UIElement
from panel.io.notebook import patch_inline_stylesheets
from panel.models.esm import ReactiveESM
from panel.viewable import Viewable

_LEAST_BUNDLE_LENGTH = 100_000  # characters; an address or a small script is far shorter
_KEEPER = "keeps its bundle"  # a tag
_BORROW_BUNDLE = """
const models = Bokeh.documents.flatMap(each => [...each.all_models])
const {{esm}} = models.find(each => each.bundle == "{bundle}" && each.tags.includes("{keeper}"))
const address = URL.createObjectURL(new Blob([esm], {{type: "text/javascript"}}))
export default (await importShim(address)).default
"""


def prepare_notebook_outputs() -> None:
    """All of them, since a page may be shown inside a layout of the user's own."""
    if "ipykernel" in sys.modules:
        Viewable._preprocessing_hooks.extend([_share_bundles, _inline_styles])


def _share_bundles(_output: Viewable, root: Any) -> None:
    """Panel calls this before it sends an output, and again when widgets are added to it."""
    carriers = [
        model
        for model in root.select({"type": ReactiveESM})
        if model.bundle and len(model.esm) >= _LEAST_BUNDLE_LENGTH
    ]
    keepers = {model.bundle: model for model in carriers if _KEEPER in model.tags}
    for model in carriers:
        if model.bundle not in keepers:
            keepers[model.bundle] = model
            model.tags = [*model.tags, _KEEPER]
        elif model is not keepers[model.bundle]:
            model.esm = _BORROW_BUNDLE.format(bundle=model.bundle, keeper=_KEEPER)


def _inline_styles(_output: Viewable, root: Any) -> None:
    """Panel does this itself, except on the way to VS Code, where it leaves links to its CDN."""
    if pn.config.inline and pn.config.comms == "vscode":
        for model in root.select({"type": UIElement}):
            patch_inline_stylesheets(model)
