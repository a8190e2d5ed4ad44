"""Other people's data as tables of +-1 and NaN, for the benchmarks of dense fits."""

import warnings

import numpy as np
import rdata
from common import data_file
from scipy import io

import isingviz as iv

RETINA_BIN = 200  # samples of the recording


def cells_of(name, **options):
    spins = iv.read_samples(data_file(name), **options).spins
    return np.where(spins == 0, np.nan, spins)


def r_table(name, table):
    with warnings.catch_warnings(action="ignore"):  # about R's classes, which do not matter here
        return rdata.read_rda(data_file(name))[table]


def adhd():
    return cells_of("adhd_symptoms/derived_ADHD.csv", exclude="group")


def ability():
    scores = np.asarray(r_table("sapa_items/ability.rda", "ability"), float)
    return 2 * scores[~np.isnan(scores).all(axis=1)] - 1


def senate():
    votes = r_table("senate_106/Senate.rda", "Senate").iloc[:, 5:]
    return votes.replace(0, -1).to_numpy(float, na_value=np.nan).T


def retina(n_cells):
    """The most active cells."""
    recording = io.loadmat(data_file("retina_spike_times/data.mat"), simplify_cells=True)
    times = recording["data"]["spike_times"]["all_spike_times"]
    bins = [np.asarray(of_cell).astype(np.int64) // RETINA_BIN for of_cell in times]
    spins = -np.ones((max(map(max, bins)) + 1, len(bins)), np.int8)
    for cell, fired in enumerate(bins):
        spins[fired, cell] = 1
    return spins[:, np.sort(np.argsort(-spins.mean(axis=0))[:n_cells])]


TABLES = {
    "ADHD symptoms": adhd,
    "the same with `group`": lambda: cells_of("adhd_symptoms/derived_ADHD.csv"),
    "ability items": ability,
    "House votes": lambda: cells_of("house_votes_84/house-votes-84.data"),
    "fMRI regions": lambda: np.loadtxt(data_file("fmri_regions/testdata_1.dat")).T,
    "example50.mat": lambda: cells_of("spikes_maxent_toolbox/example50.mat", variables="rows"),
    "retina, 40 cells": lambda: retina(40),
    "Senate": senate,
    "retina, 155 cells": lambda: retina(155),
}
