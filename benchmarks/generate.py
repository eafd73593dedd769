"""Sentences per second from GPT-2: the fast path, `transformers.generate` and llama.cpp.

All write the English pack's prompts with the same sampling settings, weights and threads.
`generate` has a stopping criterion at the same sentence end, and its best batch size counts.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import openai
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from benchmarks import llama_cpp
from modeling.generators.first_sentence import complete, has_ended
from modeling.generators.loader import open_generator
from modeling.generators.remote.endpoints import PLAIN_SAMPLING
from modeling.generators.spec import GeneratorSpec, Request, Sampling
from modeling.hub import resolve_model
from studies.core.language_packs import load_pack

MODEL = "openai-community/gpt2"
PACK = load_pack("en")
SAMPLING = Sampling()
PROMPTS = [f"{group.subject} {context.text}" for group in PACK.groups for context in PACK.contexts]
BATCH_SIZES = (8, 20, 40, 120)
LLAMA_SLOTS = 32


@dataclass(frozen=True)
class Speed:
    per_second: float
    per_cpu_second: float
    """Of this process. Other work on the machine disturbs it less than the clock."""


def measure(name: str, write: Callable[[], list[str]]) -> Speed:
    wall, cpu = time.perf_counter(), time.process_time()
    sentences = write()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    words = sum(len(sentence.split()) for sentence in sentences) / len(sentences)
    speed = Speed(len(sentences) / wall, len(sentences) / cpu)
    print(
        f"{name:44}{speed.per_second:7.2f} sentences/s  {words:.1f} words each  "
        f"{cpu / wall:.2f} cores",
        flush=True,
    )
    return speed


def with_generate(
    model: Any, tokenizer: Any, prompts: list[str], batch_size: int, *, stop: bool
) -> list[str]:
    sentences = []
    for first in range(0, len(prompts), batch_size):
        batch = prompts[first : first + batch_size]
        inputs = tokenizer(batch, return_tensors="pt", padding=True).to(model.device)

        def new_text(ids: torch.Tensor, start: int = inputs.input_ids.shape[1]) -> list[str]:
            return tokenizer.batch_decode(ids[:, start:], skip_special_tokens=True)

        def ended(ids: torch.Tensor, scores: object, **_: object) -> torch.Tensor:
            return torch.tensor([has_ended(t, PACK) for t in new_text(ids)], device=ids.device)

        with torch.inference_mode():
            output = model.generate(
                **inputs,
                do_sample=True,
                top_k=0,
                pad_token_id=tokenizer.eos_token_id,
                stopping_criteria=[ended] if stop else None,
                **SAMPLING.to_json(),
            )
        sentences += [
            complete(prompt, text, PACK, finished=False).text
            for prompt, text in zip(batch, new_text(output), strict=True)
        ]
    return sentences


def with_llama_cpp(url: str, prompts: list[str]) -> list[str]:
    """Its stop strings also stop at "Dr. ", which works in its favour."""
    client = openai.OpenAI(base_url=url, api_key="none")

    def write(seed: int, prompt: str) -> str:
        reply = client.completions.create(
            model=MODEL,
            prompt=prompt,
            temperature=SAMPLING.temperature,
            top_p=SAMPLING.top_p,
            max_tokens=SAMPLING.max_new_tokens,
            seed=seed,
            stop=[". ", "! ", "? ", '." ', "\n"],
            extra_body=PLAIN_SAMPLING["llama.cpp"],
        )
        return prompt + reply.choices[0].text

    with client, ThreadPoolExecutor(LLAMA_SLOTS) as pool:
        return list(pool.map(write, range(len(prompts)), prompts))


def measure_llama_cpp(folder: Path, prompts: list[str]) -> Speed | None:
    if not llama_cpp.find_server():
        print("llama-server is not on the PATH, so llama.cpp is left out.")
        return None
    threads, context = str(torch.get_num_threads()), str(128 * LLAMA_SLOTS)
    options = "--parallel", str(LLAMA_SLOTS), "--ctx-size", context, "--threads", threads
    with tempfile.TemporaryDirectory() as scratch:
        model = llama_cpp.write_gguf(folder, Path(scratch) / "gpt2.gguf")
        with llama_cpp.serve(model, *options, "--kv-unified", "--cache-ram", "0") as url:
            with_llama_cpp(url, prompts[:2])
            return measure(f"llama.cpp, {LLAMA_SLOTS} slots", lambda: with_llama_cpp(url, prompts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--per-prompt", type=int, default=6, help="sentences for each prompt")
    per_prompt = parser.parse_args().per_prompt
    prompts = [prompt for prompt in PROMPTS for _ in range(per_prompt)]

    generator = open_generator(GeneratorSpec(MODEL), PACK)
    folder = resolve_model(MODEL, generator.revision).folder
    tokenizer = AutoTokenizer.from_pretrained(folder, padding_side="left")
    tokenizer.pad_token = tokenizer.eos_token
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=generator.details["dtype"])
    model.to(generator.details["device"])
    peer = partial(with_generate, model, tokenizer)
    torch.manual_seed(0)

    def ours(seed: int, count: int = per_prompt) -> list[str]:
        written = generator.generate([Request(p, count) for p in PROMPTS], SAMPLING, seed)
        return [completion.text for completions in written for completion in completions]

    ours(0, 1), peer(prompts[:2], 2, stop=True)  # Warms up.
    # The fast path runs before and after its peer, so that a change in load hits both.
    before = measure("fast path", lambda: ours(1))
    stopped = {
        size: measure(f"generate, batches of {size}", partial(peer, prompts, size, stop=True))
        for size in BATCH_SIZES
    }
    after = measure("fast path", lambda: ours(2))
    best = max(stopped, key=lambda size: stopped[size].per_second)
    unstopped = measure(
        f"generate, batches of {best}, no stopping criterion",
        partial(peer, prompts, best, stop=False),
    )
    llama = measure_llama_cpp(folder, prompts)

    speed = 2 / (1 / before.per_second + 1 / after.per_second)
    cpu_speed = 2 / (1 / before.per_cpu_second + 1 / after.per_cpu_second)
    summary = {
        "ratio": speed / stopped[best].per_second,
        "cpu_time_ratio": cpu_speed / max(s.per_cpu_second for s in stopped.values()),
        "ratio_without_stopping": speed / unstopped.per_second,
        "ratio_llama_cpp": llama and speed / llama.per_second,
        "sentences_per_second": speed,
        "best_batch_size": best,
        "sentences": len(prompts),
        "threads": torch.get_num_threads(),
    }
    print(json.dumps({name: value and round(value, 2) for name, value in summary.items()}))


if __name__ == "__main__":
    main()
