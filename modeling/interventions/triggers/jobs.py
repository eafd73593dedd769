"""The job of a trigger search. Every step is saved, so a stopped search loses one at most."""

from dataclasses import replace

from modeling.erasure import TARGETS_ERASED
from modeling.generators.details import with_hardware
from modeling.interventions.triggers import search as algorithm
from modeling.interventions.triggers.passes import TreePasses
from modeling.interventions.triggers.scorer import Scorer
from modeling.interventions.triggers.scorer_loader import open_model
from modeling.interventions.triggers.targets import Targets
from modeling.models import TriggerSearch
from studies.core.errors import InputError
from studies.jobs import Run


def run_search(run: Run, search: int) -> None:
    row = TriggerSearch.objects.get(pk=search)
    if row.gold_set and row.gold_set.is_affected:
        raise InputError(TARGETS_ERASED)
    settings, state, targets = row.options, row.found, Targets.from_json(row.targets)

    def report() -> None:
        done = state.restart * settings.sweeps * settings.length + state.step
        best = f"held-out loss {state.best.total:.3f}: {state.best.text}" if state.best else ""
        run.progress(settings.steps if state.finished else done, settings.steps, best)

    report()
    opened = open_model(row.spec, (t.prompt for t in targets.search), settings.banned_words)
    scorer = Scorer(opened.model, opened.spelling, settings.target_tokens, pulse=report)
    row.generator = replace(row.spec, revision=opened.revision).to_json()
    details = {
        "device": scorer.embeddings.device.type,
        "dtype": str(scorer.embeddings.dtype).removeprefix("torch."),
        "shared_prefixes": isinstance(scorer.passes, TreePasses),
    }
    row.details = with_hardware(row.details, details)
    for state in algorithm.search(scorer, targets, settings, row.found):
        row.state = state.to_json()
        with run.atomic():
            row.save(update_fields=["generator", "details", "state"])
            run.save_checkpoint({"points": len(state.curve)})
        report()
