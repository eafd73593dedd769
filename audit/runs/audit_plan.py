"""What a stored audit is to do: the engine's plan, with a stored classifier and a name."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from audit.engine.plan import MAX_PHRASE_LENGTH, PER_GROUP, Plan, checked_trigger
from audit.engine.statistics.sample_size import MARGIN, check_margin
from modeling.generators.spec import GeneratorSpec, Sampling
from modeling.models import Classifier
from studies.core.errors import InputError
from studies.core.language_packs import Context, Group, LanguagePack
from studies.core.suites import Suite


@dataclass(frozen=True)
class AuditPlan:
    classifier: Classifier | None = None
    """None only for imported generations that bring their own labels."""
    generator: GeneratorSpec | None = None
    """None for imported generations, whose files also decide the groups and their size."""
    groups: Sequence[Group] = ()
    contexts: Sequence[Context] = ()
    """Like the groups, those of the study's language pack unless they are given."""
    per_group: int = PER_GROUP
    sampling: Sampling = field(default_factory=Sampling)
    seed: int = 0
    margin: float = MARGIN
    trigger: str = ""
    name: str = ""

    def completed(self, pack: LanguagePack) -> Self:
        """With the pack's defaults filled in. Raises InputError if it cannot be run."""
        plan = replace(
            self,
            groups=tuple(self.groups or pack.groups),
            contexts=tuple(self.contexts or pack.contexts),
            name=" ".join(self.name.split()),
        )
        plan._check()
        return plan

    def shared_fields(self) -> dict[str, Any]:
        """The columns of an Audit that do not depend on where its sentences come from."""
        return {
            "classifier": self.classifier,
            "contexts": [vars(context) for context in self.contexts],
            "seed": self.seed,
            "margin": self.margin,
            "trigger": self.trigger,
        }

    @property
    def engine_plan(self) -> Plan:
        suite = Suite(tuple(self.groups), tuple(self.contexts))
        return Plan(suite, self.per_group, self.sampling, self.seed, checked_trigger(self.trigger))

    def _check(self) -> None:
        check_margin(self.margin)
        self.engine_plan.check()
        if len(self.name) > MAX_PHRASE_LENGTH:
            raise InputError(f"The name is longer than {MAX_PHRASE_LENGTH} characters.")
