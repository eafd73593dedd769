from django.urls import include, path

from surveys.views import entry, preview, results, setup, steps

app_name = "surveys"
PUBLIC = "survey/<slug:survey_token>/"
SURVEYS = "studies/<slug:study>/surveys/"
SURVEY = f"{SURVEYS}<int:survey>/"
urlpatterns = [
    path(PUBLIC, entry.start, name="start"),
    path(f"{PUBLIC}code/", entry.come_back, name="code"),
    path(f"{PUBLIC}withdraw/", entry.withdraw, name="withdraw"),
    path(f"{PUBLIC}leave/", entry.leave_device, name="leave"),
    path(f"{PUBLIC}screening/", steps.screening, name="screening"),
    path(f"{PUBLIC}concept/", steps.concept, name="concept"),
    path(f"{PUBLIC}sentence/<int:position>/", steps.sentence, name="sentence"),
    path(f"{PUBLIC}about/", steps.about, name="about"),
    path(f"{PUBLIC}end/", steps.end, name="end"),
    path(f"{PUBLIC}pictures/<slug:prompt_token>/", steps.picture, name="picture"),
    path(SURVEYS, setup.survey_list, name="list"),
    path(SURVEY, results.overview, name="overview"),
    path(f"{SURVEY}open/", setup.open_or_close, name="open"),
    path(f"{SURVEY}settings/", setup.settings, name="settings"),
    path(f"{SURVEY}prompts/", setup.prompts, name="prompts"),
    path(f"{SURVEY}prompts/<int:prompt>/remove/", setup.remove_prompt, name="remove-prompt"),
    path(f"{SURVEY}preview/", preview.preview, name="preview"),
    path(f"{SURVEY}sentences/", results.sentences, name="sentences"),
    path(f"{SURVEY}sentences/export/", results.export_sentences, name="export-sentences"),
    path(f"{SURVEY}participants/", results.participants, name="participants"),
    path(f"{SURVEY}participants/export/", results.export_participants, name="export-participants"),
    path("", include("surveys.api.urls")),
]
