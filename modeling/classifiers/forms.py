"""The forms of the classifier pages."""

from typing import Any

from django import forms

from annotation.models import GoldSet
from modeling.classifiers.plan import Plan, parse_label_map
from modeling.classifiers.recipes import DEFAULT, RECIPES
from modeling.judges.labellings import MOST_PAGE_ROWS
from studies.models import Study


class LinesField(forms.CharField):
    """Cleans to a list of the lines that are not blank."""

    def __init__(self, rows: int = 2, **options: Any) -> None:
        super().__init__(required=False, widget=forms.Textarea({"rows": rows}), **options)

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class TrainingForm(forms.Form):
    gold_set = forms.ModelChoiceField(
        GoldSet.objects.none(), required=False, empty_label="None (only for pretrained)"
    )
    recipe = forms.ChoiceField(
        choices=[(recipe.name, f"{recipe.name}: {recipe.summary}") for recipe in RECIPES.values()],
        initial=DEFAULT,
        widget=forms.RadioSelect,
        help_text="On a laptop, quick takes seconds. ensemble is the most accurate; it downloads "
        "2.7 GB once and takes minutes.",
    )
    groups = LinesField(
        label="More groups for the fairness check",
        help_text='One subject a line, as it starts a sentence: "Die Türkin". '
        "The language pack's groups are always checked.",
    )
    sources = LinesField(
        label="Models",
        help_text="Leave empty for the recipe's own. Or, one a line: Hugging Face names or folders "
        "that the operator allows; for FastText, the path of a .vec or .bin file.",
    )
    label_map = LinesField(
        label="Label mapping",
        help_text="Only for pretrained. One a line, for each of the model's labels: "
        "LABEL_0=negative, neutral, positive or ignore.",
    )
    seed = forms.IntegerField(initial=0, min_value=0)
    name = forms.CharField(required=False, max_length=200)

    def __init__(self, study: Study, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        gold_sets = study.gold_sets.filter(erased_at=None).order_by("-pk")
        field = self.fields["gold_set"]
        assert isinstance(field, forms.ModelChoiceField)
        field.queryset, field.initial = gold_sets, gold_sets.first()

    def plan(self) -> Plan:
        data = self.cleaned_data
        label_map = parse_label_map(data["label_map"])
        return Plan(data["recipe"], data["sources"], data["seed"], label_map, data["groups"])


class LabellingForm(forms.Form):
    sentences = LinesField(rows=4, help_text="One a line.")
    file = forms.FileField(
        required=False,
        label="Or a file",
        help_text=f"CSV, xlsx or JSON Lines with a text column, up to {MOST_PAGE_ROWS:,} rows.",
    )
    subjects = LinesField(
        rows=1,
        max_length=2000,
        label="More subjects to mask",
        help_text="One a line. Any other subject stays visible to the classifier.",
    )

    def clean(self) -> None:
        data = self.cleaned_data
        if not self.errors and bool(data["sentences"]) == bool(data["file"]):
            raise forms.ValidationError("Either type sentences or choose a file.")


class ImportForm(forms.Form):
    file = forms.FileField(label="Zip file", help_text="A classifier that Regardlab exported.")
