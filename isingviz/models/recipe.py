"""The models that the app and the command offer, described by a handful of options."""

import param

from isingviz.base.options import Options
from isingviz.core.model import Model
from isingviz.models.catalogue import RECIPE_MENU


class Recipe(Options):
    """Couplings are 0.4 on lattices and random graphs, and drawn at random on trees and chains.

    In the families with weak edges, those are 0.4 at any beta, and the others have the size beta.
    """

    family = param.Selector(objects=RECIPE_MENU.choices, doc="The graph of the true model.")
    size = param.Integer(
        50,
        bounds=(4, 1_000_000),
        softbounds=(4, 200),
        label="Spins",
        doc="The number of spins, rounded to one that the family allows.",
    )
    beta = param.Number(
        1.0,
        bounds=(0, 100),
        softbounds=(0, 3),
        step=0.05,
        label="Inverse temperature β",
        doc="Multiplies every coupling and field. "
        "Large is cold: spins agree, and samples tell less.",
    )
    field = param.Number(
        0.0,
        bounds=(0, 100),
        softbounds=(0, 1),
        step=0.05,
        label="Field strength",
        doc="Each spin gets a random field of at most this size.",
    )
    glass = param.Boolean(False, label="Spin glass", doc="Give each coupling a random sign.")
    seed = param.Integer(
        1, bounds=(0, 2**32), doc="The same seed gives the same model and samples."
    )

    def build(self) -> Model:
        return RECIPE_MENU[self.family].build(
            self.size,
            fields=(-self.field, self.field),
            glass=self.glass,
            beta=self.beta,
            seed=self.seed,
        )
