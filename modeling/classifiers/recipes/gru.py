"""A bidirectional GRU over FastText word vectors."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pack_sequence, pad_packed_sequence

from modeling.classifiers.embeddings.word_vectors import WordVectors
from modeling.classifiers.examples import TrainingSet
from modeling.classifiers.recipes import Fitted, Setup
from modeling.classifiers.recipes.descent import descend, seeded
from modeling.devices import best_device
from studies.core.scales import REGARD

HIDDEN = 64
EPOCHS = 8
LEARNING_RATE = 5e-3
DROPOUT = 0.3
SCORED_AT_ONCE = 256


class Network(nn.Module):
    def __init__(self, width: int, hidden: int, labels: int = len(REGARD)) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))
        self.dropout = nn.Dropout(DROPOUT)
        self.gru = nn.GRU(width, hidden, bidirectional=True)
        self.head = nn.Linear(2 * hidden, labels)

    def forward(self, sequences: Sequence[np.ndarray]) -> torch.Tensor:
        packed = pack_sequence([torch.tensor(s) for s in sequences], enforce_sorted=False)
        packed = packed.to(self.mean.device)
        packed = packed._replace(data=self.dropout((packed.data - self.mean) / self.scale))
        states, _ = pad_packed_sequence(self.gru(packed)[0], padding_value=-1.0)
        return self.head(self.dropout(states.amax(dim=0)))  # states: (words, batch, 2 * hidden)


class Model:
    def __init__(self, fitted: Fitted, setup: Setup) -> None:
        self.words = WordVectors.restore(fitted, setup.sources)
        hidden = fitted.weights["head.weight"].shape[1] // 2
        self.network = Network(self.words.table.vector_size, hidden, len(setup.scale)).eval()
        state = {name: torch.tensor(fitted.weights[name]) for name in self.network.state_dict()}
        self.network.load_state_dict(state)
        self.network.to(best_device())

    @torch.inference_mode()
    def scores(self, texts: Sequence[str]) -> np.ndarray:
        edges = pairwise([*range(0, len(texts), SCORED_AT_ONCE), len(texts)])
        batches = ([self.words.sequence(text) for text in texts[a:b]] for a, b in edges)
        return torch.cat([self.network(batch) for batch in batches]).cpu().numpy()


def fit(data: TrainingSet, setup: Setup) -> Fitted:
    words = WordVectors.prepare(data.texts, setup.sources, setup.seed)
    sequences = [words.sequence(text) for text in data.texts]
    every_word = torch.tensor(np.vstack(sequences))
    with seeded(setup.seed):
        network = Network(words.table.vector_size, HIDDEN, len(setup.scale))
        network.mean, network.scale = every_word.mean(0), every_word.std(0).clamp(min=1e-6)
        network.to(best_device())
        descend(
            lambda rows: network([sequences[row] for row in rows]),
            torch.optim.AdamW(network.parameters(), LEARNING_RATE),
            np.eye(len(setup.scale))[data.labels],
            [len(sequence) for sequence in sequences],
            EPOCHS,
            setup,
        )
    state = {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}
    return Fitted(words.saved.settings, state | words.saved.weights)
