"""What each lesson says."""

from dataclasses import dataclass
from typing import Any

from isingviz.views.lessons import pictures


@dataclass(frozen=True, kw_only=True)
class Lesson:
    """One claim, shown on a part of a page. The texts are HTML.

    Attributes:
        claim: its title.
        page: the slug of the page that it is cut from.
        settings: those that the page starts with.
        controls: the settings that keep their widgets. The first is the main slider.
        cards: the titles of the page's cards that stay.
        grid: the values of the main slider in a saved lesson.
        introduction: what the student needs to know to answer the question.
        question: to be answered before the plots show.
        answers: each choice, with the reply that it gets.
        task: what to try with the controls.
        thumbnail: SVG for the home page.
    """

    claim: str
    page: str
    settings: dict[str, Any]
    controls: list[str]
    cards: list[str]
    grid: list[float]
    introduction: str
    question: str
    answers: dict[str, str]
    task: str
    thumbnail: str


_CORRELATION = Lesson(
    claim="Correlation is not coupling",
    page="reconstruct",
    settings={"family": "garden", "animate": True},
    controls=["beta", "n_samples"],
    cards=["True couplings", "Strongest correlations", "Inferred couplings"],
    grid=[0.25, 0.5, 0.75, 1.0, 1.25, 1.5],
    introduction="Clouds bring rain, a hot day brings out the sprinkler, and both wet the lawn. We "
    "see only which of the five happened on each of many simulated days.",
    question="Join the four most correlated pairs. Are those the four direct links?",
    answers={
        "Yes": "They are not. Clouds and a wet lawn go together through the rain, more than the "
        "sprinkler and the lawn do directly.",
        "No, an indirect pair gets in": "Right. Clouds and a wet lawn go together through the "
        "rain, and push out the sprinkler's real link.",
    },
    task="Weaken the couplings with β until correlation happens to be right. The fit, which asks "
    "what one variable says about another once the rest are known, is right throughout.",
    thumbnail=pictures.GARDEN_THUMBNAIL,
)

_TREE = Lesson(
    claim="On a tree, the answer is a formula",
    page="reconstruct",
    settings={
        "family": "tree",
        "size": 30,
        "method": "closed-form",
        "n_samples": 200,
        "threshold": 0,
    },
    controls=["n_samples", "beta"],
    cards=["Inferred couplings", "Inferred against true"],
    grid=[50, 100, 200, 500, 1000, 5000, 20_000, 100_000],
    introduction="Without loops, a coupling follows from how often its own two spins take each "
    f"pair of values: {pictures.TREE_FORMULA}.",
    question="With a hundred times more samples, how much smaller is the error?",
    answers={
        "Ten times": "Right. Each count has a relative error of one over its square root.",
        "A hundred times": "Only ten times: each count has a relative error of one over its square "
        "root.",
        "It depends on the size of the tree": "Ten times: no other spin enters the formula.",
    },
    task="Go from 200 samples to 20,000, and watch the points close in on the line. Nothing is "
    "optimised here.",
    thumbnail=pictures.TREE_THUMBNAIL,
)

_PAIR_VARIANCE = f"For one pair, the variance of J is {pictures.VARIANCE_FORMULA}"
_TEMPERATURE = Lesson(
    claim="Too hot or too cold, a model hides its couplings",
    page="precision",
    settings={"repeats": 0, "beta": 0.05, "n_samples": 10_000},
    controls=["beta", "n_samples"],
    cards=["Cold models are hard", "There is a best temperature"],
    grid=[0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.9, 1.3, 1.8, 2.4],
    introduction="Suppose that you may choose the temperature at which a system is observed, and "
    "want its couplings J from T samples.",
    question="Which temperature is best?",
    answers={
        "As hot as possible": f"Hot spins hardly feel each other. {_PAIR_VARIANCE}.",
        "As cold as possible": f"Cold spins never disagree. {_PAIR_VARIANCE}.",
        "In between": f"Right. {_PAIR_VARIANCE}, which is least near βJ = 1.2.",
    },
    task="Move β to make the error of g / β as small as you can. Then change the samples: the best "
    "β stays where it is.",
    thumbnail=pictures.VALLEY_THUMBNAIL,
)

