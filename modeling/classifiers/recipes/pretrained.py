"""An existing Hugging Face classifier as the judge. Its labels are mapped, never guessed."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from modeling.classifiers.embeddings.encoders import Tokens, loading
from modeling.classifiers.examples import TrainingSet
from modeling.classifiers.recipes import Fitted, Setup
from modeling.devices import best_device
from modeling.hub import PinnedModel
from studies.core.errors import InputError


class Model:
    def __init__(self, fitted: Fitted, setup: Setup) -> None:
        self.tokenizer, self.network = _open(setup.bench.pin(setup.sources[0]))
        self.bench, label_map = setup.bench, fitted.settings["label_map"]
        names = [name for _, name in sorted(self.network.config.id2label.items())]
        if set(label_map) != set(names):
            raise InputError(
                f'"{setup.sources[0].name}" has the labels {", ".join(names)}, and the mapping '
                f"names {', '.join(label_map)}. Map each of the model's labels, and no other."
            )
        self.columns = [
            [place for place, name in enumerate(names) if label_map[name] == label.word]
            for label in setup.scale
        ]

    @torch.inference_mode()
    def scores(self, texts: Sequence[str]) -> np.ndarray:
        """Labels that map to one of ours add their probabilities. Ignored ones are left out."""
        tokens = Tokens(texts, self.tokenizer, self.network)
        scores, done = np.zeros((len(texts), len(self.columns))), 0
        for rows in tokens.batches():
            logits = self.network(**tokens.inputs(rows)).logits
            merged = [logits[:, columns].logsumexp(dim=1) for columns in self.columns]
            scores[rows] = torch.stack(merged, dim=1).cpu().numpy()
            self.bench.progress(done := done + len(rows), len(texts), self.bench.stage)
        return scores


def fit(data: TrainingSet, setup: Setup) -> Fitted:
    """Nothing is learnt. A gold set serves to measure and calibrate the model."""
    return Fitted({"label_map": setup.label_map}, {})


@lru_cache(maxsize=1)
def _open(pinned: PinnedModel) -> tuple[Any, Any]:
    options = {"trust_remote_code": False, "local_files_only": True}
    with loading(pinned.name, "a classifier"):
        tokenizer = AutoTokenizer.from_pretrained(pinned.folder, **options)
        network, report = AutoModelForSequenceClassification.from_pretrained(
            pinned.folder, output_loading_info=True, dtype=torch.float32, **options
        )
    if report["missing_keys"]:
        raise InputError(
            f'"{pinned.name}" has no trained classification head, so its labels would be random. '
            "Use it as the encoder of another recipe."
        )
    return tokenizer, network.to(best_device()).eval()
