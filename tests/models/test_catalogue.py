import numpy as np
import pytest

import isingviz as iv
from isingviz.models import catalogue

# For size 15 and seed 2 in version 0.1.0: the spins, the terms, and the sum of k times term k.
RELEASED = {
    "RECIPE_MENU": {
        "tree": (15, 29, 160.355564),
        "chain": (15, 30, 150.239412),
        "triples": (15, 60, 388.684583),
        "lattice": (15, 37, 236.407546),
        "torus": (15, 45, 377.336743),
        "regular": (16, 40, 282.678834),
        "erdos-renyi": (15, 41, 305.233314),
        "garden": (5, 9, 23.651663),
        "ferro-lattice": (15, 45, 905.936743),
        "hardest": (15, 45, 878.736743),
        "glass-lattice": (15, 45, 62.136743),
        "ferro-regular": (16, 40, 679.278834),
        "glass-regular": (16, 40, -96.721166),
    },
    "PRECISION_MENU": {
        "tree": (15, 29, 192.117192),
        "chain": (16, 96, 1812.037877),
        "pairs": (15, 30, 254.838666),
        "lattice": (9, 21, 93.837088),
    },
    "LOCALITY_MENU": {
        "tree": (15, 29, 286.761628),
        "triples": (15, 55, 266.644246),
        "ring": (15, 60, 333.166944),
        "lattice": (16, 40, 312.324431),
    },
}
FAMILIES = [family for menu in RELEASED for family in getattr(catalogue, menu)]


@pytest.mark.parametrize("menu", RELEASED)
def test_a_released_key_gives_the_released_model(menu):
    options = {"fields": (-0.3, 0.3)} if menu == "RECIPE_MENU" else {}
    for key, expected in RELEASED[menu].items():
        model = getattr(catalogue, menu)[key].build(15, seed=2, **options)
        n_terms = len(model.values)
        checksum = np.arange(1, n_terms + 1) @ model.values
        assert (model.n_spins, n_terms, checksum) == pytest.approx(expected, abs=1e-6), key


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.key)
def test_every_family_takes_every_option_and_so_fits_any_menu(family):
    model = family.build(16, fields=0.25, glass=True, beta=2.0, seed=1)
    assert (model.h == 0.5).all()
    assert (model.network().strength < 0).any()


def test_the_pairwise_menu_holds_every_pairwise_family_of_the_recipe():
    pairwise = [family for family in catalogue.RECIPE_MENU if family.build(16, seed=1).order == 2]
    assert list(catalogue.PAIRWISE_MENU) == pairwise


def test_a_menu_refuses_a_key_twice_and_explains_an_unknown_one():
    with pytest.raises(ValueError, match="distinct keys"):
        catalogue.Menu(catalogue.CHAIN, catalogue.UNIFORM_CHAIN)
    with pytest.raises(iv.InputError, match="tree, chain, pairs and lattice"):
        catalogue.PRECISION_MENU["torus"]
