"""The Swendsen-Wang move, for pairwise models with fields."""

import numpy as np

from isingviz.kernels.chains.fields import Neighbours
from isingviz.kernels.chains.streams import random_uniforms
from isingviz.kernels.compiling import inlined, kernel
from isingviz.kernels.lanes import LANES, exp, lanes_like, load, store


@kernel
def swendsen_wang(neighbours: Neighbours, spins: np.ndarray, streams: np.ndarray) -> None:
    """Bond satisfied pairs with probability 1 - exp(-2|J|), then redraw each cluster's sign.

    A cluster flips with probability 1 / (1 + exp(2 * its sum of field * spin)).

    Args:
        neighbours: the model, at beta = 1.
        spins: [spin, chain], with whole lanes of chains; updated in place.
        streams: the states of the random generators.
    """
    n_spins, n_chains = spins.shape
    bonds = np.zeros(len(neighbours.values), np.uint16)  # by entry, a bit for each lane
    uniforms = np.empty(n_spins * LANES, np.float32)  # for the flip, if the spin becomes a root
    roots = np.empty(n_spins, np.uint32)
    field_sums = np.empty(n_spins, np.float32)  # by root
    signs = np.empty(n_spins, np.int8)  # by root, -1 if its cluster flips
    for chain in range(0, n_chains, LANES):
        for spin in range(n_spins):
            store(uniforms, spin * LANES, random_uniforms(streams, chain, uniforms))
            own = lanes_like(uniforms, load(spins, spin * n_chains + chain))
            for entry in range(neighbours.start[spin], neighbours.start[spin + 1]):
                other = neighbours.others[entry, 0]
                if other < spin:  # each pair once
                    product = own * load(spins, other * n_chains + chain)
                    no_bond = exp(product * neighbours.values[entry] * -2)  # over 1 if unsatisfied
                    bonds[entry] = no_bond < random_uniforms(streams, chain, uniforms)

        for lane in range(LANES):
            _join_bonded(neighbours, bonds, lane, roots)
            # A parent always has the lower index, so one ascending pass reaches every root.
            for spin in range(n_spins):
                roots[spin] = roots[roots[spin]]
                field_sums[spin] = 0
                field_sums[roots[spin]] += neighbours.fields[spin] * spins[spin, chain + lane]
            for spin in range(n_spins):
                if roots[spin] == spin:
                    odds = np.exp(2 * field_sums[spin]) if field_sums[spin] else 1.0
                    signs[spin] = -1 if uniforms[spin * LANES + lane] * (1 + odds) < 1 else 1
                spins[spin, chain + lane] *= signs[roots[spin]]


@inlined
def _join_bonded(neighbours: Neighbours, bonds: np.ndarray, lane: int, parents: np.ndarray) -> None:
    """Union-find with path halving: make a tree of each cluster, rooted at its lowest spin."""
    for spin in range(len(parents)):
        parents[spin] = spin
        root = np.uint32(spin)
        for entry in range(neighbours.start[spin], neighbours.start[spin + 1]):
            if (bonds[entry] >> lane) & 1:
                other = np.uint32(neighbours.others[entry, 0])
                while parents[other] != other:
                    parents[other] = parents[parents[other]]
                    other = parents[other]
                lower = min(root, other)
                parents[max(root, other)] = lower
                root = lower
