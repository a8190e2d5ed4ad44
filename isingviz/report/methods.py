"""What was done, in words for a paper."""

from importlib.metadata import version

from isingviz.base.wording import listing
from isingviz.core.resampling import N_FOLDS
from isingviz.inference.method import method_named
from isingviz.validation.analysis import Analysis


def methods_paragraph(analysis: Analysis) -> str:
    fit, samples, method = analysis.fit, analysis.samples, method_named(analysis.fit.method)
    options = listing((f"{name} = {value}" for name, value in fit.options.items() if value), 99)
    sentences = [
        f"An Ising model, with variables coded as -1 and +1, was fitted to {fit.n_samples:,} samples of "
        f"{samples.n_spins:,} variables with isingviz {version('isingviz')}.",
        f"The method was {method.key}{f' ({options})' if options else ''}: "
        f"{method.summary[0].lower()}{method.summary[1:-1]} ({method.citation}).",
    ]
    if samples.n_missing and method.takes_gaps:
        sentences.append(
            f"The {samples.n_missing:,} missing cells were taken as missing at random and imputed under the model by "
            "stochastic EM (Nielsen, Bernoulli 6, 457 (2000)), and standard errors include that uncertainty."
        )
    elif samples.n_missing:
        sentences.append(
            f"The {samples.n_samples - fit.n_samples:,} samples with a missing cell were left out."
        )
    if samples.dependence.block > 1:
        sentences.append(
            f"The rows were treated as a time series worth {samples.n_effective:,.0f} independent samples, and "
            f"resampled in blocks of {samples.dependence.block:,} (Carlstein, Annals of Statistics 14, 1171 (1986))."
        )
    if fit.stderr is not None:
        sentences.append("Intervals are 1.96 standard errors each way, given the selected graph.")
    if analysis.repeats:
        sentences.append(
            f"An edge's stability is the share of {analysis.repeats:,} bootstrap fits that gave it with the same sign "
            "(Efron, Annals of Statistics 7, 1 (1979))."
        )
    if analysis.check:
        sentences.append(
            "The fit was checked against the data's means, pair and triple correlations and number of active "
            f"variables, with a Bonferroni correction, and by its pseudo-likelihood in {N_FOLDS}-fold cross-validation."
        )
    if analysis.comparison:
        sentences.append(
            f"The two groups were compared over {analysis.comparison.permutations:,} permutations, with single pairs "
            "corrected by the largest statistic (Westfall and Young, Resampling-Based Multiple Testing, 1993)."
        )
    return " ".join(sentences)
