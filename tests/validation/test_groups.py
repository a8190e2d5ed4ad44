"""Groups are matched by name, and paired or adjusted comparisons hold their error rate."""

import numpy as np
import pandas as pd
import pytest
from oracle import all_states
from scipy import special

import isingviz as iv
from isingviz.studies import compare_groups

CHAIN = iv.Model({(0, 1): 0.5, (1, 2): 0.4, (2, 3): 0.4, (3, 4): 0.3}, names="abcde")
CHANGED = iv.Model({**CHAIN.terms, (1, 2): -0.2}, names="abcde")
WEAKER = CHAIN.with_values(0.5 * CHAIN.values)
DENSE = iv.Model.from_arrays(0.12 * (1 - np.eye(8)))


def drawn(model, uniforms, fields=0.0):
    """Exact draws. The same uniform gives a similar row, as the same person would."""
    states = all_states(model.n_spins)
    energies = np.einsum("si,ij,sj->s", states, model.J, states) / 2
    shifts = np.broadcast_to(fields, uniforms.shape)[:, None] * states.sum(axis=1)
    below = special.softmax(energies + shifts, axis=1).cumsum(axis=1)[:, :-1]
    return pd.DataFrame(states[(below < uniforms[:, None]).sum(axis=1)], columns=model.names)


def table_of(model, n_rows, seed, fields=0.0):
    return drawn(model, np.random.default_rng(seed).random(n_rows), fields)


def waves(models, sizes, seed, shift=0.0):
    """A long table, in which later waves have lost people, and have other fields."""
    rng = np.random.default_rng(seed)
    people = rng.random(sizes[0])
    tables = []
    for wave, (model, size) in enumerate(zip(models, sizes, strict=True)):
        uniforms = np.where(rng.random(size) < 0.85, people[:size], rng.random(size))
        table = drawn(model, uniforms, wave * shift)
        tables.append(table.assign(wave=wave + 1, person=table.index))
    return pd.concat(tables).sample(frac=1, random_state=seed)


def paired(table):
    return iv.Samples(table[list("abcde")], group=table.wave, cluster=table.person)


def alike(design, seed):
    """Groups of unequal size and the same couplings. Paired and adjusted ones differ in fields."""
    if design == "paired":
        return paired(waves([CHAIN] * 2, (240, 160), seed, shift=-0.3))
    rng = np.random.default_rng(seed)
    group = np.repeat([0, 1], [300, 120])
    age = rng.normal(group, 1)
    if design == "adjusted":
        table = drawn(CHAIN, rng.random(420), -0.3 * age)
        roles = {"covariates": {"age": age}, "weights": rng.lognormal(0, 0.3 + 0.4 * group)}
        return iv.Samples(table, group=group, independent=True, **roles)
    table = drawn(CHAIN, rng.random(420), 0.2)
    return iv.Samples(table, group=group, independent=True)


def p_values_of(design, n_tables):
    results = [compare_groups(alike(design, seed), permutations=39) for seed in range(n_tables)]
    return np.array([(result.p_value, result.strength_p_value) for result in results])


@pytest.mark.parametrize("design", ["paired", "adjusted", "unpaired"])
def test_groups_with_the_same_couplings_seldom_differ(design):
    p_values = p_values_of(design, 20)
    assert (p_values <= 0.05).sum(axis=0).max() <= 3
    assert list(p_values.mean(axis=0)) == pytest.approx([0.5, 0.5], abs=0.17)


def test_only_sparse_groups_with_the_same_means_are_dealt():
    def are_dealt(model, fields):
        groups = [table_of(model, 600, 1), table_of(model, 300, 2, fields)]
        return not compare_groups(groups, permutations=19).flips_signs

    assert are_dealt(CHAIN, 0)
    assert not are_dealt(CHAIN, -0.2)
    assert not are_dealt(DENSE, 0)


def test_a_dense_network_is_not_refitted_as_a_sparse_one():
    """Its edges would absorb more of the other couplings where the variables vary more."""
    result = compare_groups(table_of(DENSE, 3000, 1), table_of(DENSE, 3000, 2, -0.4), 199)
    assert result.flips_signs
    assert min(result.p_value, result.strength_p_value) > 0.05
    assert result.couplings.mean() == pytest.approx(0.12, abs=0.02)


def test_waves_in_a_file_are_paired_which_finds_what_separate_groups_would_miss(tmp_path):
    table = waves([CHAIN, CHAIN.with_values(0.8 * CHAIN.values)], (500, 500), seed=2)
    table.to_csv(tmp_path / "waves.csv", index=False)
    result = compare_groups(iv.read_samples(tmp_path / "waves.csv", group="wave", cluster="person"))
    assert result.is_paired
    assert result.groups == ["wave 1", "wave 2"]
    assert result.strength_p_value < 0.01
    first, second = (rows.sort_values("person")[list("abcde")] for _, rows in table.groupby("wave"))
    assert compare_groups(first, second, paired=True).strength_p_value < 0.01
    assert compare_groups(first, second, 99).strength_p_value > 2 * result.strength_p_value


