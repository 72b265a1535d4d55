"""Start the app: on loopback, with nothing reported or shared, and with a folder of its own that is emptied."""

import ipaddress
import os
import signal
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from .shelf import KEPT_SECONDS, outlines, uploads

LOOPBACK, PORT, MOST_MEGABYTES = "127.0.0.1", 7860, 50
_SECONDS_BETWEEN_SWEEPS = 20


class _Guard:
    """Refuses a request that is too large; and, on loopback, one from another site's page or under another's name."""

    def __init__(self, app: Any, most_bytes: int, is_local: bool) -> None:
        self._app, self._most_bytes, self._is_local = app, most_bytes, is_local

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        from starlette.exceptions import HTTPException
        from starlette.responses import PlainTextResponse

        headers = {name.decode(): value.decode("latin-1") for name, value in scope.get("headers", ())}
        hosts = [f"//{headers.get('host', LOOPBACK)}", *([headers["origin"]] if "origin" in headers else [])]
        too_large, size = f"An upload may have {self._most_bytes >> 20} MB.", 0
        # Base64 takes a third more.
        limit = self._most_bytes * 4 // 3 + (1 << 16)

        async def counted() -> Any:
            nonlocal size
            if (size := size + len((message := await receive()).get("body", b""))) > limit:
                raise HTTPException(413, too_large)
            return message

        if self._is_local and not all(_is_loopback(urlsplit(host).hostname or "") for host in hosts):
            await PlainTextResponse("This server answers only on this computer.", 403)(scope, receive, send)
        elif int(headers.get("content-length", 0)) > limit:
            await PlainTextResponse(too_large, 413)(scope, receive, send)
        else:
            await self._app(scope, counted, send)


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def serve(
    port: int = PORT, host: str = LOOPBACK, most_megabytes: int = MOST_MEGABYTES, opens_browser: bool = False
) -> None:
    """Run until interrupted."""
    with tempfile.TemporaryDirectory(prefix="rubricate-") as name:
        folder = Path(name).resolve()
        # Gradio reads these as it is imported.
        os.environ.update(GRADIO_ANALYTICS_ENABLED="False", GRADIO_TEMP_DIR=str(folder), GRADIO_ALLOWED_PATHS="")
        try:
            import gradio
            from starlette.middleware import Middleware
        except ImportError as error:
            raise OSError('This needs the extra serve: pip install ".[serve]", in a clone of rubricate.') from error
        from .page import build_page

        page = build_page(folder, most_megabytes)
        _, url, _ = page.launch(
            server_name=host,
            server_port=port,
            share=False,
            inbrowser=opens_browser,
            mcp_server=True,
            max_file_size=most_megabytes << 20,
            app_kwargs={"middleware": [Middleware(_Guard, most_megabytes << 20, _is_loopback(host))]},
            theme=gradio.themes.Default(font=["system-ui", "sans-serif"], font_mono=["monospace"]),
            footer_links=["api"],
            run_history=False,
            enable_monitoring=False,
            ssr_mode=False,
            quiet=True,
            prevent_thread_lock=True,
        )
        print(f"rubricate is at {url}, and its MCP tools at {url}gradio_api/mcp/. Ctrl+C stops it.", flush=True)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        try:
            while True:
                time.sleep(_SECONDS_BETWEEN_SWEEPS)
                remove_older(folder, KEPT_SECONDS)
                uploads.sweep()
                outlines.sweep()
        finally:
            page.close(verbose=False)


def remove_older(folder: Path, seconds: float) -> None:
    """Also the uploads that were never run."""
    for path in sorted(folder.rglob("*"), reverse=True):
        with suppress(OSError):  # a folder that still has a file
            if time.time() - path.stat().st_mtime >= seconds:
                path.rmdir() if path.is_dir() else path.unlink()
