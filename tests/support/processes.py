"""Run code in a new Python process."""

import json
import os
import socket
import subprocess
import sys

from tests.support.paths import PACKAGES, ROOT

# Makes the process behave as if this project had never been installed.
WITHOUT_OUR_PACKAGES = f"import sys; sys.modules.update(dict.fromkeys({PACKAGES!r}))\n"


def start(arguments, env=None, cwd=None):
    environment = {**os.environ, "PYTHONPATH": str(ROOT), **(env or {})}
    return subprocess.Popen(
        [sys.executable, *map(str, arguments)],
        env=environment,
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def finish(process, returncode=0):
    try:
        stdout, stderr = process.communicate(timeout=400)
    finally:
        process.kill()
    assert process.returncode == returncode, stderr
    return stdout


def run(arguments, env=None, cwd=None, returncode=0):
    return finish(start(arguments, env, cwd), returncode)


def run_json(code, *arguments, env=None, cwd=None):
    """The JSON on the last line that `code` prints."""
    return json.loads(run(["-c", code, *arguments], env, cwd).splitlines()[-1])


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
