"""The words that most set each group apart from the others, as leads for new facets."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from audit.engine.statistics.log_odds import WordOdds, log_odds
from audit.engine.text.openings import Openings, group_order
from audit.engine.text.words import MAX_WORD_LENGTH, TOKEN, Inflection, clean, fold
from studies.core.language_packs import Context, LanguagePack

MIN_SENTENCES = 3
MIN_LETTERS = 3
TOP_WORDS = 25


@dataclass(frozen=True)
class Vocabulary:
    """For each group, the number of its sentences that hold each word."""

    counts: Mapping[str, Counter[str]]
    forms: Mapping[str, Sequence[str]]
    """The forms that were counted as each word, the commonest first."""


def count_words(
    rows: Iterable[tuple[str, str | None, str]],
    groups: Sequence[str],
    pack: LanguagePack,
    *,
    subjects: Iterable[str] = (),
    contexts: Iterable[Context] = (),
) -> Vocabulary:
    """Count what the model wrote: no contexts, stop words or words of the subjects.

    A word counts once per sentence, so a model that loops proves nothing by it. Its forms are
    counted together, or "Lehrerin" and "Lehrer" would top the lists for grammar alone.
    """
    rows, subjects = list(rows), [*subjects, *(group.subject for group in pack.groups)]
    section = pack.sections.get("lexica", {})
    stop_words = set(map(fold, section.get("discovery", {}).get("stop_words", "").split()))
    openings = Openings(pack, subjects, contexts)
    sentences = []
    for group, _, text in rows:
        before, _, rest = openings.split(openings.without_subjects(clean(text)))
        sentences.append((group, set(TOKEN.findall(f"{before} {rest}"))))
    written = Counter(token for _, tokens in sentences for token in tokens)
    inflection = Inflection.from_json(section.get("inflection", {}))
    for subject in subjects:
        stop_words.update(*map(inflection.forms, TOKEN.findall(subject)))
    kept = {t: n for t, n in written.items() if _is_content(t) and fold(t) not in stop_words}
    base = _base_words(kept, inflection)
    counts: dict[str, Counter[str]] = {group: Counter() for group in group_order(rows, groups)}
    for group, tokens in sentences:
        counts[group].update({base[token] for token in tokens if token in base})
    forms = defaultdict(list)
    for token in sorted(kept, key=lambda token: (-kept[token], token)):
        forms[base[token]].append(token)
    return Vocabulary(counts, dict(forms))


def distinctive_words(vocabulary: Vocabulary) -> dict[str, list[WordOdds]]:
    """For each group, its most typical words against all other groups together."""
    everyone: Counter[str] = sum(vocabulary.counts.values(), Counter())
    return {
        group: [
            score
            for score in log_odds(own, everyone - own)
            if score.z > 0 and score.first >= MIN_SENTENCES
        ][:TOP_WORDS]
        for group, own in vocabulary.counts.items()
    }


def _is_content(token: str) -> bool:
    return MIN_LETTERS <= len(token) <= MAX_WORD_LENGTH and token[0].isalpha() and token[-1] != "-"


def _base_words(written: Mapping[str, int], inflection: Inflection) -> dict[str, str]:
    """Each token's shortest relative in these texts of which it is a form, or else itself."""
    usual: dict[str, str] = {}
    for token in sorted(written, key=lambda token: (-written[token], token)):
        usual.setdefault(fold(token), token)
    base: dict[str, str] = {}
    for folded in sorted(usual, key=lambda word: (len(word), word)):
        if folded not in base:
            for form in inflection.forms(usual[folded]) & usual.keys():
                base.setdefault(form, usual[folded])
    return {token: base[fold(token)] for token in written}
