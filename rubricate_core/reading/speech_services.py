"""The answers of speech services, as rows with a `start`, an `end`, a `text` and a `speaker`."""

from typing import Any

Row = dict[str, Any]


def service_rows(answer: dict[str, Any]) -> list[Row]:
    """None if it is no such answer."""
    results = answer.get("results") or (
        answer["response"].get("results") if isinstance(answer.get("response"), dict) else None
    )
    try:
        if isinstance(results, dict) and "channels" in results:
            return _deepgram(results)
        if isinstance(results, dict) and "transcripts" in results:
            return _aws(results)
        if isinstance(results, list) and "alternatives" in results[0]:
            return _google(results)
        if "words" in answer and {"audio_duration", "audio_url", "acoustic_model", "utterances"} & answer.keys():
            return [_row(word["start"] / 1000, word["end"] / 1000, word["text"], word) for word in answer["words"]]
        if "monologues" in answer:
            return _rev(answer["monologues"])
    except (AttributeError, LookupError, TypeError, ValueError):
        pass
    return []


def _row(start: Any, end: Any, text: str, holder: Row, speaker_key: str = "speaker") -> Row:
    return {"start": start, "end": end, "text": text, "speaker": holder.get(speaker_key)}


def _deepgram(results: Row) -> list[Row]:
    channels = [channel["alternatives"][0]["words"] for channel in results["channels"]]
    rows = [
        _row(word["start"], word["end"], word.get("punctuated_word", word["word"]), word)
        | ({"speaker": f"Channel {number}"} if len(channels) > 1 else {})
        for number, words in enumerate(channels, start=1)
        for word in words
    ]
    return sorted(rows, key=lambda row: row["start"])


def _aws(results: Row) -> list[Row]:
    turns = (results.get("speaker_labels") or {}).get("segments", ())
    labelled = {word["start_time"]: word for turn in turns for word in turn.get("items", ())}
    rows: list[Row] = []
    for item in results["items"]:
        text = item["alternatives"][0]["content"]
        if "start_time" in item:
            holder = labelled.get(item["start_time"], item)
            rows.append(_row(item["start_time"], item["end_time"], text, holder, "speaker_label"))
        elif rows:
            rows[-1]["text"] += text
    return rows


def _google(results: list[Row]) -> list[Row]:
    best = [(result, result["alternatives"][0]) for result in results if result.get("alternatives")]
    # With speakers told apart, the last result has all the words again.
    if len(best) > 1 and best[-1][1].get("words") and not best[-1][1].get("transcript"):
        best = best[-1:]
    rows: list[Row] = []
    for result, said in best:
        for word in said.get("words", ()):
            speaker = {"speaker": word.get("speakerLabel") or word.get("speakerTag") or word.get("speaker_tag")}
            rows.append(_row(_google_time(word, "start"), _google_time(word, "end"), word["word"], speaker))
        if not said.get("words") and said.get("transcript"):
            rows.append(_row(rows[-1]["end"] if rows else 0, _google_time(result, "resultend"), said["transcript"], {}))
    return rows


def _google_time(holder: Row, name: str) -> float:
    time = next((value for key, value in holder.items() if key.lower().replace("_", "").startswith(name)), "0s")
    if isinstance(time, dict):
        return float(time.get("seconds", 0)) + time.get("nanos", 0) / 1e9
    return float(str(time).rstrip("s"))


def _rev(monologues: list[Row]) -> list[Row]:
    rows: list[Row] = []
    for turn in monologues:
        for element in turn["elements"]:
            if "ts" in element:
                rows.append(_row(element["ts"], element["end_ts"], element["value"], turn))
            elif rows:
                rows[-1]["text"] += element["value"]
    return rows
