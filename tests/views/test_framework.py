"""From a moved control to a drawn result: the request, the runner and the scheduler."""

import ast
import asyncio
import threading
from dataclasses import FrozenInstanceError
from pathlib import Path
from types import SimpleNamespace

import param
import pytest
from editing import edit, table_of
from paging import all_words

import isingviz as iv
from isingviz.base.options import Options
from isingviz.views.framework import scheduler
from isingviz.views.framework.page import Page
from isingviz.views.framework.runner import Runner
from isingviz.views.framework.sections import Section
from isingviz.views.pages.computing import your_data

VIEWS = Path(iv.__file__).parent / "views"
PATIENCE = 60  # seconds, after which a test that would hang fails


class Gate:
    """Holds up the work that passes it, until it is opened."""

    def __init__(self):
        self.reached = threading.Event()
        self.opened = threading.Event()

    def pass_through(self):
        self.reached.set()
        assert self.opened.wait(PATIENCE)


class Amount(Options):
    amount = param.Integer(1)


class Echo(Page):
    """Its result is its request."""

    def __init__(self):
        super().__init__()
        self.gate = None
        self.drawn = []
        self.options = Amount()
        self.start([Section("Amount", self.options)], [], {})

    def inputs(self):
        return self.gate

    @staticmethod
    def compute(request, worker):
        if request.inputs is not None:
            request.inputs.pass_through()
        yield request

    def draw(self, result):
        self.drawn.append(result)


async def next_drawn(page, condition=lambda: True):
    drawn = asyncio.Event()
    page.on_draw.append(lambda: condition() and drawn.set())
    await asyncio.wait_for(drawn.wait(), PATIENCE)


def test_a_compute_that_could_reach_its_page_is_refused():
    with pytest.raises(TypeError, match="compute must be a staticmethod"):

        class Careless(Page):
            def compute(self, request, worker):
                yield self.state.values()


def test_a_request_cannot_be_changed():
    (request,) = Echo().drawn
    with pytest.raises(TypeError):
        request.settings["amount"] = 2
    with pytest.raises(FrozenInstanceError):
        request.is_live = True


def test_a_result_and_its_code_belong_to_the_request_and_not_to_the_controls():
    async def drive():
        page = Echo()
        page.gate = gate = Gate()
        page.options.amount = 2
        await asyncio.to_thread(gate.reached.wait, PATIENCE)
        page.state.load({"amount": 3})  # which moves the control without a new request
        page.gate = None
        assert page.python().endswith("(amount=1)")
        gate.opened.set()
        await next_drawn(page)
        return page

    page = asyncio.run(drive())
    assert [request.settings["amount"] for request in page.drawn] == [1, 2]
    assert [request.is_live for request in page.drawn] == [False, True]
    assert page.python().endswith("(amount=2)")


def test_results_of_earlier_settings_do_not_pass_for_those_of_stopped_work():
    async def drive():
        page = Echo()
        page.stop()
        assert page.error is None
        page.gate = gate = Gate()
        page.options.amount = 2
        page.stop()
        gate.opened.set()
        return page

    assert "Stopped before the first result" in asyncio.run(drive()).error


def test_your_data_reads_and_writes_code_by_the_options_that_it_was_asked_with(monkeypatch):
    gate = Gate()
    example_file = your_data._example_file

    def held_example_file(name):
        gate.pass_through()
        return example_file(name)

    async def drive():
        page = iv.views.YourData(example="votes", resamples=0, check=False)
        monkeypatch.setattr(your_data, "_example_file", held_example_file)
        edit(page, "role", "left out", "bill 1")
        await asyncio.to_thread(gate.reached.wait, PATIENCE)
        table_of(page).choices.roles["bill 2"] = "left out"
        page.state.load({"resamples": 50, "method": "rise"})
        gate.opened.set()
        await next_drawn(page, lambda: page.fit is not None)
        return page

    page = asyncio.run(drive())
    assert page.samples.names == tuple(f"bill {number}" for number in range(2, 21))
    assert page.fit.method == "auto"
    code = page.python()
    assert "bill 1" in code
    assert "bill 2" not in code
    assert "'auto'" in code
    assert "repeats=0" in code


def test_a_control_that_cannot_be_read_is_explained_inline():
    page = iv.views.YourData(resamples=0, check=False)
    (width,) = [each for each in page.controls if "option-bin_width" in each.css_classes]
    width.value = "wide"
    assert "must be a number" in page.error
    assert page.fit is None
    width.value = ""
    assert page.error is None
    assert len(page.fit.edges) == 13


