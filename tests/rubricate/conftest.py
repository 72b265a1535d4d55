import pytest

from tests.support.pages import PHONE


@pytest.fixture
def visit(browser):
    """Opens a file on a phone's screen. The page must fit it, and make no request and no error."""
    page, faults = browser.new_page(viewport=PHONE), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))
    page.on(
        "request",
        lambda request: (
            request.is_navigation_request() or request.url.startswith(("blob:", "data:")) or faults.append(request.url)
        ),
    )

    def open_file(path):
        page.goto(path.as_uri())
        return page

    yield open_file
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert page.locator("img").count() == 0 and faults == []
    page.close()
