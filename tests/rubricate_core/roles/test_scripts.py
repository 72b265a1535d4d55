import pytest

from rubricate_core.roles.scripts import check_scripts
from rubricate_core.text.split_document import as_document

ENGLISH = "We gave lights to 24 homes. Falls were rarer. The cost was low. Staff liked them. None broke. "


@pytest.mark.parametrize(
    ("text", "script"),
    [
        ("我们给二十四家养老院装了灯。", "Han"),
        ("Мы дали лампы 24 домам.", "Cyrillic"),
        ("ሙከራ አደረግን። We did.", "Ethiopic"),
    ],
)
def test_an_unlearnt_script_is_refused_by_name(text, script):
    with pytest.raises(ValueError, match=f"has not learnt the {script} script, but only Latin"):
        check_scripts(as_document(text), ["Latin"])


@pytest.mark.parametrize(
    "text", ["TNF-α, IL-1β, IFN-γ and δ rose by 5 μg.", ENGLISH + "人们都叫它夜灯。", "Größe ½ 🧪", ""]
)
def test_symbols_and_one_quoted_line_are_no_reason(text):
    assert check_scripts(as_document(text), ["Latin"]) is None