def test_the_code_follows_a_control_that_only_redraws():
    page = iv.explore(size=6)
    (animate,) = [each for each in page.controls if "option-animate" in each.css_classes]
    fit = page.fit
    animate.value = True
    assert page.fit is fit
    assert "animate=True" in page.python()


def test_the_latest_input_wins():
    shown = []
    started = threading.Event()

    def slow(turn):
        started.set()
        turn.cancelled.wait(PATIENCE)
        yield "stale"

    async def drive():
        done = asyncio.Event()

        def show(result):
            shown.append(result)
            done.set()

        runner = Runner()
        runner.submit(slow, on_result=show, on_error=show)
        await asyncio.to_thread(started.wait)
        runner.submit(lambda _: iter(["skipped"]), on_result=show, on_error=show)
        runner.submit(lambda _: iter(["latest"]), on_result=show, on_error=show)
        await done.wait()

    asyncio.run(drive())
    assert shown == ["latest"]


def test_a_session_is_woken_only_from_its_own_thread(monkeypatch):
    """Panel can lose what another thread adds to a document, which would leave a page busy."""
    threads = set()

    def add_next_tick_callback(callback):
        threads.add(threading.current_thread())
        callback()

    document = SimpleNamespace(
        session_context=SimpleNamespace(session=None), add_next_tick_callback=add_next_tick_callback
    )
    state = SimpleNamespace(
        curdoc=document, onload=lambda callback: callback(), on_session_destroyed=lambda _: None
    )
    monkeypatch.setattr("isingviz.views.framework.runner.pn", SimpleNamespace(state=state))

    async def drive():
        ended = asyncio.Event()
        runner = Runner(lambda done: done is None and ended.set())
        runner.submit(lambda _: iter(["result"]), on_result=str, on_error=str)
        await asyncio.wait_for(ended.wait(), PATIENCE)

    asyncio.run(drive())
    assert threads == {threading.main_thread()}


@pytest.fixture
def clock(monkeypatch):
    """The scheduler's, which stands still at `clock.now`."""
    clock = SimpleNamespace(now=100.0)
    monkeypatch.setattr(scheduler, "time", SimpleNamespace(monotonic=lambda: clock.now))
    monkeypatch.setattr(scheduler, "_scheduler", scheduler._Scheduler())
    return clock


def test_long_work_shares_time_equally_and_keeps_a_fifth_beside_sliders(clock):
    def pause_after_a_slice(turn):
        pauses = []
        turn.cancelled.wait = pauses.append
        turn.make_way()
        pauses.clear()
        clock.now += 0.1
        assert not turn.pausing_cancel().is_set()
        return sum(pauses)

    with scheduler.Turn(lambda: False) as study:
        clock.now += 10
        assert pause_after_a_slice(study) == 0
        with scheduler.Turn(lambda: False) as other:
            assert pause_after_a_slice(other) == 0
            assert pause_after_a_slice(study) == pytest.approx(0.4)
            clock.now += 10
            assert pause_after_a_slice(study) == pytest.approx(0.1)


def test_work_is_cancelled_once_its_visitor_has_left(clock):
    with scheduler.Turn(lambda: True) as turn:
        clock.now += 0.1
        with pytest.raises(iv.Cancelled):
            iv.sample(iv.models.tree(30, seed=1), 1000, seed=1, cancel=turn.pausing_cancel())


def imports_in(folder):
    """The full name of everything that its files import, inside functions too."""
    names = set()
    for path in (VIEWS / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                names.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                names.update(f"{node.module}.{alias.name}" for alias in node.names)
    return names


def test_each_folder_imports_only_from_those_before_it():
    order = ["framework", "pages", "lessons"]
    for position, folder in enumerate(order):
        own = [name for name in imports_in(folder) if name.startswith("isingviz.views.")]
        assert {name.split(".")[2] for name in own} <= set(order[: position + 1])


def test_computing_imports_no_widget_and_no_plot():
    names = imports_in("pages/computing")
    drawing = ("panel", "bokeh", "holoviews", "isingviz.plots", "isingviz.views")
    allowed = ("isingviz.views.framework.request.", "isingviz.views.pages.computing.")
    assert [
        name for name in names if name.startswith(drawing) and not name.startswith(allowed)
    ] == []


def test_stop_says_that_the_results_are_partial():
    async def drive():
        page = iv.views.Screening()
        drawn = asyncio.Event()
        page.on_draw.append(page.stop)  # while the work has yet to report its end
        page.on_draw.append(drawn.set)
        page.recompute()
        await asyncio.wait_for(drawn.wait(), PATIENCE)
        return page

    page = asyncio.run(drive())
    assert page.error is None
    assert "Stopped. This is what" in all_words(page)
