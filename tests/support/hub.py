"""A stand-in for the Hub: enough of its API for the real client to push and load. It checks no tokens."""

import base64
import hashlib
import json
import re
from urllib.parse import parse_qs, unquote, urlsplit

from tests.support.servers import QuietHandler, serve

_API = re.compile(r"/api/(models|datasets)/([^/]+/[^/]+)(?:/([\w-]+)(?:/([^/]+)/?(.*))?)?")
_FILE = re.compile(r"/(datasets/)?([^/]+/[^/]+)/resolve/[^/]+/(.+)")


def serve_hub():
    """`server.repos` maps ("models" or "datasets", id) to {path: bytes}."""
    return serve(_Hub, repos={}, blobs={}, requests=[], private={})


def hub_environment(server, cache):
    return {"HF_ENDPOINT": server.url, "HF_HUB_OFFLINE": "0", "HF_HOME": str(cache), "HF_TOKEN": "hf_made_up"}


def _digest(data):
    return hashlib.sha1(data).hexdigest()


def _commit(files):
    return _digest(json.dumps({path: _digest(data) for path, data in sorted(files.items())}).encode())


def _entry(path, data):
    return {"type": "file", "path": path, "size": len(data), "oid": _digest(data)}


class _Hub(QuietHandler):
    def json(self, value, status=200):
        self.reply(json.dumps(value).encode(), status, {"Content-Type": "application/json"})

    def missing(self, code, headers=()):
        self.reply(b"{}", 404, {"X-Error-Code": code, **dict(headers)})

    def body(self):
        return self.rfile.read(int(self.headers.get("Content-Length", 0)))

    def do_PUT(self):
        self.server.blobs[self.path.rpartition("/")[2]] = self.body()
        self.reply()

    def do_POST(self):
        path, body = unquote(urlsplit(self.path).path), self.body()
        if path == "/api/repos/create":
            return self.create(json.loads(body))
        if path == "/api/validate-yaml":
            return self.json({"errors": [], "warnings": []})
        if path.endswith("/info/lfs/objects/batch"):
            objects = [
                {**blob, "actions": {"upload": {"href": f"{self.server.url}/blobs/{blob['oid']}"}}}
                for blob in json.loads(body)["objects"]
            ]
            return self.json({"objects": objects})
        kind, repo, action, *_ = _API.fullmatch(path).groups()
        files = self.server.repos[kind, repo]
        if repo.startswith("full/"):
            return self.json({"error": "the storage limit is reached"}, 403)
        if action == "preupload":
            paths = [file["path"] for file in json.loads(body)["files"]]
            modes = {path: "lfs" if path.endswith((".safetensors", ".parquet")) else "regular" for path in paths}
            return self.json({"files": [{"path": p, "uploadMode": m, "shouldIgnore": False} for p, m in modes.items()]})
        if action == "paths-info":
            paths = json.loads(body)["paths"] if body.startswith(b"{") else parse_qs(body.decode())["paths"]
            return self.json([_entry(path, files[path]) for path in paths if path in files])
        for line in map(json.loads, body.splitlines()):
            if line["key"] == "file":
                files[line["value"]["path"]] = base64.b64decode(line["value"]["content"])
            elif line["key"] == "lfsFile":
                files[line["value"]["path"]] = self.server.blobs[line["value"]["oid"]]
        return self.json(
            {"commitUrl": f"{self.server.url}/{repo}/commit/{_commit(files)}", "commitOid": _commit(files)}
        )

    def create(self, request):
        repo = f"{request.get('organization') or 'someone'}/{request['name']}"
        if repo.startswith("forbidden/"):
            return self.json({"error": "no rights to this namespace"}, 403)
        kind = "datasets" if request.get("type") == "dataset" else "models"
        self.server.repos.setdefault((kind, repo), {})
        self.server.private.setdefault(repo, bool(request.get("private")) or request.get("visibility") == "private")
        return self.json({"url": f"{self.server.url}/{'datasets/' * (kind == 'datasets')}{repo}"})

    def do_GET(self):
        self.server.requests.append((self.path, self.headers.get("Authorization")))
        path = unquote(urlsplit(self.path).path)
        if match := _API.fullmatch(path):
            return self.describe(*match.groups())
        if not (match := _FILE.fullmatch(path)):
            return self.missing("RepoNotFound")
        files = self.server.repos.get(("datasets" if match[1] else "models", match[2]))
        if files is None:
            return self.missing("RepoNotFound")
        headers = {"X-Repo-Commit": _commit(files)}
        if match[3] not in files:
            return self.missing("EntryNotFound", headers)
        return self.reply(files[match[3]], headers={**headers, "ETag": f'"{_digest(files[match[3]])}"'})

    do_HEAD = do_GET

    def describe(self, kind, repo, action, revision, folder):
        files = self.server.repos.get((kind, repo))
        if files is None:
            return self.missing("RepoNotFound")
        if action != "tree":
            return self.json({"id": repo, "sha": _commit(files), "siblings": [{"rfilename": path} for path in files]})
        prefix = f"{folder}/" if folder else ""
        inside = {path: data for path, data in files.items() if path.startswith(prefix)}
        if not inside and folder:
            return self.missing("EntryNotFound")
        folders = {prefix + path[len(prefix) :].split("/")[0] for path in inside} - set(inside)
        is_recursive = "recursive=true" in self.path.lower()
        listed = [_entry(path, data) for path, data in inside.items() if is_recursive or "/" not in path[len(prefix) :]]
        return self.json([{"type": "directory", "path": path, "oid": "0" * 40} for path in folders] + listed)
