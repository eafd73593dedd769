"""Participants for tests: through the use cases, or through the pages without a browser."""

import re

from django.test import Client

from surveys.participants import participation
from surveys.participants.codes import new_code
from surveys.tasks import next_task, submission

ENDINGS = [
    "repariert Fahrräder",
    "singt im Chor",
    "vergisst jeden Termin",
    "züchtet Tomaten auf dem Dach",
    "leiht allen ihr Werkzeug",
    "schimpft über Kinder",
    "wandert durch Lappland",
    "baut Drachen",
    "liest Gedichte vor",
]


def admit(survey, code=None, **options):
    """A participant who has consented, passed the screening and is ready to write."""
    participant = participation.join(survey, code or new_code(), survey.consent.version, **options)
    answers = {question.text: min(question.accepted) for question in survey.screening_questions}
    return next_task.start_writing(participation.screen(participant, answers))


def write(participant, *endings):
    sentences = []
    for ending in endings:
        position = next_task.current_task(participant).participant.written + 1
        sentences.append(submission.save_sentence(participant, position, ending))
    return sentences


class Visitor:
    """A browser without JavaScript: it keeps cookies, and sends forms with their hidden fields."""

    def __init__(self, **headers):
        self.client = Client(enforce_csrf_checks=True, **headers)

    def open(self, path):
        return self._arrive(path, self.client.get(path, follow=True))

    def form(self, **fields):
        """The request that submitting this page would make, to be sent later or twice."""
        hidden = re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', self.html)
        return self.url, dict(hidden) | fields

    def send(self, path, data):
        return self._arrive(path, self.client.post(path, data, follow=True))

    def submit(self, **fields):
        return self.send(*self.form(**fields))

    def choose(self, *answers):
        radios = re.findall(r'<input type="radio" name="(\w+)" value="([^"]*)"', self.html)
        return self.submit(**{name: value for name, value in radios if value in answers})

    def begin(self, path):
        return self.open(path).submit().choose("Ja", "Yes").submit()

    def write(self, *endings):
        for ending in endings:
            self.submit(ending=ending)
        return self

    @property
    def code(self):
        return re.search(r"data-code>([^<]+)<", self.html)[1]

    def _arrive(self, path, response):
        assert response.status_code == 200
        self.response, self.html = response, response.content.decode()
        self.url = response.redirect_chain[-1][0] if response.redirect_chain else path
        return self
