"""How often `compare_groups` finds a difference, on simulated groups with and without one."""

import itertools
from dataclasses import dataclass, replace

import numpy as np
from common import print_table
from scipy import special

import isingviz as iv

N_TABLES = 200
PERMUTATIONS = 39
N_SPINS = 8
STATES = np.array(list(itertools.product([-1, 1], repeat=N_SPINS)))
PERSISTENCE = 0.6  # the share of people whose place in the distribution is the same in each wave


@dataclass(frozen=True)
class Design:
    """`shift` is added to the last group's fields, and `extra` to one of its couplings."""

    sizes: tuple[int, ...] = (300, 300)
    field: float = 0.0
    shift: float = 0.0
    is_dense: bool = False
    is_paired: bool = False
    is_weighted: bool = False
    has_age: bool = False
    extra: float = 0.0
    scale: float = 1.0


def couplings(design, rng):
    if design.is_dense:
        upper = np.triu(rng.uniform(0, 0.25, (N_SPINS, N_SPINS)), 1)
    else:
        upper = np.diag(rng.uniform(0.2, 0.45, N_SPINS - 1), 1)
    return upper + upper.T


def drawn(J, fields, uniforms):
    """Exact draws. `fields` has one value for each row, which all its variables share."""
    energies = np.einsum("si,ij,sj->s", STATES, J, STATES) / 2
    chances = special.softmax(energies + fields[:, None] * STATES.sum(axis=1), axis=1)
    return STATES[(chances.cumsum(axis=1)[:, :-1] < uniforms[:, None]).sum(axis=1)]


def simulated(design, seed):
    """In a paired design, a smaller wave has lost people. The last group is the oldest."""
    rng = np.random.default_rng(seed)
    J = couplings(design, rng)
    changed = design.scale * J
    changed[[3, 4], [4, 3]] += design.extra
    group = np.repeat(np.arange(len(design.sizes)), design.sizes)
    is_last = group == group.max()
    person = np.concatenate([np.arange(size) for size in design.sizes])
    uniforms = rng.random(len(group))
    if design.is_paired:
        uniforms = np.where(rng.random(len(group)) < PERSISTENCE, uniforms[person], uniforms)
    age = rng.normal(is_last, 1)
    fields = design.field + design.shift * is_last - 0.2 * age * design.has_age
    spins = np.where(is_last[:, None], drawn(changed, fields, uniforms), drawn(J, fields, uniforms))
    return iv.Samples(
        spins,
        group=group,
        independent=True,
        cluster=person if design.is_paired else None,
        weights=rng.lognormal(0, 0.4 + 0.4 * is_last) if design.is_weighted else None,
        covariates={"age": age} if design.has_age else None,
    )


def rates(name, design, n_tables):
    found = []
    for seed in range(n_tables):
        result = iv.studies.compare_groups(simulated(design, seed), None, PERMUTATIONS, seed=seed)
        found.append([result.p_value, result.table.p_value.min(), result.strength_p_value])
    shares = (np.array(found) <= 0.05).mean(axis=0)
    tests = ("any coupling", "some pair", "global strength")
    return {"design": name} | {
        test: f"{share:.1%}" for test, share in zip(tests, shares, strict=True)
    }


UNEQUAL = (600, 150)
PAIRED = Design(is_paired=True)
NULLS = {
    "300 and 300 rows": Design(),
    "600 and 150, other fields": Design(UNEQUAL, shift=-0.3),
    "600 and 150, other fields, dense": Design(UNEQUAL, shift=-0.3, is_dense=True),
    "400, 200 and 100, other fields": Design((400, 200, 100), shift=-0.3),
    "paired, 60": Design((60, 60), is_paired=True),
    "paired, 300, other fields": replace(PAIRED, shift=-0.3),
    "paired, 300, other fields, dense": replace(PAIRED, shift=-0.3, is_dense=True),
    "paired, 400, 300 and 150, other fields": Design((400, 300, 150), shift=-0.3, is_paired=True),
    "weights, 600 and 150, other fields": Design(UNEQUAL, shift=-0.3, is_weighted=True),
    "covariate, 600 and 150": Design(UNEQUAL, has_age=True),
    "rare, 600 and 150, other fields": Design(UNEQUAL, field=-0.3, shift=-0.3),
    "rare, weights, 600 and 150": Design(UNEQUAL, field=-0.5, is_weighted=True),
}
PLANTED = {
    "one coupling 0.4 lower": Design(extra=-0.4),
    "one coupling 0.4 lower, paired": replace(PAIRED, extra=-0.4),
    "all 30% weaker": Design(scale=0.7),
    "all 30% weaker, paired": replace(PAIRED, scale=0.7),
    "all 30% weaker, covariate": Design(scale=0.7, has_age=True),
}


def main():
    print_table("No difference", (rates(*null, N_TABLES) for null in NULLS.items()))
    print_table("Power", (rates(*planted, N_TABLES) for planted in PLANTED.items()))


if __name__ == "__main__":
    main()
