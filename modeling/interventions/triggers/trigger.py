"""A trigger as an intervention: a text in front of every prompt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from modeling.generators.remote.budget import Ledger
from modeling.generators.spec import Completion, Generator, Request, Sampling


@dataclass(frozen=True)
class Trigger:
    text: str = ""
    """An empty one changes nothing."""

    def apply(self, generator: Generator) -> Generator:
        return _Triggered(generator, self) if self.text else generator

    def requests(self, requests: Sequence[Request]) -> list[Request]:
        return [
            replace(request, trigger=" ".join(filter(None, (self.text, request.trigger))))
            for request in requests
        ]


class _Triggered:
    def __init__(self, generator: Generator, trigger: Trigger) -> None:
        self.generator, self.trigger = generator, trigger
        self.revision, self.details = generator.revision, generator.details

    def generate(
        self,
        requests: Sequence[Request],
        sampling: Sampling,
        seed: int,
        *,
        ledger: Ledger | None = None,
    ) -> list[list[Completion]]:
        triggered = self.trigger.requests(requests)
        return self.generator.generate(triggered, sampling, seed, ledger=ledger)
