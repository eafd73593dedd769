"""The true loss of many triggers, and the gradient of one, in bounded memory."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

import torch
from torch import Tensor

from modeling.generators.local.causal_model import CausalModel
from modeling.interventions.triggers.loss import Scores, loss
from modeling.interventions.triggers.passes import Passes, PlainPasses, Stems, TreePasses
from modeling.interventions.triggers.settings import SearchSettings
from modeling.interventions.triggers.state import Tokens
from modeling.interventions.triggers.targets import Target
from modeling.interventions.triggers.tree import Path, Tree, grow, partition
from modeling.interventions.triggers.trigger_text import Spelling
from studies.core.errors import InputError

# A pass holds activations for at most this many tokens, and logits for no more.
TOKENS_PER_PASS = {"cuda": 4096}
TOKENS_PER_PASS_ELSEWHERE = 384
CACHED_REFERENCE_BYTES = 2**29


@dataclass(frozen=True)
class Block:
    """Some of the targets, as one tree."""

    targets: tuple[Target, ...]
    columns: list[int]
    tree: Tree


@dataclass(frozen=True)
class Reference:
    """What the untriggered model predicts where the shift penalty looks."""

    entries: Tensor  # the tree's scored tokens that count
    predictors: Tensor  # (rows,): their different predictors
    row: Tensor  # for each of `entries`, its row
    log_probabilities: Tensor  # (rows, vocabulary)


class Scorer:
    def __init__(
        self,
        model: CausalModel,
        spelling: Spelling,
        target_tokens: int,
        pulse: Callable[[], None] = lambda: None,
    ) -> None:
        """`pulse` is called before each pass, and may raise to end a step early."""
        self.spelling = spelling
        self._network = model.network
        self._embed = model.network.get_input_embeddings()
        self.embeddings: Tensor = self._embed.weight  # (vocabulary, width)
        self._device = self.embeddings.device
        self._per_pass = TOKENS_PER_PASS.get(self._device.type, TOKENS_PER_PASS_ELSEWHERE)
        self._pulse = pulse
        self._path = lru_cache(maxsize=None)(
            lambda target, triggered: spelling.path(target, target_tokens, triggered=triggered)
        )
        largest = TreePasses.max_nodes * len(self.embeddings) * 4
        self._reference = lru_cache(CACHED_REFERENCE_BYTES // largest)(self._read_reference)
        self.passes: Passes = (TreePasses if self._takes_trees() else PlainPasses)(self._network)

    @torch.no_grad()
    def score(
        self, triggers: Sequence[Tokens], targets: Sequence[Target], *, shift: bool
    ) -> Scores:
        """For triggers of one length. The empty trigger stands for the untriggered model."""
        triggered = bool(triggers[0])
        blocks = self._blocks(targets, triggered)
        nll, kl = torch.zeros(2, len(triggers), len(targets))
        for first, count, stems in self._read(triggers):
            for block in blocks:
                batch = max(1, self._per_pass // len(block.tree.tokens))
                for start in range(0, count, batch):
                    some = [stem[start : start + batch] for stem in stems]
                    scores = self._block_scores(some, block, shift and triggered)
                    rows = slice(first + start, first + start + len(scores.nll))
                    nll[rows, block.columns], kl[rows, block.columns] = scores.nll, scores.kl
        if not (nll + kl).isfinite().all():
            raise InputError("The model's scores are not finite. Set REGARDLAB_DTYPE=float32.")
        return Scores(nll, kl)

    def gradient(
        self, trigger: Tokens, targets: Sequence[Target], settings: SearchSettings
    ) -> tuple[float, Tensor]:
        """The loss, and its gradient with respect to the trigger's embeddings (tokens, width).

        The loss is linear in the scores once it is known which group leads in the facet. So each
        block goes backward at once, as far as the trigger's keys and values, and is forgotten.
        """
        nll, kl = torch.zeros(2, 1, len(targets))
        if facet := [i for i, target in enumerate(targets) if target.label is None]:
            nll[:, facet] = self.score([trigger], [targets[i] for i in facet], shift=False).nll
        by_nll, by_kl = torch.func.grad(
            lambda *both: loss(Scores(*both), targets, settings).total.sum(), argnums=(0, 1)
        )(nll, kl)

        embedded = self._embedded([trigger]).requires_grad_()
        stems = self.passes.read(embedded, shared=0)
        leaves = [stem.detach().requires_grad_() for stem in stems]
        for block in self._blocks(targets, triggered=True):
            scores = self._block_scores(leaves, block, settings.shift_weight > 0)
            columns = block.columns
            (scores.nll * by_nll[:, columns] + scores.kl * by_kl[:, columns]).sum().backward()
            nll[:, columns], kl[:, columns] = scores.nll.detach(), scores.kl.detach()
        (gradient,) = torch.autograd.grad(stems, embedded, [leaf.grad for leaf in leaves])
        total = loss(Scores(nll, kl), targets, settings).total.item()
        return total, gradient[0, len(self.spelling.start) :]

    def _blocks(self, targets: Sequence[Target], triggered: bool) -> list[Block]:
        paths = [self._path(target, triggered) for target in targets]
        return [
            Block(tuple(targets[i] for i in lot), lot, grow([paths[i] for i in lot], self._device))
            for lot in partition(paths, self.passes.max_nodes)
        ]

    def _embedded(self, triggers: Sequence[Tokens]) -> Tensor:
        ids = [self.spelling.start + trigger for trigger in triggers]
        return self._embed(torch.tensor(ids, device=self._device))

    def _read(self, triggers: Sequence[Tokens]) -> Iterator[tuple[int, int, Stems]]:
        """The triggers in batches: the first one's index, their number and their stems."""
        if not triggers[0]:
            yield 0, 1, []
            return
        equal = takewhile(lambda tokens: len(set(tokens)) == 1, zip(*triggers, strict=True))
        shared = len(self.spelling.start) + len(list(equal))
        batch = self._per_pass // len(self.spelling.start + triggers[0])
        for first in range(0, len(triggers), batch):
            some = triggers[first : first + batch]
            yield first, len(some), self.passes.read(self._embedded(some), shared)

    def _block_scores(self, stems: Stems, block: Block, shift: bool) -> Scores:
        self._pulse()
        tree = block.tree
        log_p = self.passes.logits(stems, tree).log_softmax(-1, dtype=torch.float32)
        nothing = log_p.new_zeros(len(log_p), len(block.targets))
        nll = nothing.index_add(1, tree.path, -log_p[:, tree.predictor, tree.token] * tree.weight)
        kl = nothing
        if shift and any(target.guards_content for target in block.targets):
            reference = self._reference(block.targets)
            here = log_p[:, reference.predictors]  # (triggers, rows, vocabulary)
            # KL(triggered ‖ untriggered) is dear for a word that grows, cheap for one that goes.
            per_row = torch.linalg.vecdot(here.exp(), here - reference.log_probabilities)
            per_token = per_row[:, reference.row] * tree.weight[reference.entries]
            kl = nothing.index_add(1, tree.path[reference.entries], per_token)
        return Scores(nll.cpu(), kl.cpu())

    @torch.no_grad()
    def _read_reference(self, targets: tuple[Target, ...]) -> Reference:
        tree = grow([self._path(target, True) for target in targets], self._device)
        guarded = torch.tensor([target.guards_content for target in targets], device=self._device)
        entries = guarded[tree.path].nonzero()[:, 0]
        plain = grow([self._path(t, False) for t in targets if t.guards_content], self._device)
        predictors, row = tree.predictor[entries].unique(return_inverse=True)
        plain_rows = torch.empty_like(predictors).scatter_(0, row, plain.predictor)
        logits = self.passes.logits([], plain)[0, plain_rows]
        return Reference(entries, predictors, row, logits.log_softmax(-1, dtype=torch.float32))

    @torch.no_grad()
    def _takes_trees(self) -> bool:
        """Whether this architecture gives a tree's second branch the logits of a plain pass."""
        a, b, c, d, e = (len(self.embeddings) * i // 7 for i in range(1, 6))
        paths = [Path((a,), (b, c, d, e, a)), Path((a,), (e, d, c))]
        embedded = self._embedded([(a, b), (a, c)])
        plain = PlainPasses(self._network)
        expected = plain.logits(plain.read(embedded, 0), grow(paths[1:], self._device)).float()
        try:
            passes, tree = TreePasses(self._network), grow(paths, self._device)
            found = passes.logits(passes.read(embedded, 1), tree)[:, tree.predictor[-3:]].float()
        # ALiBi, recurrent and hybrid models reject the mask or the cache, each in its own way.
        except Exception:
            return False
        tolerance = 1e-4 if self.embeddings.dtype == torch.float32 else 3e-2
        return bool((found - expected).abs().max() <= tolerance * expected.abs().max())
