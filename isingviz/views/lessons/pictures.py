"""The lessons' formulas, in MathML, and their thumbnails, in SVG. Browsers draw both unaided.

A thumbnail is 160 wide and 72 high, and the home page styles its classes. It shows what its lesson
asks about, and never the answer.
"""


def _math(body: str) -> str:
    return f'<math displaystyle="true">{body}</math>'


def _count(signs: str) -> str:
    return f"<msub><mi>n</mi><mtext>{signs}</mtext></msub>"


def _dots(*points: tuple[int, int], kind: str = "dot") -> str:
    return "".join(f'<circle class="{kind}" cx="{x}" cy="{y}" r="4"/>' for x, y in points)


def _unit_cell(x: int, kind: str) -> str:
    """Four qubits on a cross, two of them biased."""
    cross = f'<path class="guide" d="M{x - 14} 36H{x + 14}M{x} 18V54"/>'
    return cross + _dots((x, 18), (x + 14, 36), kind=kind) + _dots((x, 54), (x - 14, 36))


TREE_FORMULA = _math(
    "<mi>J</mi><mo>=</mo><mfrac><mn>1</mn><mn>4</mn></mfrac><mo>ln</mo>"
    f"<mfrac><mrow>{_count('++')}{_count('&minus;&minus;')}</mrow>"
    f"<mrow>{_count('+&minus;')}{_count('&minus;+')}</mrow></mfrac>"
)
VARIANCE_FORMULA = _math(
    "<mfrac><mrow><msup><mi>cosh</mi><mn>2</mn></msup><mi>β</mi><mi>J</mi></mrow>"
    "<mrow><msup><mi>β</mi><mn>2</mn></msup><mi>T</mi></mrow></mfrac>"
)
WEIGHT_FORMULA = _math(
    "<mi>exp</mi><mo>(</mo>"
    "<mo>&minus;</mo><msub><mi>J</mi><mi>A</mi></msub><mi>X</mi><mi>A</mi>"
    "<mo>&minus;</mo><msub><mi>J</mi><mi>B</mi></msub><mi>X</mi><mi>B</mi>"
    "<mo>)</mo>"
)
SAMPLED_MODEL_FORMULA = _math(
    "<mi>β</mi><mo>(</mo><mtext>input</mtext><mo>+</mo><mtext>bias</mtext><mo>)</mo>"
)

GARDEN_THUMBNAIL = '<path d="M50 12V40L80 62L110 40V12"/>' + _dots(
    (50, 12), (50, 40), (80, 62), (110, 40), (110, 12)
)
TREE_THUMBNAIL = '<path d="M80 10L55 36L38 62M55 36L68 62M80 10L106 36L122 62"/>' + _dots(
    (80, 10), (55, 36), (38, 62), (68, 62), (106, 36), (122, 62)
)
THERMOMETER_THUMBNAIL = (
    '<path d="M34 40H126"/><path class="guide" d="M49 26V34M65 26V34M80 22V34M95 26V34M111 26V34"/>'
    + _dots((34, 40), kind="warm")
    + _dots((126, 40), kind="cool")
)
_CONTOURS = "".join(f'<ellipse cx="85" cy="36" rx="{18 * k}" ry="{10 * k}"/>' for k in (1, 2, 3))
CONTOURS_THUMBNAIL = _CONTOURS + _dots((85, 36), kind="best")
LATTICE_THUMBNAIL = (
    '<path d="M54 12H106M54 36H106M54 60H106M54 12V60M80 12V60M106 12V60"/>'
    + _dots(*((x, y) for x in (54, 80, 106) for y in (12, 36, 60)))
)
CHIP_THUMBNAIL = _unit_cell(38, "warm") + _unit_cell(80, "cool") + _unit_cell(122, "warm")
