"""Tell the files that hold no text, such as pictures and recordings, from those whose text we cannot read."""

import re

from .options import InputError, MediaError
from .source import Source

_PICTURES = [
    ".png",
    ".jpg",
    ".jpeg",
    ".gif",
    ".webp",
    ".bmp",
    ".tif",
    ".tiff",
    ".ico",
    ".heic",
    ".avif",
    ".psd",
    ".svg",
]
_RECORDINGS = [
    ".mp3",
    ".wav",
    ".m4a",
    ".aac",
    ".flac",
    ".ogg",
    ".oga",
    ".opus",
    ".wma",
    ".aiff",
    ".mp4",
    ".m4v",
    ".mov",
    ".mkv",
    ".webm",
    ".avi",
    ".wmv",
    ".mpg",
]
_PICTURE_START = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|....ftyp(?:heic|avif)", re.DOTALL)
_RECORDING_START = re.compile(
    rb"ID3[\x02-\x04]|RIFF....(?:WAVE|AVI )|fLaC[\0\x80]|OggS\0|\0...ftyp|\x1aE\xdf\xa3", re.DOTALL
)
_UNREAD_FORMATS = {
    b"PK\x03\x04": "a zip archive, but no document; unpack it, or save it as docx, pptx, xlsx or text",
    b"\xd0\xcf\x11\xe0": "an old or a password-protected Office file; save it as docx, pptx or xlsx, with no password",
    b"BZh9": "a bzip2 file; unpack it first",
    b"\xfd7zXZ": "an xz file; unpack it first",
    b"7z\xbc\xaf": "a 7-Zip archive; unpack it first",
    b"Rar!\x1a": "a RAR archive; unpack it first",
}
_CONTROL_BYTE = re.compile(rb"[\x01-\x06\x0e-\x19]")
_SAMPLE_BYTES = 8192


def refuse_binary(source: Source, advice: str = "", is_named_as_text: bool = False) -> None:
    """A file that `is_named_as_text` is a fault whatever it holds, and never one to pass over."""
    sample, no_text = source.head_bytes[:_SAMPLE_BYTES], InputError if is_named_as_text else MediaError
    is_raw = b"\0" in sample or bool(_CONTROL_BYTE.search(sample)) or b"\xff" in sample
    if _PICTURE_START.match(sample) or (source.suffix in _PICTURES and (is_raw or b"<svg" in sample)):
        kind = {b"\x89": "a PNG", b"\xff": "a JPEG"}.get(sample[:1], "an")
        raise no_text(f"{source.name} is {kind} image. If it shows text, run OCR on it first.")
    if _RECORDING_START.match(sample) or (source.suffix in _RECORDINGS and is_raw):
        raise no_text(f"{source.name} is a recording. Transcribe it first, as with Whisper, and give the subtitles.")
    for signature, description in _UNREAD_FORMATS.items():
        if sample.startswith(signature):
            raise InputError(f"{source.name} is {description}.{advice}")
    looks_binary = b"\0" in sample and (len(_CONTROL_BYTE.findall(sample)) > len(sample) / 100 or b"\0" * 4 in sample)
    if looks_binary and not source.encoding.lower().startswith(("utf-16", "utf-32")):
        is_archive = sample[257:262] == b"ustar"
        raise (InputError if is_archive else no_text)(
            f"{source.name} is binary data, which starts {sample[:12]!r}.{advice}"
        )