def test_the_changed_pair_is_found_in_the_third_wave():
    result = compare_groups(paired(waves([CHAIN, CHAIN, CHANGED], (900, 800, 700), seed=1)))
    assert result.differing_pairs == [("b", "c")]
    assert list(result.couplings[0]) == pytest.approx([0.4, 0.4, -0.2], abs=0.1)


def test_global_strength_is_each_groups_sum_of_sizes():
    models = {"north": CHAIN, "south": WEAKER, "west": CHAIN}
    tables = {name: table_of(models[name], 2000, seed) for seed, name in enumerate(models)}
    result = compare_groups(tables, permutations=39)
    assert dict(result.global_strength) == pytest.approx(
        {"north": 1.6, "south": 0.8, "west": 1.6}, abs=0.12
    )
    assert result.strength_p_value <= 0.05
    tests = result.tests
    assert list(tests.test) == ["any coupling", "global strength", *["pair"] * 4]
    assert tests["in south"][1] == pytest.approx(tests["in south"][2:].abs().sum())


def test_covariates_and_weights_take_away_a_difference_that_they_explain():
    rng = np.random.default_rng(1)
    group = np.repeat([0, 1], 1500)
    age = rng.normal(0, 0.1 + group)
    table = drawn(CHAIN, rng.random(3000), 0.5 * age)
    assert compare_groups(iv.Samples(table, group=group), permutations=39).differ
    assert not compare_groups(iv.Samples(table, group=group, covariates={"age": age})).differ

    table = table_of(CHAIN, 3000, 2)
    is_undersampled = (table.a != table.b) & (group == 1)
    is_kept = ~is_undersampled | (rng.random(3000) < 1 / 3)
    survey = iv.Samples(table[is_kept], group=group[is_kept])
    assert compare_groups(survey, permutations=39).differing_pairs == [("a", "b")]
    assert not compare_groups(iv.Samples(survey, weights=1 + 2 * is_undersampled[is_kept])).differ


def test_variables_are_matched_by_name_and_by_their_values():
    first = table_of(CHAIN, 500, 1).replace({-1: "low", 1: "high"})
    second = table_of(CHANGED, 500, 2).replace({-1: "low", 1: "high"})
    expected = compare_groups(first, second, 19).table
    shuffled = iv.Samples(second[list("ecabd")].assign(f=second.a[::-1].to_numpy()))
    result = compare_groups(first, shuffled, 19)
    pd.testing.assert_frame_equal(result.table, expected)
    assert "not every group has them: f." in str(result)
    forms = iv.Samples(pd.concat([first, second.drop(columns="e")]), group=np.repeat([1, 2], 500))
    assert compare_groups(forms, permutations=19).left_out == ("e",)

    variables = list(shuffled.variables)
    variables[1] = variables[1]._replace(levels=variables[1].levels[::-1])
    turned = iv.Samples.trusted(shuffled.spins * np.int8([1, -1, 1, 1, 1, 1]), tuple(variables))
    pd.testing.assert_frame_equal(compare_groups(first, turned, 19).table, expected)


def test_what_cannot_be_compared_is_refused_with_its_cause():
    table = table_of(CHAIN, 100, 1)
    grouped = iv.Samples(table, group=np.arange(100) % 2)
    with_age = iv.Samples(table, covariates={"age": np.arange(100)})
    for cause, arguments, options in [
        ("only one group", [table], {}),
        ("three groups or more together", [table, table, table], {}),
        ("Some lack a, b", [table, table.add_prefix("x")], {}),
        ("have no names", [table.to_numpy(), table.to_numpy()[:, 1:]], {}),
        ("same `covariates`", [table, with_age], {}),
        ("one row for each person", [table, table[1:]], {"paired": True}),
        ("nothing is paired", [grouped], {"paired": True}),
    ]:
        with pytest.raises(iv.InputError, match=cause):
            compare_groups(*arguments, **options)


def test_files_that_lost_empty_rows_are_not_paired_by_place(inputs, tmp_path):
    lines = (inputs / "clean.csv").read_text().splitlines()
    waves = []
    for absent in (5, 300):
        path = tmp_path / f"{absent}.csv"
        path.write_text("\n".join([*lines[:absent], ",,,,,", *lines[absent + 1 :]]))
        waves.append(iv.read_samples(path))
    with pytest.raises(iv.InputError, match="Empty rows were left out"):
        compare_groups(*waves, paired=True)


def test_global_strength_is_not_tested_where_only_a_wrong_test_has_room():
    first, second = (
        iv.sample(iv.Model({(0,): field, (0, 1): 0.4, (1, 2): 0.3}), 150_000, seed=seed)
        for seed, field in enumerate([0, 0.5])
    )
    result = compare_groups(first, second, 19)
    assert result.strength_p_value is None
    assert "were not tested" in str(result)
    assert result.tests.p_value.isna().tolist()[:2] == [False, True]


def test_couplings_that_a_group_cannot_measure_are_named(inputs):
    table = pd.read_csv(inputs / "clean.csv")
    constant = table[200:].assign(mood=table.mood.min())
    groups = {"north": table[:200], "south": constant, "west": table[:25]}
    result = compare_groups(groups, permutations=19)
    assert "In south the couplings of mood cannot be measured" in str(result)
    assert "only 25 samples in west" in str(result)
    assert len(result.caveats) == 2
