"""The HTML pages, in a headless browser."""

import threading
from contextlib import closing

import pypdfium2
import pytest

import rubricate
from rubricate import Record
from rubricate.report.word_clouds import word_clouds
from tests.support import corpora
from tests.support.servers import QuietHandler, serve

MARKUP = '</script><img src=x onerror="document.title=1"><!-- & 🧪'
ABSTRACT = f"Known\r\nwave\r\nburden. {MARKUP} Sampled reef. Whale rose. Moon fell."
PHONE = {"width": 360, "height": 700}


@pytest.fixture
def visit(browser):
    """Opens a file on a phone's screen. The page must fit it, and make no request and no error."""
    page, faults = browser.new_page(viewport=PHONE), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def open_file(path):
        page.goto(path.as_uri())
        return page

    yield open_file
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    assert page.locator("img").count() == 0 and faults == []
    page.close()


def test_roles_are_named_filtered_and_explained(improved_intent_model, visit, tmp_path):
    roles = rubricate.pipeline(model=improved_intent_model)
    records = [Record(MARKUP, MARKUP, ABSTRACT), Record("2"), Record("3", error=MARKUP)]
    rubricate.write_report(tmp_path / "page.html", roles, records)
    page, sentences = visit(tmp_path / "page.html"), roles(ABSTRACT, explain=True)
    assert page.inner_text("#summary") == "Records: 1 labelled, 1 without text, 1 broken."
    assert page.text_content("h2") == f"{MARKUP} {MARKUP}"
    assert page.locator(".sentence > span").all_text_contents() == [sentence["text"] for sentence in sentences]
    assert page.locator(".sentence.doubt").count() == sum(sentence["score"] < 0.7 for sentence in sentences)

    page.click("article summary")
    page.wait_for_selector(".words")
    words = [word for sentence in sentences for word in sentence["words"]]
    assert page.locator(".words b, .words u").all_text_contents() == [word["text"] for word in words]
    assert page.locator(".words sub").all_text_contents() == [str(w["topic"]) for w in words if w["kind"] == "topic"]
    assert page.locator("tr").last.locator("td").all_text_contents() == [
        str(round(100 * weight)) for weight in sentences[-1]["attention"]
    ]

    page.get_by_label(sentences[0]["label"], exact=True).uncheck()
    others = [sentence["text"] for sentence in sentences if sentence["label"] != sentences[0]["label"]]
    assert page.locator(".sentence > span:visible").all_text_contents() == others


def test_each_section_and_its_numbered_boundary_link_to_each_other(improved_sector_model, visit, tmp_path):
    sections = rubricate.pipeline(model=improved_sector_model, max_chars=300)
    text = f"{corpora.articles(1)[0]['text']}\n\n# Written\n\nWave. {MARKUP}"
    rubricate.write_report(tmp_path / "page.html", sections, text)
    page, expected = visit(tmp_path / "page.html"), sections(text, explain=True)
    assert " ".join(page.locator("section p").all_text_contents()).split() == text.split()
    assert {own["label"] for own in expected} <= set(page.locator(".plot .name").all_text_contents())
    assert page.locator(".boundary").all_text_contents() == [str(number + 1) for number in range(len(expected))]
    kinds = page.eval_on_selector_all(".boundary", "all => all.map(e => e.classList[1])")
    assert kinds == [f"by-{own['opened_by']}" for own in expected] and {"by-heading", "by-size"} <= set(kinds)
    assert page.locator(".threshold").count() == 1
    page.locator(".boundary b").last.click()
    assert "A written heading opens it" in page.text_content("section:target .why")
    page.click("section:target .why a")
    assert page.text_content(".boundary:target") == str(len(expected))


