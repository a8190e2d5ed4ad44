"""For the Screening page: the loss of one spin, and what still influences it, at a guess."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import param

from isingviz.base.options import Options
from isingviz.core.model import Model
from isingviz.core.samples import Samples
from isingviz.sampling import sample
from isingviz.studies.screening import screen
from isingviz.views.framework.request import Request, Worker
from isingviz.views.pages.computing.shared import seed_option

SCREENED_NAMES = ("X", "A", "B", "C", "D")
LARGEST_GUESS = 1.5  # the end of the sliders, and of the plot of the loss
GUESS_STEP = 0.05

_X, _A, _B, _C, _D = range(len(SCREENED_NAMES))
_OUTER_COUPLING = 0.8  # of C to A, and of D to B
_SURFACE_POINTS = 81  # along each side
_NOISE_IN_STDERRS = 2.5  # chance seldom takes any of the four influences so far from zero


def _coupling_option(default: float, label: str, doc: str) -> param.Number:
    reach = (-LARGEST_GUESS, LARGEST_GUESS)
    return param.Number(
        default, bounds=reach, softbounds=reach, step=GUESS_STEP, label=label, doc=doc
    )


class GuessSettings(Options):
    trial_a = _coupling_option(
        0.0, "Trial coupling to A", "The counter-interaction that is applied between X and A."
    )
    trial_b = _coupling_option(
        0.0, "Trial coupling to B", "The counter-interaction that is applied between X and B."
    )


class ScreenedModelSettings(Options):
    true_a = _coupling_option(0.8, "True coupling to A", "What the samples are drawn with.")
    true_b = _coupling_option(-0.5, "True coupling to B", "What the samples are drawn with.")
    n_samples = param.Integer(
        5000,
        bounds=(20, 10**6),
        softbounds=(100, 10**6),
        label="Samples",
        doc="More lower the noise.",
    )
    seed = seed_option("The same seed gives the same samples.")


@dataclass(frozen=True)
class Screened:
    """What the page draws.

    Attributes:
        surface: the log of the loss over a grid of guesses, with a row for each coupling to B.
        guess, true: the couplings of X to A and to B.
        loss: at the guess.
        influences: of each other spin on X, at the guess.
        noise: the size below which an influence may be chance.
    """

    model: Model
    samples: Samples
    surface: np.ndarray
    guess: np.ndarray
    true: np.ndarray
    loss: float
    influences: np.ndarray
    noise: float


def compute(request: Request[None], worker: Worker) -> Iterator[Screened]:
    settings = request.settings
    simulation = request.values_of(ScreenedModelSettings)
    model, samples = worker.cache.get("samples", simulation, lambda: _simulate(**simulation))
    surface = worker.cache.get("surface", samples, lambda: _log_loss_surface(samples))

    guess = np.array([settings["trial_a"], settings["trial_b"]], float)
    # The loss is the mean weight of a sample, and doubling the couplings squares each weight.
    losses, influences = screen(samples, _X, _couplings_of_x(np.array([guess, 2 * guess])))
    loss, mean_squared_weight = losses
    stderr = np.sqrt(mean_squared_weight / loss**2 / samples.n_samples)
    yield Screened(
        model=model,
        samples=samples,
        surface=surface,
        guess=guess,
        true=np.array([model[_X, _A], model[_X, _B]]),
        loss=loss,
        influences=np.delete(influences[0], _X),
        noise=_NOISE_IN_STDERRS * stderr,
    )


def _simulate(true_a: float, true_b: float, n_samples: int, seed: int) -> tuple[Model, Samples]:
    model = Model(
        {(_X, _A): true_a, (_X, _B): true_b, (_A, _C): _OUTER_COUPLING, (_B, _D): _OUTER_COUPLING},
        names=SCREENED_NAMES,
    )
    return model, sample(model, n_samples, seed=seed).merged()


def _log_loss_surface(samples: Samples) -> np.ndarray:
    side = np.linspace(-LARGEST_GUESS, LARGEST_GUESS, _SURFACE_POINTS)
    guesses = np.dstack(np.meshgrid(side, side)).reshape(-1, 2)
    losses, _ = screen(samples, _X, _couplings_of_x(guesses))
    return np.log(losses).reshape(len(side), len(side))


def _couplings_of_x(guesses: np.ndarray) -> np.ndarray:
    """For each guess at the couplings to A and B, a row with one for every spin."""
    couplings = np.zeros((len(guesses), len(SCREENED_NAMES)))
    couplings[:, [_A, _B]] = guesses
    return couplings
