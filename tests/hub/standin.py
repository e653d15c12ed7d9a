"""A Hugging Face Hub on loopback: as much of its API as publishing, downloading and `datasets` use."""

import base64
import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread
from urllib.parse import unquote, urlsplit

from huggingface_hub import RepoCard

USER = "tester"
WRITE_TOKEN, READ_TOKEN, NARROW_TOKEN = "hf_standinwrite", "hf_standinread", "hf_standinnarrow"
ROLES = {WRITE_TOKEN: "write", READ_TOKEN: "read", NARROW_TOKEN: "fineGrained"}


def is_large(name):
    return name.endswith((".safetensors", ".parquet"))


def object_id(name, content):
    if is_large(name):
        return hashlib.sha256(content).hexdigest()
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


@dataclass
class Repo:
    files: dict[str, bytes] = field(default_factory=dict)
    private: bool = False
    gated: bool = False
    commits: list[str] = field(default_factory=lambda: ["initial commit"])

    @property
    def sha(self):
        ids = sorted((name, object_id(name, content)) for name, content in self.files.items())
        return hashlib.sha1(repr(ids).encode()).hexdigest()


class Refusal(Exception):
    def __init__(self, status, message, code=None):
        self.reply = status, {"error": message}, {"X-Error-Message": message, "X-Error-Code": code or "Other"}


