"""The models that the app and the command offer, described by a handful of options."""

from math import isqrt

import param

from isingviz.base.options import Options
from isingviz.core.model import Model
from isingviz.models.chains import chain
from isingviz.models.garden import garden
from isingviz.models.graphs import erdos_renyi, lattice, random_regular, tree

FAMILIES = {
    "Random tree": "tree",
    "Periodic chain": "chain",
    "Chain with three-spin terms": "triples",
    "Open lattice": "lattice",
    "Periodic lattice": "torus",
    "3-regular graph": "regular",
    "Erdős-Rényi graph": "erdos-renyi",
    "A garden: clouds, rain and a wet lawn": "garden",
    "Ferromagnetic lattice, one weak edge": "ferro-lattice",
    "The same, frustrated: the hardest case": "hardest",
    "Glass lattice, two weak edges": "glass-lattice",
    "Ferromagnetic 3-regular, one weak edge": "ferro-regular",
    "Glass 3-regular, two weak edges": "glass-regular",
}
WEAK = 0.4
_WEAK_EDGES = {"ferro": [WEAK], "hardest": [-WEAK], "glass": [WEAK, -WEAK]}


class Recipe(Options):
    """Couplings are 0.4 on lattices and random graphs, and drawn at random on trees and chains.

    In the families with weak edges, those are 0.4 at any beta, and the others have the size beta.
    """

    family = param.Selector(objects=FAMILIES, doc="The graph of the true model.")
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
        doc="Multiplies every coupling and field. Large is cold: spins agree, and samples tell less.",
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
        shared = {
            "fields": (-self.field, self.field),
            "glass": self.glass,
            "beta": self.beta,
            "seed": self.seed,
        }
        if weak := _WEAK_EDGES.get(kind := self.family.partition("-")[0]):
            shared |= {"coupling": 1.0, "weak_edges": weak, "glass": self.glass or kind == "glass"}
        if self.family == "garden":
            return garden(**shared)
        if self.family == "tree":
            return tree(self.size, **shared)
        if self.family == "chain":
            return chain(self.size, couplings=(0.3, 0.8), **shared)
        if self.family == "triples":
            return chain(max(self.size, 5), 3, couplings=(0.2, 0.35), **shared)
        if self.family.endswith("regular"):
            return random_regular(self.size + self.size % 2, 3, **shared)
        if self.family == "erdos-renyi":
            return erdos_renyi(self.size, 3, **shared)
        rows = isqrt(self.size)
        return lattice(rows, round(self.size / rows), periodic=self.family != "lattice", **shared)
