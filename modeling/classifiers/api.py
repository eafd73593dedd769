"""Training, reading, exporting and importing classifiers."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from modeling.classifiers import plan as plans
from modeling.classifiers.jobs import start_plan
from modeling.classifiers.recipes import DEFAULT, RECIPES
from modeling.classifiers.saved.exchange import card_file, start_import, zip_file
from modeling.models import Classifier
from studies.api.endpoint import files_of
from studies.api.shapes import Id, Strict, chosen, page_url, texts
from studies.core import markdown
from studies.core.scales import REGARD
from studies.jobs.api import RowWithJob
from studies.web.access import StudyAPIView


class ListedClassifier(RowWithJob):
    url = page_url()

    class Meta:
        model = Classifier
        fields = [
            *("id", "name", "recipe", "gold_set", "seed", "imported"),
            *("job", "state", "url", "created_at", "finished_at"),
        ]


class ClassifierSerializer(ListedClassifier):
    manifest = serializers.SerializerMethodField(
        help_text="Its sources, metrics, fairness and notes, as exported. Null until it is ready."
    )

    class Meta(ListedClassifier.Meta):
        fields = [*ListedClassifier.Meta.fields, "manifest"]

    def get_manifest(self, classifier: Classifier) -> dict | None:
        return classifier.description if classifier.is_ready else None


class Training(Strict):
    gold_set = Id(required=False, help_text="Only the recipe pretrained can do without.")
    recipe = serializers.ChoiceField(list(RECIPES), default=DEFAULT)
    sources = texts(
        300, default=list, help_text="Model names or allowed folders. Else the recipe's own."
    )
    name = serializers.CharField(max_length=200, default="", allow_blank=True)
    seed = serializers.IntegerField(min_value=0, max_value=2**31 - 1, default=0)
    test_ids = texts(200, required=False, help_text="The items' keys, for a fixed test split.")
    groups = texts(plans.LONGEST_SUBJECT, default=list, help_text="More subjects to check.")
    check_texts = texts(default=list, help_text="Your own sentences for the fairness check.")
    label_map = serializers.DictField(
        child=serializers.ChoiceField([*REGARD.words, plans.IGNORE]),
        default=dict,
        help_text="For the recipe pretrained: what each of the model's labels means.",
    )


class ClassifierUpload(Strict):
    file = serializers.FileField(help_text="A zip that Regardlab exported.")


class Classifiers(StudyAPIView):
    @extend_schema(responses=ListedClassifier(many=True))
    def get(self, request: Request, study: str) -> Response:
        """List the classifiers, newest first."""
        large = ("plan", "split", "description", "predictions", "earlier_pack", "job__checkpoint")
        rows = self.study.classifiers.select_related("job").defer(*large)
        return self.page(rows.order_by("-pk"), ListedClassifier)

    @extend_schema(request=Training, responses={202: ClassifierSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Start training a classifier."""
        data, gold_set = self.body(Training), None
        if "gold_set" in data:
            gold_set = chosen(self.study.gold_sets, "gold set", data.pop("gold_set"))
        name, test_ids = data.pop("name"), data.pop("test_ids", None)
        classifier = start_plan(
            self.study, gold_set, plans.Plan(**data), test_ids=test_ids, name=name, by=self.user
        )
        return Response(ClassifierSerializer(classifier).data, 202)


class ClassifierView(StudyAPIView):
    @extend_schema(responses=ClassifierSerializer)
    def get(self, request: Request, study: str, classifier: int) -> Response:
        """Read a classifier's accuracy and fairness."""
        found = get_object_or_404(self.study.classifiers, pk=classifier)
        return Response(ClassifierSerializer(found).data)


class ClassifierExport(StudyAPIView):
    @extend_schema(responses=files_of("application/zip"))
    def get(self, request: Request, study: str, classifier: int) -> HttpResponse:
        """Download a classifier with its model card."""
        return zip_file(get_object_or_404(self.study.classifiers, pk=classifier)).response()


class ClassifierCard(StudyAPIView):
    @extend_schema(responses=files_of(markdown.CONTENT_TYPE))
    def get(self, request: Request, study: str, classifier: int) -> HttpResponse:
        """Download a classifier's model card."""
        return card_file(get_object_or_404(self.study.classifiers, pk=classifier)).response()


class ClassifierImport(StudyAPIView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=ClassifierUpload, responses={202: ClassifierSerializer})
    def post(self, request: Request, study: str) -> Response:
        """Import an exported classifier. A job then proves that it works."""
        file = self.body(ClassifierUpload)["file"]
        classifier = start_import(self.study, file, file.name, self.user)
        return Response(ClassifierSerializer(classifier).data, 202)
