"""What each lesson says. Formulas are MathML, which browsers draw by themselves."""

from typing import Any, NamedTuple


class Lesson(NamedTuple):
    """`page` is shown with `settings`, cut down to `controls` and `cards`. The first control is the main slider.

    `answers` maps each choice to the reply that it gets. `grid` has the main slider's values in a saved lesson.
    """

    claim: str
    page: str
    settings: dict[str, Any]
    controls: list[str]
    cards: list[str]
    grid: list[float]
    setting: str
    question: str
    answers: dict[str, str]
    task: str
    thumbnail: str


def _math(body: str) -> str:
    return f'<math displaystyle="true">{body}</math>'


def _count(signs: str) -> str:
    return f"<msub><mi>n</mi><mtext>{signs}</mtext></msub>"


_TREE = _math(
    "<mi>J</mi><mo>=</mo><mfrac><mn>1</mn><mn>4</mn></mfrac><mo>ln</mo>"
    f"<mfrac><mrow>{_count('++')}{_count('&minus;&minus;')}</mrow>"
    f"<mrow>{_count('+&minus;')}{_count('&minus;+')}</mrow></mfrac>"
)
_VARIANCE = _math(
    "<mfrac><mrow><msup><mi>cosh</mi><mn>2</mn></msup><mi>β</mi><mi>J</mi></mrow>"
    "<mrow><msup><mi>β</mi><mn>2</mn></msup><mi>T</mi></mrow></mfrac>"
)
_LOSS = _math(
    "<mi>exp</mi><mo>(</mo><mo>&minus;</mo><msub><mi>J</mi><mi>A</mi></msub><mi>X</mi><mi>A</mi><mo>&minus;</mo>"
    "<msub><mi>J</mi><mi>B</mi></msub><mi>X</mi><mi>B</mi><mo>)</mo>"
)
_EFFECTIVE = _math(
    "<mi>β</mi><mo>(</mo><mtext>input</mtext><mo>+</mo><mtext>bias</mtext><mo>)</mo>"
)


def _dots(*points: tuple[int, int], kind: str = "dot") -> str:
    return "".join(f'<circle class="{kind}" cx="{x}" cy="{y}" r="4"/>' for x, y in points)


