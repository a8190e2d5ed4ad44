"""A checkpoint spares a trial if, and only if, nothing that decides its outcome has changed."""

import ast
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pandas as pd
import pytest

import isingviz as iv
from isingviz.inference.method import METHODS
from isingviz.studies import Trial, dispatch, m_star, sweep
from isingviz.studies.checkpoint import origin
from isingviz.studies.checkpoint.digest import TRIAL_CODE, TrialDigests

PACKAGE = Path(iv.__file__).parent
MODEL = iv.models.lattice(3, coupling=0.5, weak_edges=[0.2], seed=1)
PAIR = iv.Model({(0, 1): 0.5})

HELPERS = """


from isingviz.inference.method import Method

def from_module(x):
    return x * 1.01

def from_local_import(x):
    return x * 1.02

def never_called(x):
    return x * 1.03

class Base(Method):
    def inherited(self, x):
        return x * 1.04
"""
METHOD = '''
import dataclasses, enum, functools, logging, re, threading
import numpy as np, param
import isingviz as iv
import my_helpers
from scipy.stats import norm
from isingviz.inference.method import Method

SCALE = 1.05
SETTINGS = {"scale": 1.06, "words": {"one", "two", "three"}}
WEIGHTS = np.array([1.07, 1.0])
LOCK, LOG = threading.Lock(), logging.getLogger("mine")
PATTERN = re.compile("a+")
history, n_fits = [], 0
spins = "shares its name with an attribute"

def helper(x, factor=1.08, *, other=1.09):
    return deeper(x) * factor * other if x < 1e9 else helper(x / 2)

def deeper(x):
    return x * 1.11

def scaler(factor):
    return lambda x: x * factor

closure = scaler(1.12)
bound = functools.partial(np.multiply, 1.13)

@functools.cache
def cached():
    return 1.14

@functools.singledispatch
def dispatched(x):
    return 0

@dispatched.register
def _(x: float):
    return x * 1.15

@dataclasses.dataclass
class Config:
    factor: float

    def apply(self, x):
        return x * self.factor * 1.16

CONFIG = Config(1.17)

class Mode(enum.Enum):
    PLAIN = 1.18

class Inner(Method):
    key = "my-inner"

    def fit(self, task):
        return iv.Fit(iv.Model({(0, 1): 1.19}), self.key, task.samples.n_samples)

class Mine(my_helpers.Base):
    key = "my-method"
    title = "My title"
    constant = 1.21
    option = param.Number(1.22)

    @staticmethod
    def static(x):
        return x * 1.23

    @property
    def computed(self):
        return 1.24

    def fit(self, task):
        """My docstring."""
        from my_helpers import from_local_import
        global n_fits
        n_fits += 1
        history.append(task.samples.n_samples)
        with LOCK:
            LOG.debug("fitting")
        x = float(np.mean(task.samples.spins.prod(axis=1))) * 1.25  # my comment
        x = helper(x, other=2) * helper(x) * SCALE * SETTINGS["scale"] * WEIGHTS[0] * cached()
        for step in (closure, bound, dispatched, CONFIG.apply, self.static, self.inherited):
            x = step(x)
        x = sum([from_local_import(my_helpers.from_module(each * 1.26)) for each in [x]])
        x *= self.constant * self.option * self.computed * Mode.PLAIN.value * norm.cdf(1)
        x *= len(PATTERN.sub("", "aab"))
        x *= iv.learn(task.samples, "my-inner").model[0, 1]
        return iv.Fit(iv.Model({(0, 1): x}), self.key, task.samples.n_samples)
'''
# Each of these numbers is a factor of the estimate, and so reaches it in another way.
FACTORS = [f"1.{number:02}" for number in range(1, 27) if number not in (3, 10, 20)]
EDITS = [(factor, "1.5") for factor in FACTORS] + [
    ("other=2", "factor=2"),
    ("np.mean", "np.std"),
    ("np.multiply", "np.add"),
    ("a+", "b+"),
]
HARMLESS_EDITS = [
    ("1.03", "1.5"),
    ("My title", "Another"),
    ("My docstring.", "Another,\n\n        on more lines."),
    ('"""My docstring."""', ""),
    ("# my comment", "\n\n"),
    ("shares its name", "has nothing to do"),
]
STUDY = """
from isingviz.studies import dispatch
run_trial, ran = dispatch.run_trial, []
dispatch.run_trial = lambda trial: ran.append(trial) or run_trial(trial)
iv.studies.sweep(
    iv.Model({(0, 1): 0.5}), n_samples=50, repeats=2, method="my-method", checkpoint="trials"
)
print(len(ran))
"""


