"""Each lesson's words against its numbers, wherever its sliders go."""

import re
from itertools import combinations, product

import numpy as np
import panel as pn
import pytest
from bokeh.models import Div
from paging import all_words, control, words

import isingviz as iv
from isingviz.views import LESSONS, home

SEEDS = (1, 2, 3)


def stops(page, option):
    """Every value that the slider can be moved to."""
    slider = control(page, option)
    if hasattr(slider, "options"):
        return list(slider.values)
    return np.arange(slider.start, slider.end + slider.step / 2, slider.step).round(6).tolist()


def shown(page, **settings):
    page.set(**settings)
    assert page.error is None, settings
    text = all_words(page)
    assert not re.search(r"\b(nan|inf)\b", text), text
    return text


def number_before(phrase, text):
    return float(re.search(rf"([-+\d.e]+) {re.escape(phrase)}", text)[1])


def markup_of(page):
    fixed = [pane.object for pane in page.main.select(pn.pane.HTML)]
    models = [pane.object for pane in page.main.select(pn.pane.Bokeh)]
    live = [model.text for model in models if isinstance(model, Div)]
    return " ".join([*fixed, *live])


def is_correlation_right(page):
    samples = page.samples
    covariance = np.cov(samples.spins.T, fweights=samples.counts)
    sizes = np.abs(covariance) / np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))
    links = [sizes[pair] for pair in page.model.edges]
    others = [sizes[pair] for pair in combinations(range(5), 2) if pair not in page.model.edges]
    is_tie = np.isclose(min(links), max(others), atol=1e-6)
    return None if is_tie else min(links) > max(others)


def test_the_correlation_lesson_says_who_is_right_at_every_beta():
    page = iv.views.lesson("correlation")
    nothing, *betas = stops(page, "beta")
    assert "no link to find" in shown(page, beta=nothing)
    verdicts = set()
    points = [(beta, 5000) for beta in betas] + list(
        product([0.1, 3], stops(page, "n_samples")[::2])
    )
    for seed, (beta, n_samples) in enumerate(points):
        text = shown(page, beta=beta, n_samples=n_samples, seed=seed)
        is_fit_right = page.fit.edges == page.model.edges
        assert ("The fit is right" in text) == is_fit_right
        assert is_correlation_right(page) in ("happens to be right" in text, None)
        verdicts.add((is_fit_right, "happens to be right" in text))
    assert len(verdicts) == 4


@pytest.mark.parametrize("seed", SEEDS)
def test_the_correlation_lessons_answer_and_task_hold(seed):
    page = iv.views.lesson("correlation", seed=seed)
    assert re.search("picks clouds.+wet lawn, with no direct link. The fit is right", shown(page))
    assert "happens to be right. The fit is right" in shown(page, beta=0.3)
    assert "too few" in shown(page, beta=0.05)
    assert "The fit is right" in shown(page, n_samples=10**6)


def test_the_tree_lesson_shows_the_error_that_it_asks_about():
    page = iv.views.lesson("tree")
    errors = {}
    for seed, n_samples in product(SEEDS, stops(page, "n_samples")):
        text = shown(page, seed=seed, n_samples=n_samples)
        misses = [page.fit.model[edge] - page.model[edge] for edge in page.model.edges]
        errors[seed, n_samples] = np.sqrt(np.mean(np.square(misses)))
        error = number_before("is the typical error", text)
        assert error == pytest.approx(errors[seed, n_samples], rel=0.05)
        assert "found" not in text
    for seed in SEEDS:
        assert 6 < errors[seed, 200] / errors[seed, 20_000] < 16


def test_the_tree_lesson_shows_its_caveat_just_when_a_count_is_small():
    page = iv.views.lesson("tree")
    outcomes = set()
    for beta in stops(page, "beta")[1::4]:
        text = shown(page, beta=beta)
        cells = [page.samples.spins[:, edge] @ [1, 2] for edge in page.model.edges]
        is_small = any((pair == cell).sum() < 5 for pair in cells for cell in (-3, -1, 1, 3))
        assert ("A count is too small" in text) == ("Caveat." in text) == is_small
        outcomes.add(is_small)
    assert outcomes == {True, False}


@pytest.mark.parametrize("seed", SEEDS)
def test_the_best_temperature_is_in_between_whatever_the_samples(seed):
    page = iv.views.lesson("temperature", seed=seed)
    counts = stops(page, "n_samples")
    (best,) = {number_before("is the best β", shown(page, n_samples=n)) for n in counts[::7]}
    bounds = {}
    for beta in [*stops(page, "beta")[::35], best, 2.5]:
        text = shown(page, beta=beta)
        bounds[beta] = number_before("is the bound", text)
        assert ("Too hot" if beta > best else "Too cold") not in text
    assert bounds[best] == min(bounds.values())
    assert min(bounds[0.01], bounds[2.5]) > 3 * bounds[best]
    assert "as small as it gets" in shown(page, beta=best)
    assert "only with more samples" in shown(page, beta=1.5, n_samples=100)


