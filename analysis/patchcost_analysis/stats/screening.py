"""The effects of switches that were tried two at a time: least squares, with a level for each block."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from patchcost_analysis.stats.intervals import Estimate, Floats, Ints, denoise

# The chance of finding an overlap where all adds up: among the pairs, and as much again in the whole.
FALSE_OVERLAP = 0.025
_LEAST_FREEDOM = 3


class Fit:
    def __init__(self, terms: Mapping[str, Floats], blocks: Ints, logs: Floats) -> None:
        """Each term is 1 for the boots that it acts on, and 0 for the rest."""
        self._terms, self._blocks, self._logs = terms, blocks, logs
        self._design = np.column_stack([*terms.values(), blocks[:, None] == np.unique(blocks)])
        self._inverse = np.linalg.pinv(self._design, rcond=1e-9)
        self._freedom = len(logs) - round(float(np.trace(self._inverse @ self._design)))
        self._squares = float(((logs - self._design @ (self._inverse @ logs)) ** 2).sum())

    def estimate(self, weights: Mapping[str, float]) -> Estimate | None:
        """Of a weighted sum of terms. None where these boots do not determine it."""
        contrast = np.zeros(self._design.shape[1])
        contrast[: len(self._terms)] = [weights.get(name, 0) for name in self._terms]
        of_boots = contrast @ self._inverse
        if not contrast.any() or not np.allclose(of_boots @ self._design, contrast, atol=1e-6):
            return None
        mean, n = denoise(float(of_boots @ self._logs)), min(int(self._terms[name].sum()) for name in weights)
        if self._freedom < _LEAST_FREEDOM:
            return Estimate(mean, n)
        error = math.sqrt(self._squares / self._freedom * float(of_boots @ of_boots))
        return Estimate(mean, n, denoise(error), self._freedom)

    def with_overlaps(self, pairs: Mapping[str, Floats], cases: int) -> tuple["Fit", Sequence[str]]:
        """With a term of its own for each pair that clearly does not add up, among those of so many cases."""
        fits = {
            name: Fit({**self._terms, name: term}, self._blocks, self._logs) for name, term in pairs.items()
        }
        extras = {name: fit.estimate({name: 1}) for name, fit in fits.items()}
        p_values = {name: one.p_value for name, one in extras.items() if one and one.p_value is not None}
        best = min(p_values, key=p_values.__getitem__, default=None)
        if best is None or p_values[best] * len(p_values) * cases > FALSE_OVERLAP:
            return self, []
        fit, more = fits[best].with_overlaps({name: pairs[name] for name in pairs if name != best}, cases)
        return fit, [best, *more]