@pytest.fixture(autouse=True)
def forget_methods():
    before = dict(METHODS)
    yield
    METHODS.clear()
    METHODS.update(before)


@pytest.fixture
def ran(monkeypatch):
    """The trials that were run, and not spared."""
    trials = []
    run_trial = dispatch.run_trial

    def recorded(trial):
        trials.append(trial)
        return run_trial(trial)

    monkeypatch.setattr(dispatch, "run_trial", recorded)
    return trials


@pytest.fixture
def define(monkeypatch):
    """Defines the method as a notebook would, with no source file, after one edit."""

    def define(old="", new=""):
        helpers = type(sys)("my_helpers")
        monkeypatch.setitem(sys.modules, "my_helpers", helpers)
        exec(HELPERS.replace(old, new), vars(helpers))
        exec(METHOD.replace(old, new), {})

    return define


def study(checkpoint):
    return sweep(PAIR, n_samples=50, repeats=2, method="my-method", checkpoint=checkpoint)


def digest(method):
    return TrialDigests().of(Trial(PAIR, 1.0, 50, method))


def python(*arguments, folder, hash_seed=0):
    environment = os.environ | {
        "PYTHONHASHSEED": str(hash_seed),
        "PYTHONPATH": str(PACKAGE.parent),
        "PYTHONDONTWRITEBYTECODE": "1",  # a cached module hides an edit within the same second
    }
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, cwd=folder, env=environment, text=True).strip()


def test_a_checkpoint_spares_only_the_same_trials(tmp_path, ran):
    def share_run(model=MODEL, **changes):
        ran.clear()
        arguments = {"method": "rise", "repeats": 4, **changes}
        found = m_star(model, checkpoint=tmp_path / "trials", **arguments)
        n_run = len(ran)
        assert found == m_star(model, **arguments)
        return n_run / (len(ran) - n_run)

    assert share_run() == 1
    assert share_run() == 0
    assert share_run(seed=2) == 1
    assert share_run(method="rple") == 1
    assert share_run(options={"penalty": 0.5}) == 1
    assert share_run(MODEL.with_values(MODEL.values * 1.0001)) == 1


def test_another_file_is_refused(tmp_path):
    (tmp_path / "notes").write_text("my notes, which are no database")
    with pytest.raises(iv.InputError, match="checkpoint"):
        m_star(MODEL, checkpoint=tmp_path / "notes")


@pytest.mark.parametrize(("old", "new"), EDITS)
def test_an_edited_method_gives_no_stale_trial(tmp_path, define, old, new):
    define()
    before = study(tmp_path / "trials")
    define(old, new)
    expected = study(None)
    assert not expected.equals(before)
    define(old, new)
    pd.testing.assert_frame_equal(study(tmp_path / "trials"), expected, check_exact=True)


@pytest.mark.parametrize(("old", "new"), HARMLESS_EDITS)
def test_an_edit_that_decides_nothing_keeps_the_trials(tmp_path, define, ran, old, new):
    assert old in METHOD + HELPERS
    define()
    study(tmp_path / "trials")
    define(old, new)
    study(tmp_path / "trials")
    assert len(ran) == 1


def test_a_method_that_keeps_a_log_resumes(tmp_path, define, ran):
    define()
    study(tmp_path / "trials")
    study(tmp_path / "trials")
    assert len(ran) == 1


def test_a_default_counts_as_the_same_value_given(tmp_path, monkeypatch, ran):
    def n_run(**options):
        ran.clear()
        sweep(PAIR, n_samples=50, repeats=2, method="rise", checkpoint=tmp_path / "t", **options)
        return len(ran)

    penalty = METHODS["rise"].param.penalty
    assert n_run() == 1
    assert n_run(penalty=penalty.default) == 0
    monkeypatch.setattr(penalty, "default", 2 * penalty.default)
    assert n_run() == 1


