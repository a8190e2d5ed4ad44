"""A question about the user's file, with its answers to click."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import param
from panel.custom import JSComponent

from isingviz.views.pages.columns.browser import STYLESHEETS, script


class Answer(NamedTuple):
    label: str
    value: object


class QuestionBox(JSComponent):
    """Its buttons are plain HTML, since a widget would take a name in the file for markup."""

    content = param.Dict(doc="All that the browser shows.")

    _esm = script("question.js")

    def __init__(self) -> None:
        super().__init__(
            stylesheets=STYLESHEETS, css_classes=["question"], sizing_mode="stretch_width", margin=0
        )
        self._number = 0  # of the question, so that a late answer is not taken for the next one's
        self.withdraw()

    def ask(
        self, text: str, label: str, answers: Sequence[Answer], on_answer: Callable[[Any], None]
    ) -> None:
        """Without any `answers` there is a box to type in. `label` names what they are for."""
        self._number += 1
        self._answers = answers
        self._on_answer = on_answer
        labels = [answer.label for answer in answers]
        content = {"number": self._number, "text": text, "label": label, "answers": labels}
        self.param.update(content=content, visible=bool(text))

    def withdraw(self) -> None:
        if self.visible:
            self.ask("", "", [], lambda _: None)

    def _handle_msg(self, data: Any) -> None:
        if data["number"] == self._number:
            is_typed = "typed" in data
            self._on_answer(data["typed"] if is_typed else self._answers[data["answer"]].value)
