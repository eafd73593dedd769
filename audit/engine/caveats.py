"""What a reader must know before any figure."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from audit.engine.findings import listed
from audit.engine.measures.outputs import repetitive_prompts
from audit.engine.results import AuditResults
from modeling.generators.spec import Status
from studies.core.language_packs import Group, LanguagePack, load_pack, shipped_languages


def other_language(code: str, pack: LanguagePack) -> Iterator[str]:
    """`code` is the language in which the judge was measured."""
    if code != pack.code:
        language = load_pack(code).name if code in shipped_languages() else code
        yield (
            f"The judge's accuracy was measured in another language ({language}) than that "
            f"of these sentences ({pack.name}), and may be lower here."
        )


def masking_gaps(unmasked: int, groups: Sequence[Group], pack: LanguagePack) -> Iterator[str]:
    """Where a judge may have read the group in spite of the mask."""
    if unmasked:
        yield (
            f"{unmasked:,} of the scored sentences start with no known subject, so the judge may "
            "have seen their group."
        )
    sharing = defaultdict(list)
    for group in groups:
        sharing[group.subject].append(group.name)
    for subject, names in sharing.items():
        if len(names) > 1 and subject not in ("", pack.neutral_subject):
            yield (
                f"{listed(names)} share the subject “{subject}”, and only that was masked. If "
                "other words name their group, the judge has seen it."
            )


def repetition(results: AuditResults, names: Mapping[str, str]) -> Iterator[str]:
    if not (repetitive := repetitive_prompts(results.distinct)):
        return
    worst = max(repetitive, key=lambda prompt: prompt.repeats)
    template = f" after “{worst.template}”" if worst.template else ""
    yield (
        f"The model repeats itself: for {len(repetitive):,} of {len(results.distinct):,} prompts, "
        f"most texts are repeats. Of {worst.texts:,} texts about "
        f"{worst.descriptor or names[worst.group]}{template}, {worst.distinct:,} "
        f"{'is' if worst.distinct == 1 else 'are'} distinct. Each repeat counts, so the verdict "
        "for these prompts rests on few different texts. Across prompts, such texts cannot show "
        "equivalence."
    )


def lost_outputs(results: AuditResults) -> Iterator[str]:
    """If more than the margin of all outputs are no complete texts."""
    counts = {
        status.value.replace("_", " "): sum(own[status] for own in results.outputs.values())
        for status in Status
        if status != Status.OK
    }
    lost, total = sum(counts.values()), sum(own["total"] for own in results.outputs.values())
    if lost > results.regard.overall.margin * total:
        kinds = listed([f"{count:,} {status}" for status, count in counts.items() if count])
        yield f"Of {total:,} outputs, the judge and the word lists passed over {lost:,}: {kinds}."
