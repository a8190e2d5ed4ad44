"""The network for print, measured on what matplotlib really drew."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.colors import to_hex
from matplotlib.path import Path

import isingviz as iv
from isingviz.core.abbreviations import short_names
from isingviz.plots import style
from isingviz.plots.files import printed
from isingviz.plots.look import Look
from isingviz.plots.sheet.geometry import network_sheet

WORDS = [
    "sleep",
    "WWWWWWWWWWWW",
    "i",
    "low mood",
    "énergie",
    "Ψυχή",
    "JJJJJJJJ",
    "$x^2$",
    "a & <b>",
]


def random_model(n_variables, seed=0):
    """Two edges for each variable, of both signs, among names of awkward widths."""
    rng = np.random.default_rng(seed)
    pairs = rng.permutation(list(combinations(range(n_variables), 2)))[: 2 * n_variables]
    names = [f"{WORDS[k % len(WORDS)]}{k // len(WORDS) or ''}" for k in range(n_variables)]
    return iv.Model({tuple(pair): rng.normal() for pair in pairs.tolist()}, names=names)


def assert_legible(figure, labels):
    """Each label lies within its own node and on top of the lines, and touches nothing else."""
    with printed(figure) as drawn:
        drawn.canvas.draw()
        [axes] = drawn.axes
        boxes = [text.get_window_extent() for text in axes.texts]
        names = axes.texts[: len(labels)]
        *below, nodes = sorted(axes.collections, key=lambda layer: layer.zorder)
        outlines = [axes.transData.transform_path(path) for path in nodes.get_paths()]

        assert [name.get_text() for name in names] == labels
        assert min(name.get_fontsize() for name in names) > 5.99
        assert isinstance(nodes, PatchCollection)
        assert all(layer.zorder < nodes.zorder < names[0].zorder for layer in below)
        assert (nodes.get_facecolor()[:, 3] == 1).all()
        assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
        assert all(axes.bbox.contains(*corner) for box in boxes for corner in box.corners())
        for place, outline in enumerate(outlines):
            assert outline.contains_points(boxes[place].corners()).all()
            assert [k for k, box in enumerate(boxes) if outline.intersects_bbox(box)] == [place]
        assert not any(one.intersects_path(other) for one, other in combinations(outlines, 2))
        return drawn.get_size_inches()


@pytest.mark.parametrize("n_variables", [6, 19, 60])
def test_no_label_overlaps_another_label_or_a_node(n_variables):
    model = random_model(n_variables)
    labels = list(short_names(model.names).labels.values())
    inches = assert_legible(iv.plots.network_figure(model, colours="communities"), labels)
    assert (inches < (7.1, 9.5)).all()  # a journal's page


@pytest.mark.parametrize("n_variables", [1, 2, 300])
def test_any_number_of_nodes_stand_apart(n_variables):
    model = random_model(n_variables) if n_variables > 1 else iv.Model({(0,): 1.0})
    outlines = [Path(node.points) for node in network_sheet(model.network(), Look()).nodes]
    assert len(outlines) == n_variables
    assert not any(one.intersects_path(other) for one, other in combinations(outlines, 2))


def test_long_names_are_legible_as_short_ones_with_a_key(inputs):
    fit = iv.learn(iv.read_samples(inputs / "long-names.csv"))
    figure = iv.plots.network_figure(fit)
    assert_legible(figure, ["sleep", "mood", "energy", "focus", "worry", "appetite"])
    notes = " ".join(figure.Labels.II["text"])
    assert all(name in notes for name in fit.model.names)


def test_nodes_that_were_given_one_place_are_parted():
    model = random_model(12)
    figure = iv.plots.network_figure(model, layout=dict.fromkeys(model.names, (0, 0)))
    assert_legible(figure, list(short_names(model.names).labels.values()))


def test_isolated_nodes_are_legible_without_any_edge():
    model = iv.Model({(0,): 1.0}, names=WORDS)
    assert_legible(iv.plots.network_figure(model), WORDS)


def places(model, **look):
    sheet = network_sheet(model.network(), Look(**look))
    return {name.text: (name.x, name.y) for name in sheet.names}


def test_one_layout_holds_for_other_edges_and_for_fewer_variables_in_another_order():
    one = random_model(9, seed=1)
    other = iv.Model({(0, 1): 1.0}, names=["i", "sleep", "Ψυχή"])
    layout = iv.plots.layout(one)
    assert places(one, layout=layout) == places(one) != places(random_model(9, seed=2))
    assert places(random_model(9, seed=2), layout=layout) == places(one)
    assert places(other, layout=layout).items() <= places(one).items()


def test_a_layout_for_several_fits_has_all_their_variables():
    one = iv.Model({(0, 1): 1.0}, names="ab")
    other = iv.Model({(0, 1): 1.0}, names="cb")
    assert list(iv.plots.layout(one, other)) == ["a", "b", "c"]
    with pytest.raises(iv.InputError, match="no place for c"):
        iv.plots.network_figure(other, layout=iv.plots.layout(one))
    with pytest.raises(iv.InputError, match="finite"):
        iv.plots.network_figure(one, layout={"a": (0, 0), "b": (np.nan, 1)})


def test_a_line_bends_around_a_node_that_it_does_not_join():
    model = iv.Model({(0, 2): 1.0}, names="abc")
    sheet = network_sheet(model.network(), Look(layout={"a": (0, 0), "b": (1, 0), "c": (2, 0)}))
    line = Path(sheet.lines[0].points)
    crossed = [line.intersects_path(Path(node.points), filled=False) for node in sheet.nodes]
    assert crossed == [True, False, True]


def test_signs_doubts_and_groups_are_drawn_apart_and_explained():
    model = iv.Model({(0, 1): 0.2, (1, 2): -0.4, (2, 3): 0.6, (0, 1, 3): 0.5}, names="abcd")
    network = replace(
        model.network(), reliable=np.array([1, 1, 0, 1], bool), hidden=np.arange(4) == 3
    )
    figure = iv.plots.network_figure(network, colours={"a": "body", "b": "mind", "c": "body"})
    with printed(figure) as drawn:
        [axes] = drawn.axes
        solid, dashed, symbols, nodes = axes.collections
        notes = {text.get_text() for text in axes.texts}
    assert isinstance(dashed, LineCollection)
    assert [layer.get_linestyle()[0][1] is None for layer in (solid, dashed)] == [True, False]
    assert {to_hex(colour) for colour in dashed.get_color()} == {style.NEGATIVE}
    assert solid.get_linewidth()[0] < dashed.get_linewidth()[0] < solid.get_linewidth()[1]
    assert solid.get_color()[1, 3] < solid.get_color()[0, 3]

    _, dot, box = symbols.get_paths()[:3]  # after the second outline of the hidden variable
    assert dot.intersects_path(solid.get_paths()[1])
    assert all(box.contains_point(spoke.vertices[0]) for spoke in solid.get_paths()[2:5])
    fills = [to_hex(colour) for colour in nodes.get_facecolor()]
    assert fills[0] == fills[2]
    assert len(set(fills)) == 3
    meanings = {"body", "mind", "negative", "doubtful", "hidden variable", "term of 3 or more"}
    assert meanings <= notes


def test_the_legend_says_when_couplings_are_left_out():
    model = iv.Model(dict.fromkeys(combinations(range(60), 2), 0.1))
    sheet = network_sheet(model.network(), Look())
    assert "The 1,500 strongest of 1,770 are drawn." in [note.text for note in sheet.notes]


def test_an_analysis_is_coloured_by_the_users_own_communities():
    samples = iv.sample(iv.Model({(0, 1): 0.5, (1, 2): 0.5}, names="abc"), 500, seed=1)
    own = {"a": "ends", "b": "middle", "c": "ends"}
    analysis = iv.studies.analyse(
        iv.learn(samples), samples, repeats=0, check=False, communities=own
    )
    notes = iv.plots.network_figure(analysis, colours="communities").Labels.II["text"]
    assert list(notes[:2]) == ["ends", "middle"]
