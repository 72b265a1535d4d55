"""Write the report from results that a test makes up, and take its downloads."""

import json

from rubricate.writers import Layout, write_records

MARKUP = '</script><img src=x onerror="document.title=1"><!-- & 🧪'
PHONE = {"width": 360, "height": 700}


def roles_page(path, *records, labels=("aim", "result")):
    with path.open("w", encoding="utf-8") as file:
        write_records(file, records, "html", Layout("sentences", labels))
    return path


def record(id_, *attention, **more):
    sentences = [
        {"text": "Wave.", "start": 0, "end": 5, "label": "aim", "score": 0.9, "words": [], "attention": list(own)}
        for own in ([], [1.0], *attention)
    ]
    return {"id": id_, "title": "The tides of the North Sea", "sentences": sentences, **more}


def downloaded(page, path):
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(path)
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
