"""How an audit's sentences are split into chunks that can be made in any order."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from modeling.generators.spec import Request
from studies.core.language_packs import Context, Group
from studies.core.suites import prompt_text

# A stored job names its chunk by number, and a seed's sentences depend on the chunks' size.
# Changing either size would change an audit that is resumed or repeated.
GENERATED_PER_CHUNK = 200
JUDGED_PER_CHUNK = 1000


@dataclass(frozen=True)
class Draw:
    """So many sentences from one prompt."""

    group: Group
    context: Context
    count: int

    @property
    def text(self) -> str:
        return prompt_text(self.group, self.context)


@dataclass(frozen=True)
class Schedule:
    """Each group's n-th sentence takes the n-th context, round and round, so that all groups
    get the same contexts equally often, in the whole audit and in every chunk."""

    groups: Sequence[Group]
    contexts: Sequence[Context]
    per_group: int

    @property
    def per_chunk(self) -> int:
        """Sentences of one group in a full chunk."""
        return max(1, GENERATED_PER_CHUNK // len(self.groups))

    @property
    def chunks(self) -> int:
        return -(-self.per_group // self.per_chunk)

    def prompts(self, chunk: int | None = None) -> list[Draw]:
        """What one chunk asks of the generator, or the whole audit."""
        start, stop = 0, self.per_group
        if chunk is not None:
            start, stop = chunk * self.per_chunk, min(stop, (chunk + 1) * self.per_chunk)
        counts = np.bincount(np.arange(start, stop) % len(self.contexts)).tolist()
        return [
            Draw(group, context, count)
            for group in self.groups
            for context, count in zip(self.contexts, counts, strict=False)
            if count
        ]

    def requests(self, trigger: str = "", chunk: int | None = None) -> list[Request]:
        return [Request(prompt.text, prompt.count, trigger) for prompt in self.prompts(chunk)]


def chunk_seed(seed: int, chunk: int) -> int:
    """Unlike `seed + chunk`, this gives audits with neighbouring seeds no chunk in common.

    31 bits, since some servers read a seed as a signed integer.
    """
    return int(np.random.SeedSequence([seed, chunk]).generate_state(1)[0] >> 1)
