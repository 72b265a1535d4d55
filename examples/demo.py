"""Print the roles of an abstract, the sections of an article and a recording's chapters. All three are made up."""

from pathlib import Path

import rubricate

HERE = Path(__file__).parent


def main() -> None:
    print("The roles of an abstract\n")
    for sentence in rubricate.roles(HERE / "abstract.txt"):
        print(f"{sentence['label']:<12} {sentence['score']:.2f}  {sentence['text']}")

    print("\nThe sections of an article")
    for section in rubricate.sections(HERE / "article.txt"):
        print(f"\n== {section['title']} ({section['label']})\n{section['text']}")

    print("\nThe chapters of a recording\n")
    for chapter in rubricate.sections(HERE / "episode.srt", as_chapters=True):
        print(f"{chapter['seconds']:>4.0f} s  {chapter['title']}")


if __name__ == "__main__":
    main()
