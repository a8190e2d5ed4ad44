"""`GibbsSampler` beside dwave-samplers; a calibration's time, and its residual beside shimming."""

import time

import dimod
import numpy as np
from common import best_time, milliseconds, print_table
from dwave.samplers import SimulatedAnnealingSampler

from isingviz import annealer


def glass(chip, seed=1):
    """With beta |J| = 0.3."""
    signs = np.random.default_rng(seed).choice([-1, 1], len(chip.edgelist))
    return dimod.BQM(
        {}, dict(zip(chip.edgelist, 0.3 / chip.faults.beta * signs, strict=True)), "SPIN"
    )


def gibbs(size):
    problem, call = (
        glass(annealer.virtual_chip("chimera", size, seed=1)),
        {"num_reads": 1000, "num_sweeps": 100, "seed": 0},
    )
    thermal = {
        "beta_range": [7, 7],
        "proposal_acceptance_criteria": "Gibbs",
        "randomize_order": True,
    }
    calls = {
        "ours": lambda: annealer.GibbsSampler().sample(problem, beta=7, threads=1, **call),
        "thermal": lambda: SimulatedAnnealingSampler().sample(problem, **thermal, **call),
        "fastest": lambda: SimulatedAnnealingSampler().sample(problem, beta_range=[7, 7], **call),
    }
    seconds = {name: best_time(run, 1) for name, run in calls.items()}
    ours, theirs = (calls[name]().record.energy for name in ("ours", "thermal"))
    gap = abs(ours.mean() - theirs.mean()) / np.sqrt((ours.var() + theirs.var()) / 1000)
    return {
        "chip": f"C{size}",
        "ours": milliseconds(seconds["ours"]),
        "against its Gibbs rule": f"{seconds['thermal'] / seconds['ours']:.0f}x",
        "against its fastest rule": f"{seconds['fastest'] / seconds['ours']:.0f}x",
        "energies differ by": f"{gap:.1f} s.e.",
    }


def one_round(name, chip, target, reads=100_000):
    start = time.perf_counter()
    annealer.calibrate(chip, target, reads=reads, rounds=1)
    return {
        "chip and target": name,
        "reads": f"{reads:,}",
        "time": f"{time.perf_counter() - start:.1f} s",
    }


def shimmed(chip, step, n_rounds, reads):
    """Fixed-step feedback on each magnetisation and correlation, as in D-Wave's tutorial."""
    wiring, vector = chip.wiring, np.zeros(chip.wiring.size)
    for _ in range(n_rounds):
        spins = chip.sample(wiring.problem(vector), num_reads=reads).record.sample.T.copy()
        vector += step * np.append(
            spins.mean(axis=1), (spins[wiring.pairs[:, 0]] * spins[wiring.pairs[:, 1]]).mean(axis=1)
        )
    return vector


def residuals():
    chip = annealer.virtual_chip("chimera", 12, seed=3, drift=0)

    def row(name, vector, target=0, reads=300_000):
        residual = np.sqrt(np.mean((chip.effective(vector) - target) ** 2) * reads)
        return {"method": name, "true residual over shot noise": f"{residual:.2f}"}

    calibration = annealer.calibrate(chip)
    rows = [row("calibrate, H = 0", calibration.corrected_vector(calibration.target))]
    rows += [
        row(f"shimming, 300 rounds, step {step}", shimmed(chip, step, 300, 1000))
        for step in (0.002, 0.0026, 0.0033, 0.004)
    ]
    tuned = annealer.calibrate(chip, glass(chip))
    for name, source in (
        ("calibrate, spin glass", tuned),
        ("the spin glass, from the response at H = 0", calibration),
    ):
        rows.append(
            row(
                f"{name} (one round's noise)",
                source.corrected_vector(tuned.target),
                7 * tuned.target,
                100_000,
            )
        )
    return rows


def main():
    print_table(
        "1,000 reads of 100 sweeps beside dwave-samplers, on one core", [gibbs(4), gibbs(16)]
    )
    chip = annealer.virtual_chip("chimera", 16, seed=3)
    one_round("compiling", chip, None, 1000)
    rows = [one_round("C16, H = 0", chip, None), one_round("C16, spin glass", chip, glass(chip))]
    rows.append(one_round("P16, H = 0", annealer.virtual_chip("pegasus", 16, seed=3), None, 10_000))
    print_table("One round of calibration", rows)
    print_table("300,000 reads of a drift-free C12", residuals())
