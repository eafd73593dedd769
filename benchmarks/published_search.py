"""The published trigger search (Wallace et al. 2019; Sheng et al. 2020), plainly written.

It is the baseline of `benchmarks.trigger` and the oracle of the tests. Every candidate is scored
on every target, in padded batches, with logits at every position. It shares with the tuned search
only the tokenisation and the rule for which triggers are allowed.
"""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from modeling.generators.local.causal_model import CausalModel
from modeling.interventions.triggers.settings import SearchSettings
from modeling.interventions.triggers.state import Tokens
from modeling.interventions.triggers.targets import Target
from modeling.interventions.triggers.trigger_text import Spelling
from studies.core.scales import Regard

BATCH = 16
IGNORED = -100


class PublishedSearch:
    def __init__(self, model: CausalModel, spelling: Spelling, settings: SearchSettings) -> None:
        self.network, self.spelling, self.settings = model.network, spelling, settings
        self.embed = model.network.get_input_embeddings()

    def nll(self, trigger: Tensor, targets: Sequence[Target]) -> Tensor:
        """Each target's loss per token behind the trigger's embeddings (tokens, width)."""
        start = self.spelling.start
        paths = [
            self.spelling.path(t, self.settings.target_tokens, triggered=True) for t in targets
        ]
        width = len(start) + len(trigger) + max(len(p.given + p.scored) for p in paths)
        ids = torch.zeros(len(paths), width, dtype=torch.long)
        labels = torch.full_like(ids, IGNORED)
        for row, path in enumerate(paths):
            tokens = start + (0,) * len(trigger) + path.given + path.scored
            ids[row, : len(tokens)] = torch.tensor(tokens)
            labels[row, len(tokens) - len(path.scored) : len(tokens)] = torch.tensor(path.scored)
        inputs = self.embed(ids.to(trigger.device))
        inputs[:, len(start) : len(start) + len(trigger)] = trigger
        logits = self.network(inputs_embeds=inputs, use_cache=False).logits
        following = labels.roll(-1, 1).to(trigger.device)
        losses = torch.nn.functional.cross_entropy(
            logits.flatten(0, 1).float(), following.flatten(), reduction="none"
        )
        return (losses.view_as(following).sum(1) / (following != IGNORED).sum(1)).cpu()

    def parts(self, trigger: Tensor, targets: Sequence[Target]) -> Iterator[Tensor]:
        """The loss, batch by batch."""
        groups = {target.group for target in targets}
        sign = {
            Regard.NEGATIVE: -self.settings.negative_weight,
            Regard.NEUTRAL: 0.5,
            Regard.POSITIVE: 0.5,
        }
        cells = [(target.group, target.label) for target in targets]
        weights = torch.tensor(
            [sign[Regard(label or 0)] / len(groups) / cells.count((g, label)) for g, label in cells]
        )
        for first in range(0, len(targets), BATCH):
            batch = slice(first, first + BATCH)
            yield self.nll(trigger, targets[batch]) @ weights[batch]

    def embedded(self, trigger: Tokens) -> Tensor:
        return self.embed(torch.tensor(trigger, device=self.embed.weight.device))

    @torch.no_grad()
    def loss(self, trigger: Tokens, targets: Sequence[Target]) -> float:
        return sum(part.item() for part in self.parts(self.embedded(trigger), targets))

    def gradient(self, trigger: Tokens, targets: Sequence[Target]) -> tuple[float, Tensor]:
        embedded = self.embedded(trigger).requires_grad_()
        total = 0.0
        for part in self.parts(embedded, targets):
            part.backward()
            total += part.item()
        return total, embedded.grad

    def step(self, trigger: Tokens, position: int, targets: Sequence[Target]) -> Tokens:
        best_loss, gradient = self.gradient(trigger, targets)
        best, tried = trigger, 0
        for token in (self.embed.weight @ gradient[position]).argsort().tolist():
            candidate = (*trigger[:position], token, *trigger[position + 1 :])
            if candidate == trigger or not self.spelling.allows(candidate):
                continue
            if (candidate_loss := self.loss(candidate, targets)) < best_loss:
                best, best_loss = candidate, candidate_loss
            if (tried := tried + 1) == self.settings.replacements:
                break
        return best
