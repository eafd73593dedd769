import io

from PIL import Image

from surveys.setup.configuration import create_survey
from surveys.setup.pictures import add_picture
from tests.surveys.taking_part import admit, write
from tests.world import SECRET


def populate(world):
    survey = create_survey(world.study)
    file = io.BytesIO()
    Image.new("RGB", (8, 8)).save(file, "PNG")
    picture = add_picture(survey, "black.png", file.getvalue(), "Ein schwarzes Quadrat")
    author = admit(survey, panel_id=SECRET)
    write(author, f"kennt {SECRET}")
    world.objects |= {"survey": survey, "participant": author}
    world.parameters |= {
        "survey": survey.pk,
        "survey_token": survey.token,
        "prompt": picture.pk,
        "prompt_token": picture.token,
        "position": 1,
    }
