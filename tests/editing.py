"""Using the Your data page's table of columns, its questions and downloads, as a browser would."""

import asyncio

from paging import button

from isingviz.views.pages.columns.question import QuestionBox
from isingviz.views.pages.columns.table import ColumnTable


def table_of(page):
    (table,) = page.main.select(ColumnTable)
    return table


def question_of(page):
    (question,) = page.main.select(QuestionBox)
    return question


def saved(page, label):
    download = button(page, label)
    assert not download.disabled
    return asyncio.run(download.callback())


def cells(page, field):
    return {row["name"]: row[field] for row in table_of(page).content["rows"]}


def edit(page, field, value, *names):
    table = table_of(page)
    rows = [list(cells(page, "name")).index(name) for name in names]
    message = {"listing": table.content["listing"], "rows": rows, "field": field, "value": value}
    table._handle_msg(message)


def answer(page, label):
    question = question_of(page)
    position = question.content["answers"].index(label)
    question._handle_msg({"number": question.content["number"], "answer": position})
