"""Everything that one run of the benchmark has measured."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bench.engines import OURS
from bench.figures import Figure
from bench.race import Effort, Result


@dataclass(frozen=True)
class Table:
    figure: Figure
    engines: Sequence[str]
    results: Mapping[str, Mapping[str, Result]]
    """By model, then by engine."""

    def leads(self) -> dict[str, float]:
        """The best peer's figure over ours, for the models where there are both."""
        leads = {}
        for model, results in self.results.items():
            values = {engine: result.value for engine, result in results.items() if result.value}
            ours = values.pop(OURS, None)
            if ours and values:
                leads[model] = min(values.values()) / ours
        return leads

    def mean_lead(self) -> float | None:
        leads = self.leads()
        return statistics.geometric_mean(leads.values()) if leads else None


@dataclass(frozen=True)
class Report:
    cpu: str
    versions: Mapping[str, str]
    model_set: str
    effort: Effort
    tables: Sequence[Table]