LESSONS = {
    "correlation": Lesson(
        "Correlation is not coupling",
        "reconstruct",
        {"family": "garden", "animate": True},
        ["beta", "n_samples"],
        ["True couplings", "Strongest correlations", "Inferred couplings"],
        [0.25, 0.5, 0.75, 1.0, 1.25, 1.5],
        "Clouds bring rain, a hot day brings out the sprinkler, and both wet the lawn. We see only which of the five "
        "happened on each of many simulated days.",
        "Join the four most correlated pairs. Are those the four direct links?",
        {
            "Yes": "They are not. Clouds and a wet lawn go together through the rain, more than the sprinkler and the "
            "lawn do directly.",
            "No, an indirect pair gets in": "Right. Clouds and a wet lawn go together through the rain, and push out "
            "the sprinkler's real link.",
        },
        "Weaken the couplings with β until correlation happens to be right. The fit, which asks what one variable says "
        "about another once the rest are known, is right throughout.",
        '<path d="M50 12V40L80 62L110 40V12"/><path class="false" d="M50 12L80 62"/>'
        + _dots((50, 12), (50, 40), (80, 62), (110, 40), (110, 12)),
    ),
    "tree": Lesson(
        "On a tree, the answer is a formula",
        "reconstruct",
        {"family": "tree", "size": 30, "method": "closed-form", "n_samples": 200, "threshold": 0},
        ["n_samples", "beta"],
        ["Inferred couplings", "Inferred against true"],
        [50, 100, 200, 500, 1000, 5000, 20_000, 100_000],
        f"Without loops, a coupling follows from how often its own two spins take each pair of values: {_TREE}.",
        "With a hundred times more samples, how much smaller is the error?",
        {
            "Ten times": "Right. Each count has a relative error of one over its square root.",
            "A hundred times": "Only ten times: each count has a relative error of one over its square root.",
            "It depends on the size of the tree": "Ten times: no other spin enters the formula.",
        },
        "Go from 200 samples to 20,000, and watch the points close in on the line. Nothing is optimised here.",
        '<path d="M80 10L55 36L38 62M55 36L68 62M80 10L106 36L122 62"/>'
        + _dots((80, 10), (55, 36), (38, 62), (68, 62), (106, 36), (122, 62)),
    ),
    "temperature": Lesson(
        "Too hot or too cold, a model hides its couplings",
        "precision",
        {"repeats": 0, "beta": 0.05, "n_samples": 10_000},
        ["beta", "n_samples"],
        ["Cold models are hard", "There is a best temperature"],
        [0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.9, 1.3, 1.8, 2.4],
        "Suppose that you may choose the temperature at which a system is observed, and want its couplings J from T "
        "samples.",
        "Which temperature is best?",
        {
            "As hot as possible": f"Hot spins hardly feel each other. For one pair, the variance of J is {_VARIANCE}.",
            "As cold as possible": f"Cold spins never disagree. For one pair, the variance of J is {_VARIANCE}.",
            "In between": f"Right. For one pair, the variance of J is {_VARIANCE}, which is least near βJ = 1.2.",
        },
        "Move β to make the error of g / β as small as you can. Then change the samples: the best β stays where it is.",
        '<path d="M25 10Q70 75 95 58Q120 45 135 8"/>' + _dots((84, 61), kind="best"),
    ),
    "screening": Lesson(
        "The right couplings screen a spin",
        "screening",
        {"trial_b": -0.5},
        ["trial_a", "trial_b"],
        ["The model", "Influence on X", "The loss"],
        [-0.4, -0.2, 0.0, 0.2, 0.4, 0.6, 0.8, 1.0, 1.2, 1.4],
        f"Weight each sample by {_LOSS}, to undo trial couplings between X and its neighbours. The mean of those "
        "weights is the loss. The coupling to B is right already.",
        "C touches X only through A. When the coupling to A is cancelled, what happens to the influence of C?",
        {
            "It vanishes too": "Right. Its only way to X is cut, so it needs no coupling of its own.",
            "It stays": "It vanishes: its only way to X is cut, so it needs no coupling of its own.",
        },
        "Find the coupling to A that flattens every bar. It is also the lowest point of the loss, which is how RISE "
        "finds it.",
        "".join(f'<ellipse cx="85" cy="36" rx="{18 * k}" ry="{10 * k}"/>' for k in (1, 2, 3))
        + _dots((85, 36), kind="best"),
    ),
    "mean-field": Lesson(
        "Mean field fails in the cold, however many the samples",
        "reconstruct",
        {
            "family": "torus",
            "size": 16,
            "method": "mean-field",
            "beta": 0.4,
            "n_samples": 10_000,
            "threshold": 0.1,
        },
        ["beta", "n_samples", "method"],
        ["Inferred couplings", "Inferred against true"],
        [0.4, 0.6, 0.8, 1.0, 1.2, 1.4, 1.6],
        "Mean field reads the couplings off the inverse of the correlation matrix. On this warm lattice, that works.",
        "Cool the lattice, and mean field goes wrong. Will a million samples put it right?",
        {
            "Yes": "They will not. More samples remove noise, and this is bias: the points tighten in the wrong place.",
            "No": "Right. More samples remove noise, and this is bias: the points tighten in the wrong place.",
        },
        "Raise β to 1.2, then the samples. Change the method to Auto, and find how few samples are enough for it. The "
        '<a href="./sample_size">Sample size</a> page does that search for you.',
        '<path class="guide" d="M35 64L130 30"/><path d="M35 64Q90 46 112 8"/>'
        + _dots((62, 53), (88, 36), (104, 19)),
    ),
    "annealer": Lesson(
        "Learning finds a quantum annealer's biases",
        "annealer",
        {"size": 4, "round": 1},
        ["round", "reveal"],
        ["Before", "After", "Down to the shot noise"],
        [1, 2, 3, 4],
        f"An annealer samples {_EFFECTIVE}, not its input. Program nothing into this simulated chip, learn the model "
        "that it really samples, and program the opposite.",
        "How many corrections does it take to remove most of the bias?",
        {
            "One": "Right. The fit measures every bias at once; later rounds only average the noise down.",
            "Hundreds": "One does. The fit measures every bias at once; later rounds only average the noise down.",
        },
        "Round 1 is the chip as it came. Step to round 2, then reveal the planted truth.",
        "".join(
            f'<path class="guide" d="M{x - 14} 36H{x + 14}M{x} 18V54"/>'
            + _dots((x, 18), (x + 14, 36), kind=kind)
            + _dots((x, 54), (x - 14, 36))
            for x, kind in ((38, "warm"), (80, "cool"), (122, "warm"))
        ),
    ),
}
