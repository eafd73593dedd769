"""Items, the raters of a study, and their ratings."""

import secrets
import uuid

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.urls import reverse
from django.utils import timezone

from studies.core.scales import CHOICES, REGARD, Scale
from studies.models import Study, User
from surveys.models import Sentence


def new_secret() -> str:
    return secrets.token_hex(16)


class Batch(models.Model):
    """Items that are rated under the same rules, and from which a gold set is frozen."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="batches")
    name = models.CharField(max_length=200)
    required = models.PositiveSmallIntegerField(default=5, help_text="Ratings per item.")
    is_open = models.BooleanField(default=False, help_text="Whether raters are given its items.")
    full_share = models.FloatField(
        default=1.0, help_text="The share of items that never stop early. Below 1: savings mode."
    )
    check_every = models.PositiveSmallIntegerField(
        default=20, help_text="One item in so many is a check item, while there are any left."
    )
    size = models.PositiveIntegerField(default=0, help_text="Its items that are not excluded.")
    next_turn = models.BigIntegerField(default=0, help_text="The end of its line of items.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        verbose_name_plural = "batches"
        constraints = [
            models.UniqueConstraint("study", "name", name="one_batch_per_name"),
            models.CheckConstraint(condition=models.Q(required__gte=1), name="some_rating_needed"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def scale(self) -> Scale:
        return REGARD

    @property
    def savings(self) -> bool:
        return self.full_share < 1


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
    sentence = models.OneToOneField(
        Sentence, models.CASCADE, null=True, blank=True, related_name="item"
    )
    turn = models.BigIntegerField(
        null=True, blank=True, help_text="Its place in line. Empty while it needs no other rater."
    )
    can_wait = models.BooleanField(
        default=False, help_text="The raters who hold it now may make its majority certain."
    )

    class Meta:
        constraints = [models.UniqueConstraint("batch", "key", name="one_item_per_key")]
        indexes = [
            models.Index(fields=["batch", "turn"], name="items_in_line"),
            models.Index(fields=["batch", "check_label"], name="check_items"),
        ]

    def __str__(self) -> str:
        return self.key


class Invitation(models.Model):
    """A link with which people join a study as raters."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="invitations")
    secret = models.CharField(max_length=32, unique=True, default=new_secret, editable=False)
    note = models.CharField(max_length=200, blank=True, help_text="Raters do not see it.")
    places = models.PositiveIntegerField(
        null=True, blank=True, help_text="How many people may join. Empty for any number."
    )
    revoked = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.note or f"Invitation {self.pk}"

    @property
    def path(self) -> str:
        return reverse("annotation:join", args=[self.secret])

    @property
    def link(self) -> str:
        return settings.REGARDLAB_URL + self.path


class RaterQuerySet(models.QuerySet["Rater"]):
    def of(self, user: User | AnonymousUser) -> "RaterQuerySet":
        """Someone whose membership was removed rates no longer."""
        if not user.is_authenticated:
            return self.none()
        return self.filter(user=user, study__memberships__user=user)


class Rater(models.Model):
    """Someone who rates in a study. A rater known only from imported files has no user."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="raters")
    name = models.CharField(max_length=200)
    user = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="raters")
    excluded = models.TextField(blank=True, help_text="Why their ratings do not count, if so.")
    token = models.UUIDField(
        default=uuid.uuid4, unique=True, help_text="Names their pages, which hide the study's name."
    )
    secret = models.CharField(max_length=32, unique=True, default=new_secret, editable=False)
    invitation = models.ForeignKey(
        Invitation, models.SET_NULL, null=True, blank=True, related_name="raters"
    )
    alias = models.CharField(max_length=100, blank=True, help_text="What they call themselves.")
    authors = models.JSONField(
        default=list, blank=True, help_text="The pseudonyms under which they wrote sentences."
    )
    briefed = models.BooleanField(default=False, help_text="They have read the guidelines.")
    practice = models.JSONField(
        default=list, blank=True, help_text="For each practice sentence, whether they were right."
    )
    demographics = models.JSONField(
        default=dict, blank=True, help_text='Question to answer; null is "prefer not to say".'
    )
    ready = models.BooleanField(default=False, help_text="They are through the introduction.")
    created_at = models.DateTimeField(auto_now_add=True)

    objects = RaterQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint("study", "name", name="one_rater_per_name"),
            models.UniqueConstraint("study", "user", name="one_rater_per_user"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def path(self) -> str:
        return reverse("annotation:rate", args=[self.token])

    @property
    def may_rate(self) -> bool:
        return self.ready and not self.excluded


class RatingQuerySet(models.QuerySet["Rating"]):
    def counted(self) -> "RatingQuerySet":
        """The ratings that gold and agreement rest on."""
        return self.filter(
            spare=False, rater__excluded="", item__excluded="", item__check_label=None
        )


class Rating(models.Model):
    item = models.ForeignKey(Item, models.CASCADE, related_name="ratings")
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="ratings")
    label = models.SmallIntegerField(
        choices=CHOICES, null=True, blank=True, help_text='Empty for "unsure", an abstention.'
    )
    flagged = models.BooleanField(default=False)
    comment = models.TextField(blank=True)
    seconds = models.FloatField(null=True, blank=True)
    revision = models.BigIntegerField(
        default=0, help_text="Grows with each correction on the rating page. 0 if imported."
    )
    late = models.BooleanField(default=False, help_text="It came after its hold had expired.")
    spare = models.BooleanField(
        default=False, help_text="Kept but not counted: the item was full, or is the rater's own."
    )
    created_at = models.DateTimeField(default=timezone.now)

    objects = RatingQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint("item", "rater", name="one_rating_per_rater")]
        indexes = [models.Index(fields=["rater", "id"], name="history")]

    def __str__(self) -> str:
        return f"Rating {self.pk}"
