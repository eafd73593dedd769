"""Which words set two sets of texts apart: log-odds with an informative Dirichlet prior.

Monroe, Colaresi and Quinn 2008, "Fightin' Words".
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from math import log, sqrt

PRIOR_SIZE = 500.0


@dataclass(frozen=True)
class WordOdds:
    word: str
    first: int
    second: int
    log_odds: float
    """The log of the odds ratio, shrunk towards 0. Positive if the first texts favour the word."""
    z: float


def log_odds(
    first: Mapping[str, int], second: Mapping[str, int], prior_size: float = PRIOR_SIZE
) -> list[WordOdds]:
    """Every word's score, from the most typical of `first` to the most typical of `second`.

    The prior is `prior_size` words, spread as in both sets together. The list is empty where
    odds are undefined: if either set has no words, or there is only one word.
    """
    pooled = Counter(first) + Counter(second)
    n_first, n_second = sum(first.values()), sum(second.values())
    if not n_first or not n_second or len(pooled) < 2:
        return []
    scores = []
    for word, count in pooled.items():
        prior = prior_size * count / (n_first + n_second)
        y_first, y_second = first.get(word, 0), second.get(word, 0)
        a, c = y_first + prior, y_second + prior
        b, d = n_first + prior_size - a, n_second + prior_size - c
        delta = log(a / b) - log(c / d)
        variance = 1 / a + 1 / b + 1 / c + 1 / d
        scores.append(WordOdds(word, y_first, y_second, delta, delta / sqrt(variance)))
    return sorted(scores, key=lambda score: (-score.z, score.word))
