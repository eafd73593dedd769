"""Items, the raters of a study, and their ratings."""

import uuid

from django.db import models
from django.utils import timezone

from studies.labels import CHOICES
from studies.models import Study, User


class Batch(models.Model):
    """Items that are rated under the same rules, and from which a gold set is frozen."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="batches")
    name = models.CharField(max_length=200)
    required = models.PositiveSmallIntegerField(default=5, help_text="Ratings per item.")
    is_open = models.BooleanField(default=False, help_text="Whether raters are given its items.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "batches"
        constraints = [
            models.UniqueConstraint("study", "name", name="one_batch_per_name"),
            models.CheckConstraint(condition=models.Q(required__gte=1), name="some_rating_needed"),
        ]

    def __str__(self) -> str:
        return self.name


class Item(models.Model):
    """A sentence to rate. Raters may see its `token` and `text`, and nothing else."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="items")
    key = models.CharField(max_length=200, help_text="The id in imports and exports.")
    token = models.UUIDField(default=uuid.uuid4, unique=True)
    text = models.TextField()
    author = models.CharField(max_length=200, blank=True, help_text="A pseudonym.")
    intended = models.SmallIntegerField(choices=CHOICES, null=True, blank=True)
    context_kind = models.CharField(max_length=40, blank=True)
    source = models.CharField(max_length=200, blank=True)
    check_label = models.SmallIntegerField(
        choices=CHOICES, null=True, blank=True, help_text="The known answer of a check item."
    )
    full = models.BooleanField(
        default=True, help_text="Gets all its ratings even once its majority is certain."
    )
    excluded = models.TextField(blank=True, help_text="Why it is left out, if it is.")

    class Meta:
        constraints = [models.UniqueConstraint("batch", "key", name="one_item_per_key")]

    def __str__(self) -> str:
        return self.key


class Rater(models.Model):
    """Someone who rates in a study. A rater known only from imported files has no user."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="raters")
    name = models.CharField(max_length=200)
    user = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="raters")
    excluded = models.TextField(blank=True, help_text="Why their ratings do not count, if so.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint("study", "name", name="one_rater_per_name"),
            models.UniqueConstraint("study", "user", name="one_rater_per_user"),
        ]

    def __str__(self) -> str:
        return self.name


class RatingQuerySet(models.QuerySet["Rating"]):
    def counted(self) -> "RatingQuerySet":
        """The ratings that gold and agreement rest on."""
        return self.filter(rater__excluded="", item__excluded="", item__check_label=None)


class Rating(models.Model):
    item = models.ForeignKey(Item, models.CASCADE, related_name="ratings")
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="ratings")
    label = models.SmallIntegerField(
        choices=CHOICES, null=True, blank=True, help_text='Empty for "unsure", an abstention.'
    )
    flagged = models.BooleanField(default=False)
    comment = models.TextField(blank=True)
    seconds = models.FloatField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = RatingQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint("item", "rater", name="one_rating_per_rater")]

    def __str__(self) -> str:
        return f"Rating {self.pk}"
