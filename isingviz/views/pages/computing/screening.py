"""For the Screening page: the loss of one spin, and what still influences it, at a guess."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import param
from scipy.special import expit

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
FALSE_ALARM_ODDS = 500  # at the true couplings, a bar leaves the band in one data set of so many

_X, _A, _B, _C, _D = range(len(SCREENED_NAMES))
_LARGEST_INFLUENCE = 1.0  # of a weighted mean of -1 and +1
_OUTER_COUPLING = 0.8  # of C to A, and of D to B
_SURFACE_POINTS = 81  # along each side
_N_REPLICAS = 5 * FALSE_ALARM_ODDS  # so that five lie beyond the band
_ROUNDING = 1e-4  # of the float32 sums in `screen`, as a share; a tie with the band is within it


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
        noise: the size that chance alone could give the influences, if the guess were right.
    """

    model: Model
    samples: Samples
    surface: np.ndarray
    guess: np.ndarray
    true: np.ndarray
    loss: float
    influences: np.ndarray
    noise: float

    @property
    def is_screened(self) -> bool:
        return bool(np.abs(self.influences).max() <= self.noise or self.noise == _LARGEST_INFLUENCE)


def compute(request: Request[None], worker: Worker) -> Iterator[Screened]:
    settings = request.settings
    simulation = request.values_of(ScreenedModelSettings)
    model, samples = worker.cache.get("samples", simulation, lambda: _simulate(**simulation))
    surface = worker.cache.get("surface", samples, lambda: _log_loss_surface(samples))

    guess = np.array([settings["trial_a"], settings["trial_b"]], float)
    couplings = _couplings_of_x(guess[None])
    (loss,), (influences,) = screen(samples, _X, couplings)
    summed_weight = loss * samples.n_samples
    yield Screened(
        model=model,
        samples=samples,
        surface=surface,
        guess=guess,
        true=np.array([model[_X, _A], model[_X, _B]]),
        loss=loss,
        influences=np.delete(influences, _X),
        noise=min(_largest_by_chance(samples, couplings[0]) / summed_weight, _LARGEST_INFLUENCE),
    )


def _largest_by_chance(samples: Samples, couplings: np.ndarray) -> float:
    """The size that the weighted sums of X s_j seldom exceed, if X has these couplings.

    It is a Monte Carlo test: in each replica of the samples X is drawn afresh, given the other
    spins. A standard error would not do, since a few samples can carry most of the weight.
    """
    spins = samples.spins.astype(float)
    others = np.delete(spins, _X, axis=1)
    # Flipping every spin changes no sum, so the states with A = -1 join their mirror images.
    states, state_of_row = np.unique(others * spins[:, [_A]], axis=0, return_inverse=True)
    counts = np.bincount(state_of_row, samples.counts).astype(int)
    fields = states @ np.delete(couplings, _X)

    rng = np.random.default_rng(0)  # the same settings give the same band
    n_up = rng.binomial(counts, expit(2 * fields), size=(_N_REPLICAS, len(counts)))
    weighted_x = n_up * np.exp(-fields) - (counts - n_up) * np.exp(fields)
    largest = np.abs(weighted_x @ states).max(axis=1)
    limit = np.quantile(largest, 1 - 1 / FALSE_ALARM_ODDS, method="higher")
    return float(limit) * (1 + _ROUNDING)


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
