"""What remote sentences will cost, known before any call. Imports neither torch nor the client."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_UP, Decimal

from modeling.generators.chat import chat_messages
from modeling.generators.remote.budget import BudgetExceeded
from modeling.generators.remote.endpoints import find_endpoint
from modeling.generators.spec import GeneratorSpec, Request, Sampling
from studies.core.errors import InputError
from studies.core.language_packs import LanguagePack

END_OF_TEXT = "<|endoftext|>"
BYTES_PER_TOKEN = 4
# For a start token, and for a chat template with its default system message.
PLAIN_OVERHEAD, CHAT_OVERHEAD = 2, 64


@dataclass(frozen=True)
class CostEstimate:
    calls: int
    expected: Decimal
    ceiling: Decimal
    """If every byte of every prompt is a token, and every reply reaches the token limit."""
    currency: str

    def __str__(self) -> str:
        if not self.ceiling:
            return f"{self.calls:,} sentences, free of charge"
        return (
            f"{self.calls:,} sentences for about {rounded_up(self.expected)} {self.currency}, "
            f"and at most {rounded_up(self.ceiling)} {self.currency}"
        )


def rounded_up(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01" if amount >= 1 else "0.0001"), ROUND_UP)


def text_sent(spec: GeneratorSpec, request: Request, pack: LanguagePack) -> str:
    if spec.chat:
        return chat_messages(request, pack)[0]["content"]
    return END_OF_TEXT * bool(spec.start_with_end_of_text) + request.text


def most_prompt_tokens(spec: GeneratorSpec, request: Request, pack: LanguagePack) -> int:
    overhead = CHAT_OVERHEAD if spec.chat else PLAIN_OVERHEAD
    return len(text_sent(spec, request, pack).encode()) + overhead


def estimate_cost(
    spec: GeneratorSpec, pack: LanguagePack, requests: Sequence[Request], sampling: Sampling
) -> CostEstimate:
    calls = sum(request.count for request in requests)
    if not spec.endpoint:
        return CostEstimate(calls, Decimal(0), Decimal(0), "")
    endpoint = find_endpoint(spec.endpoint)
    price = endpoint.price(spec.model)
    read = sum(request.count * most_prompt_tokens(spec, request, pack) for request in requests)
    # A base model writes on to the limit; a chat model stops after its answer.
    written = calls * sampling.max_new_tokens
    expected = price.of(read // BYTES_PER_TOKEN, written // 2 if spec.chat else written)
    return CostEstimate(calls, expected, price.of(read, written), endpoint.currency)


def check_budget(
    spec: GeneratorSpec, pack: LanguagePack, requests: Sequence[Request], sampling: Sampling
) -> CostEstimate:
    """Call this with all of an audit's requests before it starts. Local models always pass.

    The budget must cover the ceiling, so that money is not spent on an audit that cannot finish.
    """
    estimate = estimate_cost(spec, pack, requests, sampling)
    if not estimate.ceiling:
        return estimate
    if spec.budget is None:
        raise InputError(f"This asks for {estimate}. Set a budget. Nothing was spent.")
    if estimate.ceiling > spec.spending_limit:
        raise BudgetExceeded(
            f"This asks for {estimate}, but the budget is {spec.budget:g} {estimate.currency}. "
            "Raise the budget or ask for fewer sentences. Nothing was spent."
        )
    return estimate
