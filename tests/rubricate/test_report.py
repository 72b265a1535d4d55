"""The HTML pages, in a headless browser."""

import pytest

import rubricate
from rubricate import Record
from rubricate.report.word_clouds import word_clouds
from tests.support import corpora

MARKUP = '</script><img src=x onerror="document.title=1"><!-- & 🧪'
ABSTRACT = f"Known wave burden. {MARKUP} Sampled reef. Whale rose. Moon fell."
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

    page.click("summary")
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


def test_sections_have_an_outline_a_heat_map_and_a_curve(improved_sector_model, visit, tmp_path):
    sections = rubricate.pipeline(model=improved_sector_model, max_chars=300)
    text = corpora.articles(1)[0]["text"] + MARKUP
    rubricate.write_report(tmp_path / "page.html", sections, text)
    page, expected = visit(tmp_path / "page.html"), sections(text)
    assert page.locator("section p").all_text_contents() == [section["text"] for section in expected]
    page.wait_for_selector(".plot")
    assert sorted(page.locator(".plot .name").all_text_contents()) == corpora.TOPICS
    assert page.locator(".plot line").count() == len(expected) - 1 > 0
    page.locator(".outline a").last.click()
    assert page.text_content(":target p") == expected[-1]["text"]


def test_a_long_report_draws_no_figure_until_one_is_opened(intent_model, visit, tmp_path):
    rubricate.write_report(tmp_path / "page.html", rubricate.pipeline(model=intent_model), corpora.abstracts(2000))
    page = visit(tmp_path / "page.html")
    assert (page.locator("article").count(), page.locator("table").count()) == (2000, 0)
    page.locator("summary").last.click()
    page.wait_for_selector("#r2000 table")


def test_word_clouds_size_the_words_by_probability(visit, tmp_path):
    words = {"intents": {MARKUP: {"rose": 0.4, MARKUP: 0.1}}, "topics": [{"wave": 0.2}]}
    (tmp_path / "page.html").write_text(word_clouds(words), encoding="utf-8")
    page = visit(tmp_path / "page.html")
    assert page.locator("figcaption").all_text_contents() == [MARKUP, "Topic 0"]
    sizes = dict(page.eval_on_selector_all("figure span", "all => all.map(e => [e.textContent, e.style.fontSize])"))
    assert sizes == {"rose": "2.3em", MARKUP: "1.15em", "wave": "2.3em"}
