"""What `iv.plots.save` writes, and what it leaves alone."""

from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import holoviews as hv
import matplotlib
import pytest
from matplotlib import pyplot
from PIL import Image
from pypdf import PdfReader

import isingviz as iv
from isingviz.plots.backends import load_backends

NAMES = ["$x^2$", "<b>é&", "Ψυχή"]
MODEL = iv.Model({(0, 1): 0.5, (1, 2): -0.4}, names=NAMES)
IN_NO_FONT = "\U0010fff0"  # a character for private use


def texts_of(path):
    return [text.text for text in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_each_format_has_the_figure_at_a_columns_width_with_real_text(tmp_path):
    for name in ("a.svg", "a.PDF", "a.png"):
        iv.plots.save(MODEL, tmp_path / name)
    assert set(NAMES) <= set(texts_of(tmp_path / "a.svg"))
    [page] = PdfReader(tmp_path / "a.PDF").pages
    assert all(name in page.extract_text() for name in NAMES)
    assert all(font["/Subtype"] != "/Type3" for font in map(dict, _fonts(page)))
    with Image.open(tmp_path / "a.png") as image:
        assert image.width / image.info["dpi"][0] == pytest.approx(3.4, abs=0.1)
    assert page.mediabox.width / 72 == pytest.approx(3.4, abs=0.1)


def _fonts(page):
    return [font.get_object() for font in page["/Resources"]["/Font"].values()]


def test_figures_compose_and_keep_their_text(tmp_path):
    samples = iv.sample(MODEL, 2000, seed=1)
    analysis = iv.studies.analyse(iv.learn(samples), samples, repeats=0)
    shares = iv.plots.check_figure(analysis).values()[-1]
    figure = iv.plots.network_figure(analysis) + iv.plots.edges_figure(analysis) + shares
    iv.plots.save(figure.cols(2), tmp_path / "a.svg")
    expected = {"Ψυχή", "$x^2$ \N{EN DASH} <b>é&", "share of rows", "0.1"}
    assert expected <= set(texts_of(tmp_path / "a.svg"))
    shown = hv.render(figure, backend="bokeh")
    assert list(shown.select_one({"name": "nodes"}).data["text"]) == NAMES


def test_threads_save_the_same_file_and_leave_the_users_settings_alone(tmp_path, monkeypatch):
    load_backends()
    monkeypatch.setattr(pyplot, "figure", None)  # which would open a window
    backend = hv.Store.current_backend
    paths = [tmp_path / f"{number}.svg" for number in range(3)]
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30, "interactive": True}):
        settings = dict(matplotlib.rcParams)
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(lambda path: iv.plots.save(MODEL, path), paths))
        assert dict(matplotlib.rcParams) == settings
    assert hv.Store.current_backend == backend
    assert len({path.read_bytes() for path in paths}) == 1


def test_letters_that_no_font_has_stay_text_in_an_svg_and_are_refused_elsewhere(tmp_path):
    model = iv.Model({(0, 1): 0.5}, names=["a", f"b{IN_NO_FONT}"])
    with pytest.raises(iv.InputError, match=f"No installed font has the letters of b{IN_NO_FONT}"):
        iv.plots.save(model, tmp_path / "a.pdf")
    assert not list(tmp_path.iterdir())
    iv.plots.save(model, tmp_path / "a.svg")
    assert f"b{IN_NO_FONT}" in texts_of(tmp_path / "a.svg")


@pytest.mark.parametrize(
    ("thing", "name", "options", "message"),
    [
        (MODEL, "a.jpg", {}, "ends in .svg or .pdf or .png"),
        (MODEL, "a.svg", {"colours": "red"}, "'communities' or a dict"),
        (MODEL, "a.svg", {"colours": [1, 1, 2]}, "must be a dict"),
        ("text", "a.svg", {}, "cannot draw this str"),
        (hv.Curve([1, 2]), "a.svg", {"colours": "communities"}, "function that makes the figure"),
    ],
)
def test_what_cannot_be_saved_is_refused(tmp_path, thing, name, options, message):
    with pytest.raises(iv.InputError, match=message):
        iv.plots.save(thing, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())
