"""Every name that the manual and the notebooks have shown. Users' programs call them.

The lists only grow. Taking a name away needs an upgrade step in CHANGELOG.md.
"""

import inspect
import re
from operator import attrgetter
from pathlib import Path

import pytest

import isingviz as iv
from isingviz.cli import main

ROOT = Path(__file__).parents[1]

# Each name under `iv`, with the keywords that it is shown to take.
NAMES = {
    "Cancelled": "",
    "ConvergenceError": "",
    "Fit": "model method n_samples options",
    "IsingError": "",
    "METHODS": "",
    "MixingError": "",
    "Model": "names",
    "Model.from_arrays": "J h names",
    "Network": "",
    "Question": "",
    "Samples": "data counts independent",
    "Variable": "name kind levels label",
    "centrality": "samples communities",
    "explore": "samples family glass method",
    "learn": "structure warm_start threads progress cancel threshold order penalty refit newton "
    "background match_moments",
    "read_samples": "array variables counts header exclude group missing binarise bin_width blank "
    "encoding independent",
    "sample": "n_samples seed method effort progress cancel",
    "sample_counts": "n_samples seed",
    "annealer.Calibration": "",
    "annealer.Calibration.load": "",
    "annealer.GibbsSampler": "",
    "annealer.calibrate": "reads rounds start parameters progress cancel",
    "annealer.checkerboard": "fields",
    "annealer.compare_dates": "first second",
    "annealer.effective_hamiltonian": "problem",
    "annealer.fluctuation_test": "",
    "annealer.freeze_out": "",
    "annealer.ring_experiment": "",
    "annealer.spurious_terms": "",
    "annealer.virtual_chip": "topology size seed faults engine beta beta_field beta_spread "
    "field_bias coupler_bias susceptibility dead idle drift day_drift",
    "io.edge_table": "all_couplings",
    "io.load_fit": "",
    "io.save_fit": "",
    "io.term_table": "",
    "io.to_bqm": "",
    "io.to_networkx": "",
    "io.write_model": "path format",
    "io.write_samples": "",
    "io.zero_one_terms": "model",
    "models.chain": "reach period couplings fields glass beta seed",
    "models.erdos_renyi": "coupling fields glass weak_edges beta seed",
    "models.from_cliques": "couplings fields beta seed",
    "models.from_graph": "coupling fields glass weak_edges beta seed",
    "models.garden": "",
    "models.lattice": "coupling fields glass periodic weak_edges beta seed",
    "models.random_regular": "coupling fields glass weak_edges beta seed",
    "models.tree": "couplings fields glass beta seed",
    "plots.centrality_figure": "labels",
    "plots.check_figure": "",
    "plots.comparison_figure": "labels",
    "plots.difference_figure": "labels",
    "plots.edges_figure": "labels",
    "plots.layout": "",
    "plots.network": "truth",
    "plots.network_figure": "labels colours layout all_couplings",
    "plots.save": "labels colours layout all_couplings",
    "plots.stability_figure": "",
    "report.write_report": "labels colours",
    "studies.EXPERIMENTS": "",
    "studies.PRESETS": "",
    "studies.analyse": "fit samples repeats check structure progress cancel",
    "studies.bootstrap": "fit samples repeats structure executor progress cancel",
    "studies.check_model": "fit samples structure progress cancel",
    "studies.compare_groups": "first second paired permutations progress cancel",
    "studies.drop_cases": "communities",
    "studies.example_table": "",
    "studies.exponents": "",
    "studies.m_star": "start executor checkpoint",
    "studies.penalty_path": "",
    "studies.plan": "error executor checkpoint",
    "studies.race": "",
    "studies.resample": "communities",
    "studies.stream": "beta n_samples repeats executor checkpoint",
    "studies.sweep": "beta n_samples repeats executor checkpoint",
    "views.Annealer": "",
    "views.Diagnosis": "",
    "views.LESSONS": "",
    "views.Locality": "",
    "views.Methods": "",
    "views.Precision": "repeats",
    "views.Reconstruct": "",
    "views.SampleSize": "",
    "views.Screening": "",
    "views.YourData": "samples resamples",
    "views.lesson": "",
}