def test_a_lone_pair_has_the_variance_that_the_reply_gives():
    betas = np.arange(0.5, 2, 0.1)
    table = iv.studies.Theory(iv.Model({(0, 1): 1.0})).table(betas, 1)
    variances = table.query("terms == 'couplings'").predicted.to_numpy() / betas**2
    assert np.allclose(variances, np.cosh(betas) ** 2 / betas**2)
    assert betas[variances.argmin()] == pytest.approx(1.2)


@pytest.mark.parametrize("seed", SEEDS)
def test_only_couplings_near_the_truth_screen_the_spin(seed):
    page = iv.views.lesson("screening", seed=seed)
    texts = {trial: shown(page, trial_a=trial) for trial in stops(page, "trial_a")}
    passing = [trial for trial, text in texts.items() if "not screened" not in text]
    assert 0.8 in passing
    assert all(abs(trial - 0.8) < 0.11 for trial in passing)
    assert [trial for trial, text in texts.items() if "these are its couplings" in text] == [0.8]
    assert min(texts, key=lambda trial: number_before("is the loss", texts[trial])) in passing


@pytest.mark.parametrize("seed", SEEDS)
def test_samples_shrink_mean_fields_scatter_and_leave_its_bias(seed):
    page = iv.views.lesson("mean-field", seed=seed)
    texts = [shown(page, n_samples=n_samples) for n_samples in stops(page, "n_samples")]
    for text in texts:
        assert number_before("is the edges' mean error", text) > 0.5 or "Caveat." in text
    assert "Caveat." not in texts[-1]
    assert number_before("is their scatter", texts[-1]) < 0.03
    assert number_before("is their scatter", shown(page, n_samples=1000)) > 0.3
    for cure in ({"beta": 0.4}, {"beta": 1.2, "method": "auto"}):
        text = shown(page, n_samples=10**6, **cure)
        assert abs(number_before("is the edges' mean error", text)) < 0.01
        assert "32 of 32 edges found, and 0 false" in text


def test_the_mean_field_lesson_has_words_for_every_beta():
    page = iv.views.lesson("mean-field", n_samples=10**6)
    nothing, *betas = stops(page, "beta")
    assert "no edge to find" in shown(page, beta=nothing)
    biases = [number_before("is the edges'", shown(page, beta=beta)) for beta in betas[3::8]]
    assert biases == sorted(biases)


@pytest.mark.parametrize("seed", SEEDS)
def test_one_correction_removes_most_of_the_bias(seed):
    page = iv.views.lesson("annealer", seed=seed)
    assert "Nothing is corrected yet" in all_words(page)
    for reveal, number in product([False, True], stops(page, "round")[1:]):
        control(page, "reveal").value = reveal
        control(page, "round").value = int(number)
        text = all_words(page)
        assert f"After {number - 1:.0f} correction" in text
        assert int(re.search(r"(\d+)% of it is left", text)[1]) < 25


@pytest.mark.parametrize("name", LESSONS)
def test_nothing_gives_the_claim_away_before_the_answer(name):
    lesson = LESSONS[name]
    page = iv.views.lesson(name)
    opening, veiled, _ = page.main.select(lambda each: "results" in each.css_classes)[0]
    unanswered = words(re.sub(r'<p class="reply.*?</p>', "", opening.object))
    assert lesson.claim in opening.object
    assert lesson.claim not in unanswered + page.title
    assert page.title.endswith("?")
    assert "blur" in veiled.styles["filter"]
    assert lesson.task in veiled[0].object


@pytest.mark.parametrize("name", LESSONS)
def test_the_task_needs_only_the_slider_that_a_saved_lesson_has(name):
    lesson = LESSONS[name]
    assert not re.search("drag|click|reveal", " ".join(lesson.cards.values()), re.IGNORECASE)
    for value in re.findall(r"\d+,\d{3}", lesson.task):
        assert int(value.replace(",", "")) in lesson.grid


def test_a_lesson_says_when_its_model_is_not_that_of_its_text():
    page = iv.views.lesson("correlation")
    assert "The text is for" not in shown(page, beta=2, seed=5)
    assert "The text is for family = garden" in shown(page, family="tree", size=8)


def test_in_a_notebook_code_takes_the_place_of_links():
    for page in (home(), *map(iv.views.lesson, ["mean-field", "tree"])):
        assert "href" not in markup_of(page)
    assert 'iv.views.lesson("temperature")' in markup_of(page)
    code = re.search(r"page = (iv\.views\.Reconstruct\(.*?\))", markup_of(page))[1]
    assert eval(code.replace("&#x27;", "'")).fit.model.terms == page.fit.model.terms


def test_the_home_page_names_its_subject_and_shows_real_samples():
    page = home(beta=3)
    text = words(markup_of(page))
    assert not any(lesson.claim in text for lesson in LESSONS.values())
    for phrase in ("inverse Ising problem", "A spin is", "A coupling , a line", "A sample is"):
        assert phrase in text
    assert "500 simulated samples" in text
    days = np.reshape(re.findall(r">(yes|no)</td>", markup_of(page)), (-1, 5))
    assert len(days) == 9
    for day in np.where(days == "yes", 1, -1):
        assert (page.samples.spins == day).all(axis=1).any()
