"""What can be said for a fit's edges, by their flags and by how the rows differ."""

from collections.abc import Iterator
from dataclasses import dataclass

from isingviz.base.wording import (
    MixingCaveat,
    UnmeasuredCaveat,
    counted,
    finding_and_advice,
    listing,
    term_label,
)
from isingviz.core.fit import Fit
from isingviz.core.network import Network
from isingviz.inference.method import DEFAULT_METHOD, method_named
from isingviz.inference.reliability import n_infinite_edges
from isingviz.validation.comparison import Comparison
from isingviz.validation.refitting import given_structure


def unmeasured_caveats(fit: Fit) -> list[str]:
    """What these rows cannot measure, each with what to do about it."""
    return [caveat for caveat in fit.caveats if isinstance(caveat, UnmeasuredCaveat)]


def noun_for(couplings: Network) -> str:
    """What to call one of these couplings."""
    return "edge" if couplings.order == 2 else "coupling"


def n_weak_couplings(network: Network) -> int:
    """How many couplings are neither zero nor established."""
    return int((~network.established & (network.strength != 0)).sum())


@dataclass(frozen=True)
class EdgeStanding:
    """The `claimed` couplings of a fit, and what can be said for them."""

    fit: Fit
    claimed: Network
    is_resampled: bool
    comparison: Comparison | None
    has_groups: bool

    @property
    def n_claimed(self) -> int:
        return len(self.claimed.members)

    @property
    def n_reliable(self) -> int:
        return int(self.claimed.reliable.sum())

    @property
    def noun(self) -> str:
        return noun_for(self.claimed)

    @property
    def are_untested(self) -> bool:
        """Whether nothing sets them apart from noise: no error, threshold or given structure."""
        fit = self.fit
        if not self.n_claimed or fit.stderr is not None or fit.options.get("threshold"):
            return False
        return method_named(fit.method).needs_threshold and given_structure(fit) is None

    @property
    def groups_differ(self) -> bool:
        return self.comparison is not None and self.comparison.differ

    @property
    def groups_are_untested(self) -> bool:
        return self.has_groups and self.comparison is None

    @property
    def mixing_caveats(self) -> list[str]:
        """On the differences between rows that the edges may stand for."""
        if not self.n_claimed:
            return []
        return [caveat for caveat in self.fit.caveats if isinstance(caveat, MixingCaveat)]

    def reasons(self) -> Iterator[str]:
        if self.comparison is not None and self.comparison.differ:
            pairs = listing(term_label((0, 1), pair) for pair in self.comparison.differing_pairs)
            yield (
                f"The groups differ in {pairs or 'many pairs, each by a little'}. The model has "
                "one coupling for all groups, in which opposite ones cancel."
            )
        elif self.groups_are_untested:
            yield "That the groups have the same couplings is assumed, and was not tested."
        yield from (finding_and_advice(caveat)[0] for caveat in self.mixing_caveats)
        yield self._summary()
        yield from unmeasured_caveats(self.fit)

    def cures(self) -> list[str]:
        """For the ways in which the rows are known to differ. They come before any other advice."""
        cures = [finding_and_advice(caveat)[1] for caveat in self.mixing_caveats]
        if self.groups_differ:
            cures.append("Fit each group's rows alone (in Python, each of samples.groups).")
        return cures

    def _summary(self) -> str:
        if not self.n_claimed:
            return "No edge was found."
        if self.are_untested:
            return f"This method tests no {self.noun}, so a small one may be noise."
        total = counted(self.n_claimed, self.noun)
        n_doubtful = self.n_claimed - self.n_reliable
        if n_doubtful == self.n_claimed == 1:
            return f"The one {self.noun} is doubtful; the caveats say why."
        if n_doubtful:
            verb = "is" if n_doubtful == 1 else "are"
            return f"Of {total}, {n_doubtful:,} {verb} doubtful; the caveats say why."
        if self.is_resampled:
            return f"No {self.noun} is doubtful, and most resamples bring each back."
        return f"No {self.noun} is flagged, but no bootstrap has tried them."

    def advice(self) -> Iterator[str]:
        if not self.n_claimed:
            yield "Do not take a lack of edges for independence: weak ones take more rows to show."
        elif self.are_untested:
            yield f"Set a `threshold`, or use the method {DEFAULT_METHOD}, which tests each."
        elif self.n_reliable < self.n_claimed:
            yield from self._advice_on_the_doubtful()
        elif self.fit.caveats:
            yield "Read the caveats too."

    def _advice_on_the_doubtful(self) -> Iterator[str]:
        n_infinite = n_infinite_edges(self.fit)
        if n_infinite:
            yield (
                f"Read only the sign of the {counted(n_infinite, 'edge')} between variables that "
                "exclude each other, or leave out such a variable."
            )
        if self.n_reliable + n_infinite < self.n_claimed:
            which = "any other" if n_infinite else "a"
            needs_more_than_rows = unmeasured_caveats(self.fit) or self.cures()
            hope = "" if needs_more_than_rows else "; more rows may settle it"
            yield f"Rest no conclusion on {which} doubtful {self.noun}{hope}."