KEYS = {
    "METHODS": "auto predictive rple rise logrise closed-form chow-liu max-likelihood mean-field "
    "tap independent-pair sessak-monasson bethe cluster-expansion greedy neighbourhood-search",
    "studies.PRESETS": "figure-2 figure-3 figure-4 figure-5",
    "studies.EXPERIMENTS": "hardest-case ferro-lattice glass-lattice ferro-regular glass-regular "
    "lattice-size regular-size penalty parameter-error",
    "views.LESSONS": "correlation tree temperature screening mean-field annealer",
}

FLAGS = {
    "serve": "port no-browser host",
    "fit": "output format method structure bootstrap threshold order penalty refit tolerance "
    "background newton largest degree array variables counts header exclude group missing binarise "
    "bin-width blank encoding independent covariates weights cluster series decimal "
    "colours labels layout centrality",
    "sample": "output family size glass",
    "study": "output scheduler",
    "calibrate": "output target beta",
    "lesson": "output",
}

PAGE_ATTRIBUTES = {
    "Reconstruct": "model samples fit set show",
    "YourData": "samples fit analysis",
    "Methods": "model table",
    "Screening": "model samples",
    "Precision": "model table",
    "Locality": "model response",
    "SampleSize": "table",
    "Annealer": "chip calibration",
    "Diagnosis": "results",
}


def lacking(owner, names):
    """Those of the dotted names that the object does not have."""
    missing = []
    for name in names.split():
        try:
            attrgetter(name)(owner)
        except AttributeError:
            missing.append(name)
    return missing


@pytest.mark.parametrize("name", NAMES)
def test_the_name_exists_and_takes_its_keywords(name):
    named = attrgetter(name)(iv)
    assert named is not None
    if NAMES[name]:
        inspect.signature(named).bind_partial(**dict.fromkeys(NAMES[name].split()))


def test_the_list_holds_every_name_that_is_shown():
    paths = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("notebooks/*.ipynb")]
    text = "\n".join(path.read_text(encoding="utf-8") for path in paths)
    shown = set(re.findall(r"\biv\.(\w+(?:\.\w+)*)", text))
    folders = {name.partition(".")[0] for name in NAMES}
    assert shown - folders - set(NAMES) == set()


@pytest.mark.parametrize("name", KEYS)
def test_the_catalogue_keeps_its_keys(name):
    assert set(KEYS[name].split()) <= set(attrgetter(name)(iv))


@pytest.mark.parametrize("command", FLAGS)
def test_the_command_keeps_its_flags(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert set(FLAGS[command].split()) <= set(re.findall(r"--([\w-]+)", capsys.readouterr().out))


def test_results_keep_their_attributes():
    from isingviz.inference.method import Method

    model = iv.models.tree(5, seed=1)
    samples = iv.sample(model, 500, seed=1)
    fit = iv.learn(samples)
    assert not lacking(model, "terms J h names edges")
    assert not lacking(samples, "spins counts names n_samples n_spins n_effective notes caveats")
    assert not lacking(samples, "groups dependence.block variables take")
    assert not lacking(fit, "model stderr edges caveats unreliable nodewise entropy inverse_fisher")
    assert not lacking(fit, "network.labels structure variables notes effects model_for")
    assert not lacking(iv.studies.analyse(fit, samples, repeats=2), "findings edges")
    assert not lacking(iv.studies.m_star(model, repeats=2), "m_star low high")
    assert not lacking(
        iv.METHODS["auto"], "key title summary fails_when citation fit values accepts"
    )
    assert issubclass(iv.METHODS["auto"], Method)


def test_annealer_results_keep_their_attributes():
    chip = iv.annealer.virtual_chip("chimera", 4, seed=1)
    calibration = iv.annealer.calibrate(chip, reads=2000, rounds=1)
    estimates = "beta beta_field field_bias coupler_bias"
    assert not lacking(chip, "nodelist edgelist betas biases on_day sample_ising")
    assert not lacking(calibration, f"{estimates} beta_by_qubit history caveats save sampler")
    assert not lacking(calibration, " ".join(f"{name}_stderr" for name in estimates.split()))
    assert not lacking(iv.annealer.ring_experiment(chip), "beta")
    assert not lacking(iv.annealer.compare_dates(calibration, calibration), "sizes")


@pytest.mark.parametrize("page", PAGE_ATTRIBUTES)
def test_a_page_keeps_what_the_next_cell_reads(page):
    quick = {"example": "votes", "resamples": 0} if page == "YourData" else {}
    assert not lacking(getattr(iv.views, page)(**quick), PAGE_ATTRIBUTES[page])
