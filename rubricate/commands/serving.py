"""`rubricate serve`."""

import argparse
import sys
from typing import Any

from ..app.server import LOOPBACK, MOST_MEGABYTES, PORT, serve
from .shared import whole_number


def add_commands(commands: Any) -> None:
    parser = commands.add_parser("serve", help="open a local page for all this, with an HTTP API and MCP tools")
    parser.set_defaults(run=_serve)
    parser.add_argument("--port", type=whole_number(1), default=PORT, metavar="N", help="default: %(default)s")
    parser.add_argument("--host", default=LOOPBACK, help="0.0.0.0 lets other computers in, with no password")
    parser.add_argument(
        "--max-upload-mb", type=whole_number(1), default=MOST_MEGABYTES, metavar="N", help="default: %(default)s"
    )


def _serve(args: argparse.Namespace) -> None:
    serve(args.port, args.host, args.max_upload_mb, opens_browser=sys.stdout.isatty())
