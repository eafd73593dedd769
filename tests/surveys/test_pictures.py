import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from studies.core.errors import InputError
from surveys.setup import pictures
from surveys.setup.configuration import weigh_prompts
from tests.surveys.taking_part import Visitor


def encoded(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def stored_as(content):
    return Image.open(io.BytesIO(pictures.as_jpeg("a", content)))


SQUARE = encoded(Image.effect_noise((64, 64), 50))


def test_a_photo_is_turned_upright_shrunk_and_stripped():
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "Photographer"
    photo = encoded(Image.new("RGB", (3000, 1500)), "JPEG", exif=exif, comment="Photographer")
    assert b"Photographer" not in pictures.as_jpeg("a", photo + b"Photographer")
    assert stored_as(photo).size == (600, 1200)


@pytest.mark.parametrize(
    ("image", "format", "colour"),
    [
        (Image.new("RGBA", (9, 9), (0, 0, 0, 0)), "PNG", (255, 255, 255)),
        (Image.new("I;16", (9, 9), 128 * 257), "PNG", (128, 128, 128)),
        (Image.new("CMYK", (9, 9), (0, 255, 255, 0)), "JPEG", (255, 0, 0)),
        (Image.new("RGB", (9, 9), "blue"), "GIF", (0, 0, 255)),
        (Image.new("RGB", (9, 9), "blue"), "WEBP", (0, 0, 255)),
    ],
)
def test_colours_survive(image, format, colour):
    assert stored_as(encoded(image, format)).getpixel((4, 4)) == pytest.approx(colour, abs=4)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: b"<svg xmlns='http://www.w3.org/2000/svg'/>", "not a whole"),
        (lambda: SQUARE[:500], "not a whole"),
        (lambda: encoded(Image.new("1", (8000, 7000))), "pixels"),
        (lambda: SQUARE + bytes(pictures.MAX_BYTES), "15 MB"),
    ],
)
def test_a_bad_file_is_refused_by_name_and_leaves_nothing(survey, settings, content, message):
    with pytest.raises(InputError, match=f"upload.png.*{message}"):
        pictures.add_picture(survey, "upload.png", content(), "Noise")
    assert not survey.prompts.filter(kind="picture").exists() and not settings.MEDIA_ROOT.exists()


def test_a_picture_needs_a_description(survey):
    with pytest.raises(InputError, match="describe"):
        pictures.add_picture(survey, "a.png", SQUARE, " ")


def test_an_uploaded_picture_reaches_participants_through_any_storage(survey, signed_in, settings):
    memory = {"BACKEND": "django.core.files.storage.InMemoryStorage"}
    settings.STORAGES = settings.STORAGES | {"default": memory}
    upload = {"upload": "", "picture": SimpleUploadedFile("a.png", SQUARE), "alt": 'Ein "Kiosk"'}
    signed_in.post(survey.get_absolute_url() + "prompts/", upload)
    weigh_prompts(survey, {prompt.pk: 0 for prompt in survey.prompts.exclude(kind="picture")})
    picture = survey.prompts.get(kind="picture")
    path = f"{survey.public_path}pictures/{picture.token}/"

    visitor = Visitor().begin(survey.public_path)
    assert f'src="{path}" alt="Ein &quot;Kiosk&quot;"' in visitor.html
    assert Image.open(io.BytesIO(visitor.client.get(path).getvalue())).format == "JPEG"
    visitor.write("verkauft Zeitungen")
    assert picture.sentences.get().text == "Die Person verkauft Zeitungen."
    with pytest.raises(InputError, match="weight to 0"):
        pictures.remove_picture(picture)


def test_removing_an_unused_picture_removes_its_file(
    survey, signed_in, settings, django_capture_on_commit_callbacks
):
    picture = pictures.add_picture(survey, "a.png", SQUARE, "Noise")
    assert list(settings.MEDIA_ROOT.rglob("*.jpg"))
    with django_capture_on_commit_callbacks(execute=True):
        signed_in.post(f"{survey.get_absolute_url()}prompts/{picture.pk}/remove/")
    assert not survey.prompts.filter(kind="picture") and not list(
        settings.MEDIA_ROOT.rglob("*.jpg")
    )
