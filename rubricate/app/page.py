"""The page: files or text in, and the report and its downloads out."""

import html
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import gradio as gr

from . import shelf
from .jobs import PASTED, Upload, run_job
from .tools import TOOLS, shown_errors

_CHOICES = [
    ("Chapters of a recording's subtitles", "chapters"),
    ("Sections of a document", "sections"),
    ("Roles of the sentences in abstracts", "roles"),
    ("Find answers to your labels", "find"),
    ("Find clauses in contracts", "clauses"),
]
_FRAME_STYLE = "width:100%;height:85vh;border:1px solid #999"
# Inside a frame, a link to a place in the report would otherwise load this page again.
_OWN_BASE = '<base href="about:srcdoc">'


def _uploads_field(folder: Path) -> Any:
    """It gives each file's name and content. Gradio itself would download any address that a request gives as a file.

    A subclass will not do: for each, Gradio writes a file beside its source.
    """

    def uploaded(path: Any) -> str:
        if not Path(path).resolve().is_relative_to(folder):
            raise gr.Error("Only uploaded files are read.", print_exception=False)
        return str(path)

    async def uploaded_later(path: Any) -> str:
        return uploaded(path)

    def read(payload: Any) -> list[Upload]:
        """From then on a file is only in memory, for another run."""
        files = [Path(uploaded(file.path)) for file in payload or ()]
        for file in filter(Path.is_file, files):
            shelf.uploads.put(str(file), data := file.read_bytes(), len(data))
            file.unlink()
        contents = [(file.name, shelf.uploads.get(str(file))) for file in files]
        if gone := [name for name, data in contents if data is None]:
            raise gr.Error(f"{html.escape(gone[0])} is no longer kept. Drop it in again.", print_exception=False)
        return contents

    field = gr.File(label="Files", file_count="multiple", height=190)
    field.async_move_resource_to_block_cache, field.preprocess = uploaded_later, read
    return field


def build_page(folder: Path, most_megabytes: int) -> gr.Blocks:
    """`folder` is Gradio's own, for uploads and downloads."""

    def run(files: Any, text: str, job: str, labels: str, progress: Any = gr.Progress()) -> Iterator[Any]:  # noqa: B008
        yield "", gr.File(visible=False), ""
        uploads = [*files, *([(PASTED, text.encode(errors="replace"))] if text and text.strip() else [])]
        progress(0, desc="Loading the model")
        with shown_errors():
            outcome = run_job(job, uploads, labels or "", True, lambda groups: progress.tqdm(groups, desc="Reading"))
            downloads = {f"{job}.xlsx": outcome.written("xlsx"), "report.html": outcome.written("html")}
            if job == "chapters":
                with suppress(ValueError):  # the only recording is broken, as the page says
                    downloads["chapters.txt"] = outcome.written("chapters")
        results = Path(tempfile.mkdtemp(dir=folder))
        for name, data in downloads.items():
            (results / name).write_bytes(data)
        report = downloads["report.html"].decode().replace("<head>", f"<head>{_OWN_BASE}", 1)
        frame = f'<iframe title="Report" style="{_FRAME_STYLE}" srcdoc="{html.escape(report)}"></iframe>'
        faults = "".join(f"<p><b>Not read:</b> {html.escape(error)}</p>" for error in outcome.errors[:20])
        yield faults, gr.File([str(file) for file in sorted(results.iterdir())], visible=True), frame

    with gr.Blocks(title="rubricate", analytics_enabled=False, fill_width=True) as page:
        gr.HTML(
            f"<h1>rubricate</h1><p>Drop in files, or paste a text. An upload may have {most_megabytes} MB. "
            f"Nothing is kept for more than {shelf.KEPT_SECONDS // 60} minutes after its last use.</p>"
        )
        with gr.Row():
            files = _uploads_field(folder)
            text = gr.Textbox(label="Or text", lines=6, max_lines=6)
        job = gr.Radio(_CHOICES, value="sections", label="What to do")
        labels = gr.Textbox(
            label="Your labels or questions, one a line",
            info="Optional for sections, and for contracts, where none means 26 kinds of clause.",
            lines=2,
        )
        start = gr.Button("Run", variant="primary")
        faults = gr.HTML(elem_id="faults")
        downloads = gr.File(
            label="The draft. Your changes are downloaded from the report below", file_count="multiple", visible=False
        )
        report = gr.HTML(min_height=120, elem_id="report")
        start.click(
            run,
            [files, text, job, labels],
            [faults, downloads, report],
            show_progress_on=report,
            api_visibility="private",
            concurrency_id="jobs",
        )
        for tool in TOOLS:
            gr.api(tool, api_name=tool.__name__, concurrency_id="jobs")
    return page
