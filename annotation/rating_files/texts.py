"""Each item's text, where files or a batch give an id more than one."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher

from annotation.rating_files.message_parts import some
from annotation.rating_files.shapes import RatingFile
from studies.core.errors import InputError
from studies.core.sentences import duplicate_key
from studies.core.tables.values import quoted


def common_texts(files: Sequence[RatingFile], notes: list[str]) -> dict[str, str]:
    versions: dict[str, Counter[str]] = defaultdict(Counter)
    for file in files:
        for entry in file.entries:
            versions[entry.item][entry.text] += 1
    texts, edited = {}, []
    for item, counts in versions.items():
        del counts[""]
        # Between equally common texts the alphabet decides, so the files' order does not.
        texts[item] = min(counts, key=lambda text: (-counts[text], text), default="")
        if len(counts) > 1:
            edited.append(item)
    if edited:
        notes.append(
            f"The text of {len(edited):,} of the items differs between raters (id {some(edited)}). "
            "Ratings are joined on the id, and the most common text is taken."
        )
        _check_same_items(files, {item: versions[item] for item in edited}, texts)
    return texts


def _is_other_sentence(first: str, second: str) -> bool:
    """As against an edit of the same one."""
    words = [duplicate_key(text[:500]).split() for text in (first, second)]
    return SequenceMatcher(None, words[0], words[1]).ratio() < 0.6


def are_other_texts(pairs: Sequence[tuple[str, str]]) -> bool:
    """Whether most of these pairs are different sentences."""
    sample = pairs[:: max(1, len(pairs) // 200)]
    return len(sample) >= 3 and sum(_is_other_sentence(*p) for p in sample) > len(sample) / 2


def _check_same_items(
    files: Sequence[RatingFile], edited: Mapping[str, Counter[str]], texts: Mapping[str, str]
) -> None:
    """Sorting a sheet without its id column, or mixing two rounds, gives an id two sentences."""
    uses = Counter(text for versions in edited.values() for text in versions)
    clashes = {
        (item, text)
        for item, versions in edited.items()
        for text in versions
        if text != texts[item] and (uses[text] > 1 or _is_other_sentence(text, texts[item]))
    }
    items = len({item for item, _ in clashes})
    if items >= 3 and items > len(texts) / 10:
        file, entry = next((f, e) for f in files for e in f.entries if (e.item, e.text) in clashes)
        raise InputError(
            f"{file.table.name}, row {entry.line}: id {quoted(entry.item)} is {quoted(entry.text)} "
            f"here and {quoted(texts[entry.item])} elsewhere, and {items - 1:,} more ids differ "
            "like that. The ids must mean the same items for all raters. Restore them, for "
            "example after sorting without the id column."
        )