class StandInHub(ThreadingHTTPServer):
    """`hang_on` and `fail_on` are parts of a path that get no answer, or a 500."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.models, self.datasets, self.large_files = {}, {}, {}
        self.requests = []
        self.hang_on = self.fail_on = None
        self.stopped = Event()
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def stop(self):
        self.stopped.set()
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        hub, path = self.server, unquote(urlsplit(self.path).path)
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.role = ROLES.get(self.headers.get("Authorization", "").removeprefix("Bearer "))
        hub.requests.append((self.command, path))
        if hub.hang_on and hub.hang_on in path:
            hub.stopped.wait(600)
            return
        try:
            status, content, headers = self.route(path)
        except Refusal as refusal:
            status, content, headers = refusal.reply
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(content)}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else content)

    do_GET = do_HEAD = do_POST = do_PUT = answer

    def log_message(self, *arguments):
        pass

    def route(self, path):
        if self.server.fail_on and self.server.fail_on in path:
            raise Refusal(500, "Internal error")
        if match := re.fullmatch(r"/(datasets/)?([^/]+/[^/]+)/resolve/([^/]+)/(.+)", path):
            return self.download(
                self.repo("datasets" if match[1] else "models", match[2]), match[3], match[4]
            )
        if match := re.fullmatch(r"/api/(models|datasets)/([^/]+/[^/]+)/?([^/]*)/?[^/]*/?(.*)", path):
            return 200, self.about_repo(*match.groups()), {}
        return 200, self.about_hub(path), {}

    def about_hub(self, path):
        hub = self.server
        if path == "/api/whoami-v2":
            if not self.role:
                raise Refusal(401, "Invalid credentials in Authorization header")
            return {"name": USER, "orgs": [], "auth": {"accessToken": {"role": self.role}}}
        if path == "/api/validate-yaml":
            RepoCard(json.loads(self.body)["content"])
            return {}
        if path == "/api/repos/create":
            asked = json.loads(self.body)
            name, dataset = f"{asked['organization']}/{asked['name']}", asked.get("type") == "dataset"
            self.check_writer(name)
            if name in (repos := hub.datasets if dataset else hub.models):
                raise Refusal(409, "You already created this repo")
            repos[name] = Repo(private=asked.get("visibility") == "private" or asked.get("private", False))
            return {"url": f"{hub.url}/{'datasets/' * dataset}{name}"}
        if path.endswith(".git/info/lfs/objects/batch"):
            objects = json.loads(self.body)["objects"]
            for wanted in objects:
                wanted["actions"] = {"upload": {"href": f"{hub.url}/large/{wanted['oid']}"}}
            return {"objects": objects}
        if path.startswith("/large/"):
            hub.large_files[hashlib.sha256(self.body).hexdigest()] = self.body
            return {}
        raise Refusal(404, "No such page")

    def about_repo(self, kind, name, action, folder):
        repo = self.repo(kind, name)
        if action in ("preupload", "commit", "settings"):
            self.check_writer(name)
        match action:
            case "" | "revision":
                return self.info(name, repo)
            case "auth-check":
                return self.check_gate(repo)
            case "tree" | "paths-info":
                return self.tree(repo, folder, everything=action == "paths-info")
            case "commits":
                commit = {"id": repo.sha, "authors": [], "date": "2025-01-01T00:00:00.000Z", "message": ""}
                return [{**commit, "title": title} for title in reversed(repo.commits)]
            case "settings":
                repo.private = json.loads(self.body)["visibility"] == "private"
                return {}
            case "preupload":
                return {"files": [self.upload_mode(repo, f["path"]) for f in json.loads(self.body)["files"]]}
            case "commit":
                self.commit(repo)
                url = f"{self.server.url}/{'datasets/' * (kind == 'datasets')}{name}/commit/{repo.sha}"
                return {"commitUrl": url, "commitOid": repo.sha}
        raise Refusal(404, "No such page")

    def repo(self, kind, name):
        repo = getattr(self.server, kind).get(name)
        if repo is None or (repo.private and not self.role):
            raise Refusal(404 if self.role else 401, "Repository not found", "RepoNotFound")
        return repo

    def check_writer(self, name):
        if self.role != "write" or not name.startswith(f"{USER}/"):
            raise Refusal(403, f"You don't have the rights to write under {name.split('/')[0]}")

    def check_gate(self, repo):
        if repo.gated and not self.role:
            raise Refusal(401, "Access to this model is restricted", "GatedRepo")

    def info(self, name, repo):
        card = RepoCard(repo.files["README.md"].decode()).data.to_dict() if "README.md" in repo.files else {}
        siblings = [{"rfilename": path, "size": len(content)} for path, content in repo.files.items()]
        state = {"id": name, "sha": repo.sha, "private": repo.private, "gated": repo.gated and "manual"}
        if size := len(repo.files.get("model.safetensors", b"")):
            state["safetensors"] = {"total": size // 4, "parameters": {"F32": size // 4}}
        return {**state, "siblings": siblings, "cardData": card, "tags": card.get("tags", [])}

    def tree(self, repo, folder, everything):
        entries = {}
        for path, content in repo.files.items():
            entries[path] = {"type": "file", "size": len(content), "oid": object_id(path, content)}
            if "/" in path:
                entries[path.rpartition("/")[0]] = {"type": "directory", "oid": "0" * 40}
        if everything:
            chosen = [path for path in entries if path in re.split("[=&]", unquote(self.body.decode()))]
        elif "recursive=true" in self.path.lower():
            chosen = [path for path in entries if not folder or path.startswith(f"{folder}/")]
        else:
            chosen = [path for path in entries if path.rpartition("/")[0] == folder]
        return [{"path": path, **entries[path]} for path in chosen]

    def upload_mode(self, repo, path):
        known = object_id(path, repo.files[path]) if path in repo.files else None
        mode = "lfs" if is_large(path) else "regular"
        return {"path": path, "uploadMode": mode, "shouldIgnore": False, "oid": known}

    def commit(self, repo):
        for line in map(json.loads, self.body.splitlines()):
            value = line["value"]
            match line["key"]:
                case "header":
                    repo.commits.append(value["summary"])
                case "file":
                    repo.files[value["path"]] = base64.b64decode(value["content"])
                case "lfsFile":
                    repo.files[value["path"]] = self.server.large_files[value["oid"]]
                case "deletedFile":
                    del repo.files[value["path"]]

    def download(self, repo, revision, name):
        self.check_gate(repo)
        if revision not in ("main", repo.sha):
            raise Refusal(404, "Revision not found", "RevisionNotFound")
        if name not in repo.files:
            raise Refusal(404, "Entry not found", "EntryNotFound")
        content = repo.files[name]
        headers = {"ETag": f'"{object_id(name, content)}"', "X-Repo-Commit": repo.sha}
        if span := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "")):
            return 206, content[int(span[1]) : int(span[2] or len(content)) + 1], headers
        return 200, content, headers
