"""What each lesson says."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from isingviz.plots import style
from isingviz.views.framework import markup
from isingviz.views.lessons import findings, pictures


@dataclass(frozen=True, kw_only=True)
class Lesson:
    """One claim, shown on a part of a page. The texts are HTML.

    A text that never changes must hold wherever the controls go, or say where it holds. Whatever
    depends on them belongs in the `finding`.

    Attributes:
        title: its subject, which must not give the answer away.
        claim: what it teaches, which shows once the question is answered.
        page: the slug of the page that it is cut from.
        settings: those that the page starts with. The texts assume any that has no control.
        controls: the settings that keep their widgets. The first is the main slider.
        cards: the titles of the page's cards that stay, with their captions in the lesson.
        grid: the values of the main slider in a saved lesson.
        introduction: what the student needs to know to answer the question.
        question: to be answered before the plots show.
        answers: each choice, with the reply that it gets.
        task: what to try with the main slider, which is all that a saved lesson has.
        further: what to try with the other controls.
        finding: a function of `findings`, which gives the number that settles the question.
        thumbnail: SVG for the home page.
    """

    title: str
    claim: str
    page: str
    settings: dict[str, Any]
    controls: list[str]
    cards: dict[str, str]
    grid: list[float]
    introduction: str
    question: str
    answers: dict[str, str]
    task: str
    further: str
    finding: Callable[[Any, findings.Shown], findings.Finding]
    thumbnail: str

    def assumed(self) -> dict[str, Any]:
        return {name: value for name, value in self.settings.items() if name not in self.controls}


_FALSE = markup.key(style.FALSE, "false")
_FALSE_AND_MISSED = f"{_FALSE} {markup.key(style.MISSED, 'missed', 'dashed')}"
_SIGNS = markup.legend({"positive": style.POSITIVE, "negative": style.NEGATIVE})
_AGAINST_TRUTH = "Each point is a pair of spins. A perfect estimate lies on the line."

_THROUGH_THE_RAIN = (
    "At β = 1, clouds and a wet lawn go together through the rain, more than the sprinkler and the "
    "lawn do directly."
)
_CORRELATION = Lesson(
    title="Which things are directly linked?",
    claim="Correlation is not coupling",
    page="reconstruct",
    settings={"family": "garden"},
    controls=["beta", "n_samples"],
    cards={
        "Strongest correlations": f"The pairs that go together most. {_FALSE}",
        "Inferred couplings": "The fit asks what one spin says of another, once the rest are "
        f"known. {_FALSE_AND_MISSED}",
        "True couplings": "The links that the days are simulated with. Wider is stronger.",
    },
    grid=[0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1.0, 1.5, 2.0],
    introduction="Clouds bring rain, a hot day brings out the sprinkler, and rain and sprinkler "
    "wet the lawn. Each of the five is a spin, a yes or no, and each direct link is a coupling. We "
    "see only samples: what happened on each of many simulated days. β multiplies every coupling.",
    question="At β = 1, join the four most correlated pairs. Are those the four direct links?",
    answers={
        "Yes": f"They are not. {_THROUGH_THE_RAIN}",
        "No, an indirect pair gets in": f"Right. {_THROUGH_THE_RAIN}",
    },
    task="Lower β until correlation happens to be right. Go on, until the links are too weak even "
    "for the fit.",
    further="More samples bring them back, as long as β is above 0.",
    finding=findings.of_correlation,
    thumbnail=pictures.GARDEN_THUMBNAIL,
)

_ROOT_LAW = "once no count is small, each has a relative error of about one over its square root."
_TREE = Lesson(
    title="What do more samples buy?",
    claim="On a tree, the answer is a formula",
    page="reconstruct",
    settings={"family": "tree", "size": 30, "method": "closed-form", "n_samples": 200},
    controls=["n_samples", "beta"],
    cards={
        "Inferred against true": _AGAINST_TRUTH,
        "Inferred couplings": "The tree is given, and only the strength of each edge is inferred. "
        f"{_SIGNS} {markup.key(style.MISSED, 'exactly 0', 'dashed')}",
    },
    grid=[50, 100, 200, 500, 1000, 5000, 20_000, 100_000],
    introduction="On a known tree of spins, each + or &minus;, the coupling J of an edge follows "
    f"from the counts n of the simulated samples in which its two ends take each pair of values: "
    f"{pictures.TREE_FORMULA}.",
    question="With a hundred times more samples, how much smaller is the error of J?",
    answers={
        "About ten times": f"Right: {_ROOT_LAW}",
        "About a hundred times": f"Only about ten times: {_ROOT_LAW}",
        "It depends on the size of the tree": "About ten times: no other spin enters the formula.",
    },
    task="Go from 200 samples to 20,000, and compare the errors. Watch the error times √samples.",
    further="Then raise β, which multiplies every coupling, until 200 samples are too few.",
    finding=findings.of_tree,
    thumbnail=pictures.TREE_THUMBNAIL,
)

_PAIR_VARIANCE = (
    f"For a lone pair, the variance of the estimate is {pictures.VARIANCE_FORMULA}, which is least "
    "near βJ = 1.2. Neighbours and fields freeze this tree sooner."
)
_KINDS = markup.legend({"couplings": style.NEGATIVE, "fields, on single spins": style.POSITIVE})
_TEMPERATURE = Lesson(
    title="Which temperature tells the most?",
    claim="Too hot or too cold, a model hides its couplings",
    page="precision",
    settings={"family": "tree", "repeats": 0, "beta": 0.05, "n_samples": 10_000},
    controls=["beta", "n_samples"],
    cards={
        "There is a best temperature": "The bound on the variance of g / β, which is J. The dotted "
        f"line is your β, and the star the best. {_KINDS}",
        "Cold models are hard": "The same for g. Where a plot is shaded, most data sets miss some "
        "state of a pair.",
    },
    grid=[0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.9, 1.3, 1.8, 2.4],
    introduction="You want the couplings J of a simulated tree of spins from T samples, and may "
    "choose the inverse temperature β: small is hot, and large is cold. The samples depend on "
    "g = βJ. Theory gives a bound on the error, which no unbiased method can beat.",
    question="Which temperature is best?",
    answers={
        "As hot as possible": f"No: hot spins hardly feel each other. {_PAIR_VARIANCE}",
        "As cold as possible": f"No: cold spins hardly ever disagree. {_PAIR_VARIANCE}",
        "In between": f"Right. {_PAIR_VARIANCE}",
    },
    task="Move β from hot to cold, and watch the bound on the error of J.",
    further="Then change the samples: the bound moves, and the best β stays where it is.",
    finding=findings.of_temperature,
    thumbnail=pictures.THERMOMETER_THUMBNAIL,
)

_WAY_IS_CUT = "its only way to X is cut, so it needs no coupling of its own."
_SCREENING = Lesson(
    title="Can a spin be cut off from the rest?",
    claim="The right couplings screen a spin",
    page="screening",
    settings={"trial_b": -0.5, "true_b": -0.5},
    controls=["trial_a", "trial_b"],
    cards={
        "Influence on X": "The grey band is what chance could leave, if the trial were right.",
        "The loss": "Greener is lower. The dot is the trial, and the star the truth.",
        "The model": "Each line is a coupling. C and D can reach X only through A and B.",
    },
    grid=[-0.4, -0.2, 0.0, 0.2, 0.4, 0.6, 0.8, 1.0, 1.2, 1.4],
    introduction="Five spins, each +1 or &minus;1, form a chain: C, A, X, B, D. To undo trial "
    "couplings J of X to A and B, weight each simulated sample by "
    f"{pictures.WEIGHT_FORMULA}. The mean weight is the loss, and a spin's influence is the "
    "weighted mean of X times that spin. The trial coupling to B starts at its true value.",
    question="C touches X only through A. When the coupling to A is undone, what happens to the "
    "influence of C?",
    answers={
        "It vanishes too": f"Right, but for noise: {_WAY_IS_CUT}",
        "It stays": f"It vanishes, but for noise: {_WAY_IS_CUT}",
    },
    task="Find a coupling to A that brings every bar into the grey band. The loss is lowest about "
    "there, which is how the screening method, RISE, finds it.",
    further="Then spoil the coupling to B, and see whose bars return.",
    finding=findings.of_screening,
    thumbnail=pictures.CONTOURS_THUMBNAIL,
)

_BIAS_IS_NOT_NOISE = (
    "More samples remove noise, and this is bias: the points tighten in the wrong place."
)
_MEAN_FIELD = Lesson(
    title="How far does mean field go?",
    claim="Mean field fails in the cold, however many the samples",
    page="reconstruct",
    settings={
        "family": "torus",
        "size": 16,
        "method": "mean-field",
        "beta": 1.2,
        "n_samples": 1000,
    },
    controls=["n_samples", "beta", "method"],
    cards={
        "Inferred against true": _AGAINST_TRUTH,
        "Inferred couplings": f"The edges that the method keeps. {_FALSE_AND_MISSED}",
    },
    grid=[200, 1000, 5000, 20_000, 100_000, 1_000_000],
    introduction="Mean field reads the couplings off the inverse of the spins' correlation matrix. "
    "This simulated lattice has 32 equal couplings. The inverse temperature β multiplies them all, "
    "and a large β is cold.",
    question="At β = 1.2, mean field is far off with 1,000 samples. Will a million put it right?",
    answers={
        "Yes": f"They will not. {_BIAS_IS_NOT_NOISE}",
        "No": f"Right. {_BIAS_IS_NOT_NOISE}",
    },
    task="Raise the samples to a million. Which shrinks: the scatter, or the mean error?",
    further="Then try β = 0.4, or the method Auto. "
    'The <a href="./sample_size">Sample size</a> page finds how many samples a method needs.',
    finding=findings.of_mean_field,
    thumbnail=pictures.LATTICE_THUMBNAIL,
)

_ONE_FIT_IS_ENOUGH = (
    "The fit measures every bias at once, and leaves later rounds little but noise to remove."
)
_ANNEALER = Lesson(
    title="How hard is it to correct an annealer?",
    claim="Learning finds a quantum annealer's biases",
    page="annealer",
    settings={"target": "zero", "size": 4, "round": 1},
    controls=["round", "reveal"],
    cards={
        # First, so that a phone shows the map that the slider moves.
        "After": "What is left in the round shown. Dots are qubits, lines their couplers, and "
        "crosses dead qubits.",
        "Before": "The bias of each in round 1, on the same scale.",
        "Down to the shot noise": "The residual is β times the typical bias that is left. Shot "
        "noise is the error from a finite number of reads. "
        + markup.legend({"seen": style.FOUND, "shot noise": style.INK}),
    },
    grid=[1, 2, 3, 4],
    introduction="A quantum annealer is a chip of spins, called qubits, with programmable "
    f"couplings. It samples {pictures.SAMPLED_MODEL_FORMULA}, where β is its inverse temperature "
    "and the bias its own flaw. Program nothing into this simulated chip, learn the model that it "
    "really samples, and program the opposite.",
    question="How many corrections does it take to remove most of the bias?",
    answers={
        "One": f"Right. {_ONE_FIT_IS_ENOUGH}",
        "Hundreds": f"One does. {_ONE_FIT_IS_ENOUGH}",
    },
    task="Round 1 is the chip as it came. Step to round 2, and see how much is left.",
    further="Then reveal the planted truth, which adds the curve of the "
    f"{markup.key(style.FALSE, 'true residual.')}",
    finding=findings.of_annealer,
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
