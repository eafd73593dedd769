from django.urls import path

from surveys.results import api as sentences
from surveys.setup import api as surveys

SURVEYS = "api/studies/<slug:study>/surveys/"
SURVEY = f"{SURVEYS}<int:survey>/"

urlpatterns = [
    path(SURVEYS, surveys.Surveys.as_view()),
    path(SURVEY, surveys.SurveyView.as_view()),
    path(f"{SURVEY}prompts/", surveys.Prompts.as_view()),
    path(f"{SURVEY}prompts/<int:prompt>/", surveys.PromptView.as_view()),
    path(f"{SURVEY}sentences/", sentences.Sentences.as_view()),
    path(f"{SURVEY}sentences/exclude/", sentences.ExcludeSentences.as_view()),
    path(f"{SURVEY}sentences/restore/", sentences.RestoreSentences.as_view()),
    path(f"{SURVEY}sentences/export/", sentences.SentenceTable.as_view()),
    path(f"{SURVEY}participants/export/", sentences.ParticipantTable.as_view()),
]