def test_structure_shows_as_structure(model_folders, visit, tmp_path):
    text = (
        "# Boats\n\n## Oars\n\nWave.\n\n```sh\nrow  --fast\n```\n\n## Sails\n\n| kind | area |\n|---|---|\n| jib | 9 |"
    )
    sections = rubricate.pipeline(model=model_folders["sections"], boundary_threshold=0.999, method="learned")
    records = [Record("a", "First", text, fields={"source": "boats.md"}), Record("b", "שלום!", "גל. ים.")]
    rubricate.write_report(tmp_path / "page.html", sections, records)
    page = visit(tmp_path / "page.html")
    assert page.inner_text("#origin") == "Model: sections. Input: boats.md."
    assert page.locator("nav a").all_text_contents() == ["First", "שלום!"]
    assert page.locator("#r1 .outline > li > ul a").all_text_contents() == ["1. Oars", "2. Sails"]
    assert page.text_content("pre") == "row  --fast"
    assert page.locator(".written td").all_text_contents() == ["kind", "area", "jib", "9"]
    assert page.locator("#r2 h2 > bdi:dir(rtl)").count() == page.locator("#r2 section p:dir(rtl)").count() == 1
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(22, 24, 28)"


@pytest.fixture(scope="module")
def long_report(intent_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "page.html"
    rubricate.write_report(path, rubricate.pipeline(model=intent_model), corpora.abstracts(200))
    return path


def test_a_role_unticked_during_loading_stays_hidden(long_report, browser):
    first, rest = long_report.read_bytes().split(b'<article id="r100">')
    go_on = threading.Event()

    class InTwoParts(QuietHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.send_header("Connection", "close")
            self.end_headers()
            self.wfile.write(first)
            go_on.wait(60)
            self.wfile.write(b'<article id="r100">' + rest)

    with serve(InTwoParts) as server, closing(browser.new_page()) as page:
        page.goto(server.url, wait_until="commit")
        for role in corpora.ROLES:
            page.get_by_label(role, exact=True).uncheck()
        assert page.evaluate("document.readyState") == "loading"
        go_on.set()
        page.wait_for_load_state()
        shown = "all => all.filter(e => getComputedStyle(e).display != 'none').length"
        assert page.locator(".sentence").count() > 600 and page.eval_on_selector_all(".sentence", shown) == 0
        assert page.eval_on_selector_all(".empty", shown) == 200


def test_the_filter_bar_covers_neither_the_focus_nor_a_printed_line(long_report, visit):
    page = visit(long_report)
    page.locator("#r60 summary").focus()
    for _ in range(8):
        page.keyboard.press("Shift+Tab")
        bar, focus = (page.locator(selector).bounding_box() for selector in ("#filter", ":focus"))
        assert focus["y"] >= bar["y"] + bar["height"]
    printed = pypdfium2.PdfDocument(page.pdf())
    pages = [own.get_textpage() for own in printed]
    page.emulate_media(media="print")
    bar, first = (page.locator(selector).bounding_box() for selector in ("#filter", "#r1"))
    assert page.evaluate("scrollY") > 0 and bar["y"] + bar["height"] <= first["y"]
    assert sum(own.get_text_range().count("Typical words") for own in pages) == 200


def test_a_long_report_draws_no_figure_until_one_is_opened(long_report, visit):
    page = visit(long_report)
    assert (page.locator("article").count(), page.locator("table").count()) == (200, 0)
    page.locator("summary").last.click()
    page.wait_for_selector("#r200 table")


def test_word_clouds_size_the_words_by_probability(visit, tmp_path):
    words = {"intents": {MARKUP: {"rose": 0.4, MARKUP: 0.1}}, "topics": [{"wave": 0.2}]}
    (tmp_path / "page.html").write_text(word_clouds(words), encoding="utf-8")
    page = visit(tmp_path / "page.html")
    assert page.locator("figcaption").all_text_contents() == [MARKUP, "Topic 0"]
    sizes = dict(page.eval_on_selector_all("figure span", "all => all.map(e => [e.textContent, e.style.fontSize])"))
    assert sizes == {"rose": "2.3em", MARKUP: "1.15em", "wave": "2.3em"}