_SCREENING = Lesson(
    claim="The right couplings screen a spin",
    page="screening",
    settings={"trial_b": -0.5},
    controls=["trial_a", "trial_b"],
    cards=["The model", "Influence on X", "The loss"],
    grid=[-0.4, -0.2, 0.0, 0.2, 0.4, 0.6, 0.8, 1.0, 1.2, 1.4],
    introduction=f"Weight each sample by {pictures.WEIGHT_FORMULA}, to undo trial couplings "
    "between X and its neighbours. The mean of those weights is the loss. The coupling to B is "
    "right already.",
    question="C touches X only through A. When the coupling to A is cancelled, what happens to the "
    "influence of C?",
    answers={
        "It vanishes too": "Right. Its only way to X is cut, so it needs no coupling of its own.",
        "It stays": "It vanishes: its only way to X is cut, so it needs no coupling of its own.",
    },
    task="Find the coupling to A that flattens every bar. It is also the lowest point of the loss, "
    "which is how RISE finds it.",
    thumbnail=pictures.CONTOURS_THUMBNAIL,
)

_BIAS_IS_NOT_NOISE = (
    "More samples remove noise, and this is bias: the points tighten in the wrong place."
)
_MEAN_FIELD = Lesson(
    claim="Mean field fails in the cold, however many the samples",
    page="reconstruct",
    settings={
        "family": "torus",
        "size": 16,
        "method": "mean-field",
        "beta": 0.4,
        "n_samples": 10_000,
        "threshold": 0.1,
    },
    controls=["beta", "n_samples", "method"],
    cards=["Inferred couplings", "Inferred against true"],
    grid=[0.4, 0.6, 0.8, 1.0, 1.2, 1.4, 1.6],
    introduction="Mean field reads the couplings off the inverse of the correlation matrix. On "
    "this warm lattice, that works.",
    question="Cool the lattice, and mean field goes wrong. Will a million samples put it right?",
    answers={
        "Yes": f"They will not. {_BIAS_IS_NOT_NOISE}",
        "No": f"Right. {_BIAS_IS_NOT_NOISE}",
    },
    task="Raise β to 1.2, then the samples. Change the method to Auto, and find how few samples "
    'are enough for it. The <a href="./sample_size">Sample size</a> page does that search for you.',
    thumbnail=pictures.BIAS_THUMBNAIL,
)

_ONE_FIT_IS_ENOUGH = (
    "The fit measures every bias at once; later rounds only average the noise down."
)
_ANNEALER = Lesson(
    claim="Learning finds a quantum annealer's biases",
    page="annealer",
    settings={"size": 4, "round": 1},
    controls=["round", "reveal"],
    cards=["Before", "After", "Down to the shot noise"],
    grid=[1, 2, 3, 4],
    introduction=f"An annealer samples {pictures.SAMPLED_MODEL_FORMULA}, not its input. Program "
    "nothing into this simulated chip, learn the model that it really samples, and program the "
    "opposite.",
    question="How many corrections does it take to remove most of the bias?",
    answers={
        "One": f"Right. {_ONE_FIT_IS_ENOUGH}",
        "Hundreds": f"One does. {_ONE_FIT_IS_ENOUGH}",
    },
    task="Round 1 is the chip as it came. Step to round 2, then reveal the planted truth.",
    thumbnail=pictures.CHIP_THUMBNAIL,
)

LESSONS = {
    "correlation": _CORRELATION,
    "tree": _TREE,
    "temperature": _TEMPERATURE,
    "screening": _SCREENING,
    "mean-field": _MEAN_FIELD,
    "annealer": _ANNEALER,
}
