"""Small made-up corpora, with planted roles, topics and boundaries."""

import json
import random

ROLE_WORDS = {
    "background": ["known", "common", "burden", "unclear", "earlier"],
    "method": ["sampled", "measured", "assigned", "followed", "recorded"],
    "result": ["rose", "fell", "doubled", "differed", "improved"],
}
TOPIC_WORDS = {
    "sea": ["wave", "tide", "reef", "whale", "harbour", "coral", "salt", "sail"],
    "sky": ["cloud", "comet", "orbit", "planet", "moon", "star", "rocket", "solar"],
    "farm": ["wheat", "barn", "tractor", "sheep", "plough", "harvest", "soil", "orchard"],
}
HEADINGS = {"sea": "The Ocean | Tides", "sky": "Space", "farm": "Crops and animals"}
ROLES, TOPICS = sorted(ROLE_WORDS), sorted(TOPIC_WORDS)
WORDS = sorted(word for table in (ROLE_WORDS, TOPIC_WORDS) for words in table.values() for word in words)


def sentence(words):
    return " ".join(words).capitalize() + "."


def abstracts(count, seed=0):
    generator = random.Random(seed)
    rows = []
    for number in range(count):
        topic = TOPICS[number % len(TOPICS)]
        labels = generator.choices(ROLES, k=generator.randint(3, 6))
        sentences = [
            sentence(generator.choices(ROLE_WORDS[label], k=3) + generator.choices(TOPIC_WORDS[topic], k=3))
            for label in labels
        ]
        rows.append({"id": f"{topic}-{number}", "sentences": sentences, "labels": labels})
    return rows


def articles(count, seed=0, topic_words=TOPIC_WORDS):
    """Each has every topic, in some order. Labels are ids into the sorted topics."""
    topics = sorted(topic_words)
    generator = random.Random(seed)
    rows = []
    for number in range(count):
        text, sections = "", []
        for topic in generator.sample(topics, len(topics)):
            size = generator.randint(7, 11)
            body = " ".join(sentence(generator.choices(topic_words[topic], k=5)) for _ in range(size)) + "\n"
            span = {"start": len(text), "end": len(text) + len(body)}
            sections.append({**span, "heading": HEADINGS.get(topic, ""), "label": topics.index(topic)})
            text += body
        rows.append({"id": str(number), "title": f"Article {number}", "text": text, "sections": sections})
    return rows


def as_wikisection(row, topics=TOPICS):
    annotations = [
        {
            "begin": section["start"],
            "length": section["end"] - section["start"],
            "sectionHeading": section["heading"],
            "sectionLabel": sorted(topics)[section["label"]],
        }
        for section in row["sections"]
    ]
    return {"id": row["id"], "title": row["title"], "text": row["text"], "annotations": annotations}


def write_markdown(folder, rows):
    folder.mkdir()
    for row in rows:
        parts = (f"## {part['heading']}\n\n{row['text'][part['start'] : part['end']]}" for part in row["sections"])
        (folder / f"{row['id']}.md").write_text("\n".join(parts))


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path