def test_a_patched_method_of_the_package_is_another(monkeypatch):
    before = digest("rise")
    monkeypatch.setattr(METHODS["rise"], "fit", lambda self, task: None)
    assert digest("rise") != before


def test_an_installed_method_is_looked_into(monkeypatch):
    def install(factor):
        for name, source in [
            ("plugin.tools", f"def scale(x): return {factor} * x"),
            ("plugin", ""),
        ]:
            module = type(sys)(name)
            module.__file__ = f"{sysconfig.get_path('purelib')}/{name.replace('.', '/')}.py"
            monkeypatch.setitem(sys.modules, name, module)
            exec(source, vars(module))
        source = (
            "from isingviz.inference.method import Method\n"
            "from plugin.tools import scale\n"
            "class Plugin(Method):\n"
            "    key = 'plugin'\n"
            "    def fit(self, task): return scale(task)"
        )
        exec(source, vars(module))
        return digest("plugin")

    assert install(1) == install(1) != install(2)


@pytest.mark.parametrize("place", ["script", "module", "exec"])
def test_a_new_process_resumes_until_the_method_is_edited(tmp_path, place):
    def n_run(hash_seed, old="", new=""):
        method = METHOD.replace(old, new)
        (tmp_path / "my_helpers.py").write_text(HELPERS.replace(old, new))
        (tmp_path / "my_method.py").write_text(method)
        definition = {
            "script": method,
            "module": "import isingviz as iv, my_method",
            "exec": f"import isingviz as iv\nexec({method!r}, {{}})",
        }
        (tmp_path / "study.py").write_text(definition[place] + STUDY)
        return int(python("study.py", folder=tmp_path, hash_seed=hash_seed))

    assert n_run(hash_seed=1) == 1
    assert n_run(hash_seed=2) == 0
    edited_factor = {"script": "1.11", "module": "1.04", "exec": "1.22"}[place]
    assert n_run(hash_seed=1, old=edited_factor, new="1.5") == 1


def test_the_packages_methods_keep_their_digests_through_use_and_across_processes(tmp_path):
    keys = [key for key, method in METHODS.items() if method.__module__.startswith("isingviz.")]
    tree = iv.models.tree(4, seed=1)
    list(iv.studies.race(tree, keys, [(1.0, 200)]))
    script = (
        "import isingviz as iv\n"
        "from isingviz.studies.checkpoint.digest import TrialDigests\n"
        "pair = iv.Model({(0, 1): 0.5})\n"
        f"for key in {keys}:\n"
        "    print(TrialDigests().of(iv.studies.Trial(pair, 1.0, 50, key)).hex())"
    )
    elsewhere = python("-c", script, folder=tmp_path, hash_seed=3).split()
    assert elsewhere == [digest(key).hex() for key in keys]
    assert len(set(elsewhere)) == len(keys)


def test_only_the_code_that_a_trial_runs_counts(tmp_path, monkeypatch):
    copy = tmp_path / "isingviz"
    shutil.copytree(PACKAGE, copy, ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(origin, "_PACKAGE_FOLDER", copy)

    def counts(file):
        before = digest("rise")
        with (copy / file).open("a") as source:
            source.write("\nEDITED = True\n")
        return digest("rise") != before

    for folder in ["views", "plots", "report", "cli", "annealer", "validation", "io"]:
        assert not counts(f"{folder}/__init__.py")
    for folder in ["base", "core", "exact", "inference", "kernels", "models", "sampling"]:
        assert counts(f"{folder}/__init__.py")
    assert counts("studies/trial.py")
    assert not counts("studies/examples.py")


def test_the_code_that_a_trial_runs_imports_nothing_that_the_digest_leaves_out():
    covered = [PACKAGE / part for part in TRIAL_CODE]
    assert all(path.exists() for path in covered)
    modules = tuple(
        f"isingviz.{part.removesuffix('.py').replace('/', '.')}." for part in TRIAL_CODE
    )
    for file in PACKAGE.rglob("*.py"):
        if any(file.is_relative_to(path) for path in covered):
            for name in imported_by(file):
                assert not name.startswith("isingviz.") or name.startswith(modules), file


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (f"{alias.name}." for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}." for alias in node.names)
