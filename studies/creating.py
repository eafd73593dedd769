"""Makes a study."""

from django.db import IntegrityError, transaction
from django.utils.text import slugify

from studies.errors import InputError
from studies.language_packs import load_pack
from studies.models import Role, Study, User


def create_study(
    name: str,
    language: str,
    owner: User,
    *,
    slug: str = "",
    description: str = "",
    is_example: bool = False,
) -> Study:
    """A study with its own copy of a shipped language pack."""
    slug = slugify(slug or name)[:60]
    if not slug or not 0 < len(name.strip()) <= 200:
        raise InputError("A study's name needs a letter or digit, and at most 200 characters.")
    try:
        with transaction.atomic():
            study = Study.objects.create(
                slug=slug,
                name=name.strip(),
                description=description,
                pack_sections=dict(load_pack(language).sections),
                is_example=is_example,
            )
            study.memberships.create(user=owner, role=Role.OWNER)
    except IntegrityError:
        raise InputError(f'A study "{slug}" exists already. Choose another name.') from None
    # Read back, so that the study holds its own sections and not the shipped pack's.
    return Study.objects.get(pk=study.pk)
