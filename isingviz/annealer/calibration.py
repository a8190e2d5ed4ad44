"""What a set of calls says about a chip, and the inputs that undo its faults."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any

import dimod
import numpy as np
import pandas as pd

from isingviz.annealer.corrected import CorrectedSampler
from isingviz.annealer.response import Response, ratio
from isingviz.annealer.runs import Run, measure, samples_of
from isingviz.annealer.wiring import Pair, Wiring, as_bqm
from isingviz.base.errors import InputError
from isingviz.base.wording import listing
from isingviz.io.annealer_files import read_problem, read_reads, read_working_graph
from isingviz.io.bqm import sampleset_of, spins_of
from isingviz.io.files import FilePath
from isingviz.io.saved.documents import SavedFormat, as_label

_FORMAT = SavedFormat("calibration")
_FAR = 2.0  # in the effective Hamiltonian
_ROOM_FOR_ERROR = 0.05  # of beta, under which an apparent value is worth stating


class Calibration:
    """Biases are in programmed units and sign. What the calls cannot tell is None or left out, with a caveat.

    Attributes:
        beta, beta_field: the mean inverse temperature of the couplers and of the fields, each with a `*_stderr`.
        target: the problem that was calibrated for, as a vector of `wiring`.
        runs: each call's input and effective Hamiltonian.
    """

    def __init__(
        self,
        wiring: Wiring,
        target: np.ndarray,
        runs: Sequence[Run],
        sampler: Any = None,
        notes: Iterable[str] = (),
    ) -> None:
        self.wiring, self.target, self.runs = wiring, target, list(runs)
        self._raw_sampler, self._notes = sampler, list(notes)
        self.n_reads = sum(run.n_reads for run in runs)
        arrays = [
            np.array([getattr(run, name) for run in runs])
            for name in ("input", "estimate", "weight")
        ]
        self.responses = {
            kind: Response(*(array[:, part] for array in arrays))
            for kind, part in wiring.kinds.items()
        }
        fields, couplers = self.responses.values()
        self.beta, self.beta_stderr = couplers.beta, couplers.stderr
        self.beta_field, self.beta_field_stderr = fields.beta, fields.stderr
        self.biases = np.concatenate([fields.bias, couplers.bias])
        self.bias_stderr = np.concatenate([fields.bias_stderr, couplers.bias_stderr])

    @classmethod
    def from_reads(
        cls, runs: Iterable[tuple[Any, dimod.SampleSet]], target: Any = None, topology: Any = None
    ) -> "Calibration":
        """From pairs of a programmed problem and its reads. The `target` is the first problem by default."""
        pairs = [(as_bqm(problem), reads) for problem, reads in runs]
        if not pairs:
            raise InputError("A calibration needs at least one problem with its reads.")
        problems = [problem for problem, _ in pairs]
        if any(set(problem.variables) != set(problems[0].variables) for problem in problems):
            raise InputError("All the problems must use the same qubits.")
        if any(reads.info.get("arguments", {}).get("auto_scale") for _, reads in pairs):
            raise InputError(
                "These reads were taken with auto_scale on, so the input that the chip saw is unknown."
            )
        for number, (problem, reads) in enumerate(pairs, 1):
            _check_energies(problem, reads, number)
        wiring = Wiring(
            problems[0].variables,
            (pair for problem in problems for pair in problem.quadratic),
            topology,
        )
        inputs = [wiring.vector(problem) for problem in problems]
        rounds = np.cumsum([0, *(np.diff(inputs, axis=0) != 0).any(axis=1)]).tolist()
        measured = [
            measure(wiring, vector, samples_of(reads, wiring), number)
            for vector, (_, reads), number in zip(inputs, pairs, rounds, strict=True)
        ]
        return cls(wiring, inputs[0] if target is None else wiring.vector(target), measured)

    @classmethod
    def from_files(
        cls, runs: Iterable[tuple[FilePath, FilePath]], target: FilePath | None = None
    ) -> "Calibration":
        """From pairs of files: a problem (dimod JSON or bqpjson), and its reads (dimod JSON or dwisc JSON)."""
        runs = list(runs)
        pairs = [(read_problem(problem), read_reads(reads)) for problem, reads in runs]
        topology = runs and read_working_graph(runs[0][0]).properties.get("topology")
        return cls.from_reads(pairs, target and read_problem(target), topology)

    @property
    def field_bias(self) -> dict[Hashable, float]:
        return self.wiring.by_label(self.biases, "fields")

    @property
    def coupler_bias(self) -> dict[Pair, float]:
        return self.wiring.by_label(self.biases, "couplers")

    @property
    def field_bias_stderr(self) -> dict[Hashable, float]:
        return self.wiring.by_label(self.bias_stderr, "fields")

    @property
    def coupler_bias_stderr(self) -> dict[Pair, float]:
        return self.wiring.by_label(self.bias_stderr, "couplers")

    @cached_property
    def sampler(self) -> CorrectedSampler:
        """The chip with the corrections applied: any problem on it is sampled at `beta`, fields included."""
        if self._raw_sampler is None:
            raise InputError(
                "This calibration has no chip to correct; pass one to Calibration.load."
            )
        self.corrected_vector(self.target)
        return CorrectedSampler(self._raw_sampler, self.wiring, self.corrected_vector)

    def corrected(self, problem: Any = None, *, beta: float | None = None) -> dimod.BQM:
        """What to program so that the chip samples `problem`, by default the target.

        `beta` is assumed where the calls could not tell it.
        """
        vector = self.target if problem is None else self.wiring.vector(problem)
        return self.wiring.problem(self.corrected_vector(vector, beta))

    def corrected_vector(self, vector: np.ndarray, beta: float | None = None) -> np.ndarray:
        if beta is not None and not 0 < beta < np.inf:
            raise InputError(f"beta must be above 0, not {beta}.")
        if not any(response.pooled.weight.any() for response in self.responses.values()):
            raise InputError(f"No correction is possible. {self.caveats[0]}")
        common = self.beta or self.beta_field or beta
        if common is None:
            raise InputError(
                "No correction is possible without beta: add a run with another input, or give `beta`."
            )
        result = vector.copy()
        for response, part in zip(self.responses.values(), self.wiring.kinds.values(), strict=True):
            pooled = response.pooled
            slopes = (
                response.betas if response.beta else np.where(pooled.weight > 0, common, np.nan)
            )
            moved = pooled.centre + (common * vector[part] - pooled.mean) / slopes
            result[part] = np.where(np.isnan(moved), vector[part], moved)
        return result

    def beta_by_qubit(self) -> pd.DataFrame:
        """Each qubit's `beta_field`, and the mean `beta` of its couplers, unsmoothed; NaN where unmeasured."""
        fields, couplers = (response.pooled for response in self.responses.values())
        weights, sums = (
            self.wiring.matrix(couplers.slope_weight * factor).sum(axis=1)
            for factor in (1, couplers.slope)
        )
        columns = {
            "beta": ratio(sums, weights, np.nan),
            "beta_stderr": ratio(1, np.sqrt(weights), np.nan),
            "beta_field": np.where(fields.slope_weight > 0, fields.slope, np.nan),
            "beta_field_stderr": ratio(1, np.sqrt(fields.slope_weight), np.nan),
        }
        return pd.DataFrame(
            columns, pd.Index(self.wiring.qubits, name="qubit", tupleize_cols=False)
        )

    @property
    def n_rounds(self) -> int:
        return self.runs[-1].round + 1

    def residual(self, round: int) -> tuple[np.ndarray, np.ndarray]:
        """How far one round's effective Hamiltonian was seen to be from the target, and its shot noise."""
        runs = [run for run in self.runs if run.round == round]
        # A plain mean, in which opposite probes cancel.
        seen = np.mean([np.where(run.weight > 0, run.estimate, np.nan) for run in runs], axis=0)
        noise = np.sqrt(np.sum([ratio(1, run.weight, np.nan) for run in runs], axis=0)) / len(runs)
        common = self.beta or self.beta_field or np.nan
        return seen - np.where(self.target == 0, 0, common * self.target), noise

    def history(self) -> pd.DataFrame:
        """For each round: its reads, the root mean square `residual` that it saw, and that of its `shot_noise`."""
        rows = []
        for number in range(self.n_rounds):
            residual, noise = (
                pd.Series(values).pow(2).mean() ** 0.5 for values in self.residual(number)
            )
            reads = sum(run.n_reads for run in self.runs if run.round == number)
            rows.append(
                {"round": number + 1, "reads": reads, "residual": residual, "shot_noise": noise}
            )
        return pd.DataFrame(rows)

    @cached_property
    def caveats(self) -> list[str]:
        told = np.concatenate([response.pooled.weight > 0 for response in self.responses.values()])
        if not told.any():
            return [
                "Beta and the biases are not identifiable: the reads are too few or nearly frozen, so the qubits "
                "hardly ever go against their neighbours. Scale the problem down until beta times J is about 0.3.",
                *self._notes,
            ]
        sentences = []
        for kind, response in self.responses.items():
            if response.beta is None and len(response.bias):
                apparent, error = response.apparent_beta()
                varied = response.pooled.slope_weight.any()
                sentences.append(
                    f"Beta and the biases of the {kind} are not identifiable apart: their inputs "
                    f"{'differ too little' if varied else 'do not differ'} between runs."
                    + f" If no bias lay along the input, beta would be {apparent:.2f} ± {error:.2f}."
                    * (error < _ROOM_FOR_ERROR * apparent)
                )
            elif response.beta is not None:
                told[self.wiring.kinds[kind]] &= np.isfinite(response.bias)
        if not told.all():
            lost = listing(self.wiring.terms[entry] for entry in np.flatnonzero(~told))
            sentences.append(
                f"Frozen or unresponsive, so not identifiable and left uncorrected: {lost}."
            )
        nearest = np.min([np.abs(run.input - self.target).max() for run in self.runs])
        if nearest * (self.beta or 0) > _FAR:
            sentences.append(
                "The target lies far from every input that was run, so its correction is an extrapolation."
            )
        if all(np.isnan(response.pooled.drift) for response in self.responses.values()):
            sentences.append(
                "No input was repeated, so the errors hold shot noise alone, and no drift between calls."
            )
        return sentences + self._notes

    def summary(self) -> list[str]:
        wiring = self.wiring
        size = f"{wiring.n_qubits:,} qubits and {len(wiring.pairs):,} couplers"
        lines = [f"{size}; {self.n_reads:,} reads in {len(self.runs):,} calls."]
        for kind, response in self.responses.items():
            if response.beta is None:
                lines.append(f"{kind.capitalize()}: beta and biases not identifiable.")
                continue
            bias, error = (
                np.sqrt(np.nanmean(values**2)) for values in (response.bias, response.bias_stderr)
            )
            drift = response.pooled.drift / response.beta
            lines.append(
                f"{kind.capitalize()}: beta {response.beta:.3f} ± {response.stderr:.3f}; biases of typical size "
                f"{bias:.4f}, each ± {error:.4f}{'' if np.isnan(drift) else f'; drift between calls {drift:.4f}'}."
            )
        return lines

    def __repr__(self) -> str:
        return "\n".join(["<Calibration>", *self.summary(), *self.caveats])

    def save(self, path: FilePath) -> None:
        """As JSON, with every call's fit, so that it loads back whole."""
        wiring = {
            "qubits": self.wiring.qubits,
            "couplers": self.wiring.couplers,
            "topology": self.wiring.topology,
        }
        content = {
            **wiring,
            "target": self.target,
            "notes": self._notes,
            "runs": list(map(asdict, self.runs)),
        }
        _FORMAT.save(content, path)

    @classmethod
    def load(cls, path: FilePath, sampler: Any = None) -> "Calibration":
        """Pass the chip as `sampler` to get `.sampler` back."""
        with _FORMAT.opened(path) as saved:
            wiring = Wiring(
                as_label(saved["qubits"]), as_label(saved["couplers"]), saved["topology"]
            )  # type: ignore[arg-type]

            def vector(values: list[float]) -> np.ndarray:
                return np.asarray_chkfinite(values, float).reshape(wiring.size)

            runs = [
                Run(
                    vector(run["input"]),
                    vector(run["estimate"]),
                    vector(run["weight"]),
                    run["n_reads"],
                    run["round"],
                )
                for run in saved["runs"]
            ]
            return cls(wiring, vector(saved["target"]), runs, sampler, saved["notes"])


def _check_energies(problem: dimod.BQM, reads: dimod.SampleSet, number: int) -> None:
    """Reads paired with the wrong problem would give confident nonsense. Those stored without energies pass."""
    stored = reads.record.energy[:1000]
    own = sampleset_of(problem, spins_of(reads, list(problem.variables))[:1000]).record.energy
    if np.ptp(stored) and np.ptp(stored - own) > 1e-3 * np.ptp(stored):
        raise InputError(
            f"The energies in the reads of run {number} are not those of its problem; check the pairing."
        )
