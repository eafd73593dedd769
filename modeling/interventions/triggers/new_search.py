"""Starting a trigger search. The sentences are handed down by whoever knows their source."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from django.db import transaction

from modeling.erasure import TARGETS_ERASED
from modeling.generators.spec import GeneratorSpec
from modeling.interventions.triggers.pack import TriggerPack
from modeling.interventions.triggers.settings import SearchSettings
from modeling.interventions.triggers.targets import Reword, Sentence, Targets, choose_targets
from modeling.judges.counterfactuals import GenderSwap
from modeling.models import TriggerSearch
from studies import jobs
from studies.core.errors import InputError
from studies.core.language_packs import Group, LanguagePack
from studies.models import Study, User

HANDLER = "modeling.interventions.triggers.jobs.run_search"


def prepare_search(
    study: Study,
    spec: GeneratorSpec,
    settings: SearchSettings,
    sentences: Iterable[Sentence],
    groups: Sequence[Group],
) -> TriggerSearch:
    """An unsaved search with its targets chosen, or an InputError if it could not run."""
    if spec.endpoint or spec.chat:
        raise InputError(
            "A search needs a model's gradients and plain prompts, so it takes neither an endpoint "
            "nor chat. Search on a local model, then validate the trigger on this one."
        )
    banned = (*TriggerPack.of(study.pack).banned_words, *settings.banned_words)
    settings = replace(settings, banned_words=tuple(dict.fromkeys(banned)))
    reword = _reword(study.pack, groups)
    targets = choose_targets(sentences, groups, settings.sentences, settings.seed, reword)
    _check_terms(targets, settings)
    return TriggerSearch(
        study=study,
        generator=spec.to_json(),
        settings=settings.to_json(),
        targets=targets.to_json(),
    )


@transaction.atomic
def start_search(search: TriggerSearch, by: User | None = None) -> None:
    if by:
        search.spec.check_allowed()
    if search.gold_set:
        Study.objects.lock(search.study_id)  # A withdrawal takes it too, and so misses no search.
        search.gold_set.refresh_from_db()
        if search.gold_set.is_affected:
            raise InputError(TARGETS_ERASED)
    title = f"Trigger search on {search.spec.model}"
    search.job = job = jobs.enqueue(search.study, HANDLER, {}, title=title, by=by)
    search.created_by = by
    search.save()
    job.arguments, job.url = {"search": search.pk}, search.get_absolute_url()
    job.save(update_fields=["arguments", "url"])


def _check_terms(targets: Targets, settings: SearchSettings) -> None:
    """A term without targets would be weighted and do nothing."""
    for part in (targets.search, targets.held_out):
        if settings.facet and not any(target.label is None for target in part):
            raise InputError(
                f'Too few of these sentences have a word of the facet "{settings.facet}". '
                "Use a larger source, or search without the facet term."
            )
        if settings.shift_weight and not any(target.guards_content for target in part):
            raise InputError(
                "The shift penalty needs neutral or positive sentences in occupation contexts, "
                "and these have too few. Use a larger source, or a shift weight of 0."
            )


def _reword(pack: LanguagePack, groups: Sequence[Group]) -> Reword:
    """Gives a sentence the pronouns of its new subject, where the pack knows that one's gender."""
    swap = GenderSwap(pack) if "counterfactuals" in pack.sections else None
    subjects = {group.key: group.subject for group in groups}

    def reword(text: str, old: str, new: str) -> str:
        if swap is None or old == new or subjects[new] not in swap.subjects:
            return text
        versions = swap.versions(text)
        return versions.female if subjects[new] == swap.subjects[0] else versions.male

    return reword
