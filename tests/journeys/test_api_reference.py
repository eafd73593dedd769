from playwright.sync_api import expect


def test_the_reference_works_offline_and_under_the_content_policy(
    new_page, researcher, study, live_server
):
    page, asked, problems = new_page(researcher), [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", lambda m: "Content Security Policy" in m.text and problems.append(m.text))
    page.goto("/api/docs/")
    page.get_by_text("Create a study from a language pack").first.click()
    page.get_by_role("button", name="Try it out").click()
    page.locator("textarea").fill('{"name": "From the page", "language": "en"}')
    page.get_by_role("button", name="Execute").click()

    expect(page.locator(".live-responses-table")).to_contain_text('"slug": "from-the-page"')
    assert not problems
    assert [url for url in asked if not url.startswith((live_server.url, "data:"))] == []
