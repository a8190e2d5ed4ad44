"""What a set of calls says about a chip, and the inputs that undo its faults."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import dimod
import numpy as np
import pandas as pd

from isingviz.annealer.corrected_sampler import CorrectedSampler
from isingviz.annealer.pooling import ratio, root_mean_square, stderr_of
from isingviz.annealer.recorded import measure_recorded
from isingviz.annealer.response import responses_of
from isingviz.annealer.runs import Run
from isingviz.annealer.saved import SavedCalibration, read_calibration, write_calibration
from isingviz.annealer.sentences import NOTHING_MEASURED, calibration_caveats, describe_response
from isingviz.annealer.wiring import Coupler, IsingProblem, Wiring
from isingviz.base.errors import InputError
from isingviz.io.annealer_files import read_problem, read_reads, read_working_graph
from isingviz.io.files import FilePath


class Calibration:
    """A chip's betas and biases, from `calibrate`, `from_reads`, `from_files` or `load`.

    Biases are in programmed units and sign. What the calls cannot tell is None or left out, with a
    caveat.

    Attributes:
        beta, beta_field: the mean inverse temperature of the couplers and of the fields, each with
            a `*_stderr`.
        biases, bias_stderr: as vectors of `wiring`, with NaN for what is unknown.
        target: the problem that was calibrated for, as a vector of `wiring`.
        runs: each call's input and effective Hamiltonian.
        responses: the `LinearResponse` of the "fields" and of the "couplers".
    """

    def __init__(
        self,
        wiring: Wiring,
        target: np.ndarray,
        runs: Sequence[Run],
        sampler: dimod.Sampler | None = None,
        notes: Iterable[str] = (),
    ) -> None:
        self.wiring = wiring
        self.target = target
        self.runs = list(runs)
        self.n_reads = sum(run.n_reads for run in runs)
        self._raw_sampler = sampler
        self._notes = list(notes)

        self.responses = responses_of(wiring, runs)
        fields = self.responses["fields"]
        couplers = self.responses["couplers"]
        self.beta = couplers.beta
        self.beta_stderr = couplers.stderr
        self.beta_field = fields.beta
        self.beta_field_stderr = fields.stderr
        self.biases = np.concatenate([fields.bias, couplers.bias])
        self.bias_stderr = np.concatenate([fields.bias_stderr, couplers.bias_stderr])

    @classmethod
    def from_reads(
        cls,
        runs: Iterable[tuple[IsingProblem, dimod.SampleSet]],
        target: IsingProblem | None = None,
        topology: Mapping[str, Any] | None = None,
    ) -> "Calibration":
        """From reads that you took yourself, with `auto_scale` off.

        Args:
            runs: pairs of a programmed problem and its reads, all on the same qubits.
            target: the problem to get right; by default the first.
            topology: as in a D-Wave sampler's properties, to draw the chip by unit cell.
        """
        wiring, measured = measure_recorded(runs, topology)
        wanted = measured[0].input if target is None else wiring.vector(target)
        return cls(wiring, wanted, measured)

    @classmethod
    def from_files(
        cls, runs: Iterable[tuple[FilePath, FilePath]], target: FilePath | None = None
    ) -> "Calibration":
        """As `from_reads`, from files.

        Args:
            runs: pairs of a problem (dimod JSON or bqpjson) and its reads (dimod or dwisc JSON).
            target: the problem to get right; by default the first.
        """
        files = list(runs)
        recorded = [(read_problem(problem), read_reads(reads)) for problem, reads in files]
        topology = None
        if files:
            first_problem, _ = files[0]
            topology = read_working_graph(first_problem).properties.get("topology")
        return cls.from_reads(recorded, read_problem(target) if target else None, topology)

    @classmethod
    def load(cls, path: FilePath, sampler: dimod.Sampler | None = None) -> "Calibration":
        """Open a file that `save` wrote. Pass the chip as `sampler` to get `.sampler` back."""
        saved = read_calibration(path)
        return cls(saved.wiring, saved.target, saved.runs, sampler=sampler, notes=saved.notes)

    def save(self, path: FilePath) -> None:
        """Write JSON with every call's fit, so that it loads back whole."""
        write_calibration(SavedCalibration(self.wiring, self.target, self.runs, self._notes), path)

    @property
    def field_bias(self) -> dict[Hashable, float]:
        return self.wiring.by_label(self.biases, "fields")

    @property
    def coupler_bias(self) -> dict[Coupler, float]:
        return self.wiring.by_label(self.biases, "couplers")

    @property
    def field_bias_stderr(self) -> dict[Hashable, float]:
        return self.wiring.by_label(self.bias_stderr, "fields")

    @property
    def coupler_bias_stderr(self) -> dict[Coupler, float]:
        return self.wiring.by_label(self.bias_stderr, "couplers")

    @property
    def corrected_beta(self) -> float | None:
        """The beta at which corrected inputs are sampled: the couplers', or else the fields'."""
        return self.beta or self.beta_field

    @cached_property
    def sampler(self) -> CorrectedSampler:
        """The chip with the corrections applied, which samples fields and couplers at `beta`."""
        if self._raw_sampler is None:
            raise InputError(
                "This calibration has no chip to correct; pass one to Calibration.load."
            )
        self._beta_for_correction(assumed=None)  # to refuse now, and not at the first call
        return CorrectedSampler(self._raw_sampler, self.wiring, self.corrected_vector)

    def corrected(
        self, problem: IsingProblem | None = None, *, beta: float | None = None
    ) -> dimod.BQM:
        """What to program so that the chip samples a problem.

        Args:
            problem: a BQM or (h, J); by default the target.
            beta: the value to assume if the calls could not tell it.
        """
        vector = self.target if problem is None else self.wiring.vector(problem)
        return self.wiring.problem(self.corrected_vector(vector, beta))

    def corrected_vector(self, vector: np.ndarray, beta: float | None = None) -> np.ndarray:
        """As `corrected`, from and to a vector of `wiring`."""
        beta = self._beta_for_correction(assumed=beta)
        parts = self.wiring.kinds.items()
        return np.concatenate(
            [self.responses[kind].corrected(vector[part], beta) for kind, part in parts]
        )

    def _beta_for_correction(self, assumed: float | None) -> float:
        if assumed is not None and not 0 < assumed < np.inf:
            raise InputError(f"beta must be above 0, not {assumed}.")
        if not self._measured_anything():
            raise InputError(f"No correction is possible. {NOTHING_MEASURED}")
        beta = self.corrected_beta or assumed
        if beta is None:
            raise InputError(
                "No correction is possible without beta: add a run with another input, or give "
                "`beta`."
            )
        return beta

    def _measured_anything(self) -> bool:
        return any(response.pooled.is_measured.any() for response in self.responses.values())

    def beta_by_qubit(self) -> pd.DataFrame:
        """Each qubit's `beta_field` and the mean `beta` of its couplers, unsmoothed, or NaN."""
        fields = self.responses["fields"].pooled
        couplers = self.responses["couplers"].pooled
        weights = self.wiring.matrix(couplers.slope_weight).sum(axis=1)
        weighted_sums = self.wiring.matrix(couplers.slope_weight * couplers.slope).sum(axis=1)
        columns = {
            "beta": ratio(weighted_sums, weights, np.nan),
            "beta_stderr": stderr_of(weights),
            "beta_field": np.where(fields.slope_weight > 0, fields.slope, np.nan),
            "beta_field_stderr": stderr_of(fields.slope_weight),
        }
        qubits = pd.Index(self.wiring.qubits, name="qubit", tupleize_cols=False)
        return pd.DataFrame(columns, index=qubits)

    @property
    def n_rounds(self) -> int:
        return self.runs[-1].round + 1

    def residual(self, round: int) -> tuple[np.ndarray, np.ndarray]:
        """A round's effective Hamiltonian minus that of the target, and its shot noise.

        Rounds are numbered from 0.
        """
        runs = self._runs_of(round)
        # A plain mean, in which opposite probes cancel.
        seen = np.mean([np.where(run.weight > 0, run.estimate, np.nan) for run in runs], axis=0)
        summed_variance = np.sum([ratio(1, run.weight, np.nan) for run in runs], axis=0)
        # A target of zero is known even where beta is not.
        beta = self.corrected_beta or np.nan
        wanted = np.where(self.target == 0, 0, beta * self.target)
        return seen - wanted, np.sqrt(summed_variance) / len(runs)

    def history(self) -> pd.DataFrame:
        """For each round: its `reads`, and the root mean square `residual` and `shot_noise`."""
        rows = []
        for number in range(self.n_rounds):
            residual, shot_noise = self.residual(number)
            row = {
                "round": number + 1,
                "reads": sum(run.n_reads for run in self._runs_of(number)),
                "residual": root_mean_square(residual),
                "shot_noise": root_mean_square(shot_noise),
            }
            rows.append(row)
        return pd.DataFrame(rows)

    def _runs_of(self, round: int) -> list[Run]:
        return [run for run in self.runs if run.round == round]

    @cached_property
    def caveats(self) -> list[str]:
        """Sentences to read before trusting the result."""
        if not self._measured_anything():
            return [NOTHING_MEASURED, *self._notes]
        caveats = calibration_caveats(self.wiring, self.responses, self.runs, self.target)
        return [*caveats, *self._notes]

    def summary(self) -> list[str]:
        """A line on the size of the calibration, one on the fields and one on the couplers."""
        size = (
            f"{self.wiring.n_qubits:,} qubits and {len(self.wiring.pairs):,} couplers; "
            f"{self.n_reads:,} reads in {len(self.runs):,} calls."
        )
        findings = [describe_response(kind, response) for kind, response in self.responses.items()]
        return [size, *findings]

    def __repr__(self) -> str:
        return "\n".join(["<Calibration>", *self.summary(), *self.caveats])
