"""Print the roles of an abstract and the sections of an article. Both texts are made up."""

from pathlib import Path

import transformers

import rubricate

HERE = Path(__file__).parent


def main() -> None:
    transformers.logging.disable_progress_bar()
    roles = rubricate.pipeline("sequential-sentence-classification")
    print("The roles of an abstract\n")
    for sentence in roles((HERE / "abstract.txt").read_text(encoding="utf-8")):
        print(f"{sentence['label']:<12} {sentence['score']:.2f}  {sentence['text']}")

    sections = rubricate.pipeline("topic-segmentation")
    print("\nThe sections of an article")
    for section in sections((HERE / "article.txt").read_text(encoding="utf-8")):
        print(f"\n== {section['title']} ({section['label']})\n{section['text']}")


if __name__ == "__main__":
    main()
