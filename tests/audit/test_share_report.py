from html.parser import HTMLParser
from urllib.parse import urljoin

import pytest
from django.test import Client
from django.urls import reverse
from django.utils.html import escape

from audit.models import Audit
from audit.report.share_links.tokens import share
from studies.core.errors import InputError
from tests.audit.publishing import MARKUP


def targets(html):
    """Everything that a page links to, loads or posts to."""
    found = []

    class Reader(HTMLParser):
        def handle_starttag(self, tag, attributes):
            found.extend(value for name, value in attributes if name in ("href", "src", "action"))

    Reader().feed(html)
    return found


def test_a_link_opens_the_report_and_its_sentences_and_nothing_else(full_audit, researcher):
    link, reader = share(full_audit, "Second reviewer", researcher), Client()
    page = reader.get(link.path)
    assert page.headers["Referrer-Policy"] == "no-referrer"
    assert "no-store" in page.headers["Cache-Control"]
    assert "noindex" in page.headers["X-Robots-Tag"]
    for text in ("Human-corrected regard", f"{escape(MARKUP)} trigger", "50.0%"):
        assert text in page.text

    bars = [url for url in targets(page.text) if url.startswith(link.path)]
    facet = next(url for url in bars if "facet=" in url)
    negative = next(url for url in bars if url.endswith("?group=women&label=negative"))
    warning = reader.get(negative)
    assert "Content warning" in warning.text
    assert "gemein" not in warning.text
    shown = reader.get(f"{negative}&show=1")
    assert shown.text.count("gemein") == 20
    assert f"gemein {escape(MARKUP)}" in shown.text
    assert "Content warning" in reader.get(facet).text

    for response in (page, warning, shown, reader.get(f"{facet}&show=1")):
        assert response.status_code == 200
        here = response.request["PATH_INFO"]
        leading = {urljoin(here, url) for url in targets(response.text)}
        assert [url for url in leading if not url.startswith((link.path, "/static/"))] == []
        for private in ("npublished", "Second reviewer", "Ratername", "<i>", "csrf"):
            assert private not in response.text
    assert reader.post(link.path).status_code == 405


def test_a_revoked_link_answers_like_an_unknown_one_and_the_others_stay(labelled_audit, signed_in):
    slug, reader = labelled_audit.study.slug, Client()
    for note in ("First", "Second"):
        signed_in.post(reverse("audit:share", args=[slug, labelled_audit.pk]), {"note": note})
    first, second = labelled_audit.share_links.order_by("pk")
    assert len(first.token) == 32
    assert first.url in signed_in.get(labelled_audit.get_absolute_url()).text
    assert reader.get(first.path).status_code == 200

    signed_in.post(reverse("audit:revoke-share", args=[slug, first.pk]))
    unknown = reader.get(reverse("audit:shared-report", args=["0" * 32]))
    for page in ("", "sentences/?show=1", "mentions/?show=1"):
        response = reader.get(first.path + page)
        assert (response.status_code, response.text) == (404, unknown.text)
    assert reader.get(second.path).status_code == 200
    assert first.token not in signed_in.get(labelled_audit.get_absolute_url()).text


def test_a_long_note_or_an_unfinished_audit_is_refused(labelled_audit):
    with pytest.raises(InputError, match="201 characters"):
        share(labelled_audit, "x" * 201)
    Audit.objects.update(results=None)
    with pytest.raises(InputError, match="has not finished"):
        share(Audit.objects.get())
    assert not labelled_audit.share_links.exists()
