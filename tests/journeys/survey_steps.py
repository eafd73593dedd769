"""Takes a participant through a survey in a browser, in either language."""


def go_on(page):
    with page.expect_navigation():
        page.locator("main .onward .primary").click()


def begin_survey(page, survey, query=""):
    """From the link to the first task."""
    page.goto(survey.public_path + query)
    go_on(page)
    if questions := survey.screening_questions:
        for question in questions:
            group = page.get_by_role("group", name=question.text)
            group.get_by_label(min(question.accepted), exact=True).check()
        go_on(page)
    go_on(page)


def light_of(page):
    return page.locator("[data-light]").get_attribute("data-light")


def take_survey(page, survey, ending_for, query=""):
    """Goes through to the thanks, and returns the personal code.

    `ending_for(light, number)` gives what to type, for "negative", "neutral" or "positive" and
    the task's number from 1. The endings must differ from each other.
    """
    begin_survey(page, survey, query)
    number = 0
    while "/sentence/" in page.url:
        number += 1
        assert page.url.endswith(f"/sentence/{number}/"), page.locator("#problem").inner_text()
        page.locator("#ending").fill(ending_for(light_of(page), number))
        go_on(page)
    go_on(page)
    return page.locator("[data-code]").inner_text()
