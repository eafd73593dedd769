"""Pictures to write about. What is stored is drawn anew from the pixels, without any metadata."""

import io

from django.core.files.base import ContentFile
from django.db import transaction
from PIL import Image, ImageOps

from studies.core.errors import InputError
from surveys.models import Prompt, Survey

FORMATS = ("JPEG", "PNG", "WEBP", "GIF")
MAX_BYTES = 15_000_000
MAX_PIXELS = 50_000_000
LONGEST_SIDE = 1200
MAX_ALT_LENGTH = 300


def add_picture(survey: Survey, name: str, content: bytes, alt: str) -> Prompt:
    alt = " ".join(alt.split())
    if not 0 < len(alt) <= MAX_ALT_LENGTH:
        raise InputError(
            f"{name}: describe the picture in up to {MAX_ALT_LENGTH} characters, for those who "
            "cannot see it."
        )
    prefix = survey.study.pack.neutral_subject
    prompt = Prompt(survey=survey, kind=Prompt.PICTURE, prefix=prefix, alt=alt)
    prompt.picture.save(f"{prompt.token}.jpg", ContentFile(as_jpeg(name, content)))
    return prompt


@transaction.atomic
def remove_picture(prompt: Prompt) -> None:
    others = prompt.survey.locked().prompts.exclude(pk=prompt.pk)
    if prompt.sentences.exists() or prompt.tasks.exists():
        raise InputError("Participants have been given this picture. Set its weight to 0 instead.")
    if not others.filter(weight__gt=0).exists():
        raise InputError("This is the only prompt in use. Give another a weight above 0 first.")
    prompt.delete()
    transaction.on_commit(lambda: prompt.picture.delete(save=False))


def as_jpeg(name: str, content: bytes) -> bytes:
    """Upright, on white, and small enough for a phone's connection."""
    if len(content) > MAX_BYTES:
        raise InputError(f"{name} is larger than {MAX_BYTES // 10**6} MB. Save it smaller.")
    too_large = InputError(f"{name} has more than {MAX_PIXELS:,} pixels. Save it smaller.")
    try:
        with Image.open(io.BytesIO(content), formats=FORMATS) as source:
            if source.width * source.height > MAX_PIXELS:
                raise too_large
            source.draft("RGB", (LONGEST_SIDE, LONGEST_SIDE))
            image = ImageOps.exif_transpose(source)
            if image.mode.startswith("I"):  # 16-bit grey, which would be clipped to white.
                image = image.point(lambda value: value / 257)
            image = image.convert("RGBA")
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError):
        raise InputError(f"{name} is not a whole JPEG, PNG, WebP or GIF picture.") from None
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    canvas = Image.new("RGB", image.size, "white")
    canvas.paste(image, mask=image)
    file = io.BytesIO()
    canvas.save(file, "JPEG", quality=85, progressive=True)
    return file.getvalue()
