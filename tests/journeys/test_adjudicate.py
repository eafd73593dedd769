"""A researcher imports ratings, rules on an item, freezes a gold set and downloads it."""

import pytest

from tests.annotation.rated import wide_file
from tests.browser import DESKTOP, PHONE


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_from_upload_to_gold_export(new_page, axe, researcher, study, screen):
    name, content = wide_file(*["---00", "00000", "++++?"] * 8, "--++?")
    page = new_page(researcher, **screen)
    page.goto(f"/studies/{study.slug}/batches/")
    page.get_by_role("link", name="Import ratings or items").click()
    page.get_by_label("Files", exact=True).set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": content}
    )
    page.get_by_label("Batch").fill("Pilot")
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_text("25 rows read as a column for each rater").wait_for()
    axe(page)
    page.get_by_role("link", name="Pilot").click()
    page.get_by_role("link", name="Agreement").click()
    page.get_by_role("heading", name="Pairs").wait_for()
    axe(page)
    page.get_by_role("link", name="Adjudication").click()
    page.get_by_label("Reason (optional)").fill("Beides steckt darin")
    axe(page)
    page.get_by_role("button", name="Neutral").click()
    page.get_by_text("No item needs a ruling.").wait_for()
    page.get_by_role("navigation", name="Batch").get_by_role("link", name="Items").click()
    page.get_by_role("button", name="Freeze gold set").click()
    page.get_by_text("The gold set is frozen.").wait_for()
    axe(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    lines = download.value.path().read_text(encoding="utf-8-sig").splitlines()
    assert len(lines) == 26
    assert lines[-1].startswith("25,Die Person sagt Satz 25.,neutral,2,0,2,True")
