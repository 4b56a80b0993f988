"""Globus Auth, Compute and Transfer on loopback, strict about their documented forms. It really runs the functions.

Usage: globus_server.py FOLDER. It prints its port, and serves until its standard input closes. In FOLDER:
  requests     a line for each request: seconds, method, path, status
  violations   a line for each breach of the rules, which no test may leave
  faults       read before each request; each line "WORD FAULT" is used up by the next path that holds the word
  status.json  the endpoint's status, if it is there;  hold: tasks wait while it is there;  forget: results are gone
  owner        the identity whose personal endpoint it is;  template: the values that its template requires, as JSON
  crowded      the user's other transfers fill the queue while it is there;  transfers: a line for each, with its size
The collection "there" is a mapped one, which asks for consent. "guest" shows only FOLDER/home/shared.
"""
from __future__ import annotations

import base64
import filecmp
import json
import os
import shutil
import sys
import threading
import time
import traceback
import urllib.parse
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]

FOLDER = Path(sys.argv[1])
ENDPOINT = "11111111-1111-4111-8111-111111111111"
COLLECTIONS = {"here": Path("/"), "there": Path("/"), "guest": FOLDER / "home/shared"}
TRANSFER_SCOPE = "urn:globus:auth:scope:transfer.api.globus.org:all"
SCOPES = {"https://auth.globus.org/scopes/facd7ccc-c5f4-42aa-916b-a0e270e2c2a9/all": "funcx_service",
          TRANSFER_SCOPE: "transfer.api.globus.org"}
CONSENT = TRANSFER_SCOPE + "[*https://auth.globus.org/scopes/there/data_access]"
LOCK = threading.Lock()


@dataclass
class Token:
    identity: str
    server: str
    scopes: list[str] = field(default_factory=list)


tokens = {"token-of-user-compute": Token("user", "funcx_service"),
          "token-of-user-transfer": Token("user", "transfer.api.globus.org")}
functions: dict[str, Any] = {}
tasks: dict[str, Json] = {}
groups: dict[str, list[str]] = {}
submissions: dict[str, str | None] = {}
transfers: dict[str, Json] = {}
compute_times: list[float] = []
transfer_times: list[float] = []
transfer_polls: dict[str, float] = {}


class Refusal(Exception):
    def __init__(self, status: int, reason: str, code: str = "REFUSED", **more: Any) -> None:
        self.status, self.reason, self.more = status, reason, {"code": code, **more}


def log(name: str, line: str) -> None:
    with open(FOLDER / name, "a") as file:
        print(line, file=file)


def require(rule: object, breach: str, status: int = 422) -> None:
    if not rule:
        log("violations", breach)
        raise Refusal(status, breach)


def unframe(text: str) -> list[str]:
    buffers = []
    while text:
        length, _, text = text.partition("\n")
        require(length.isdigit() and int(length) <= len(text), "a frame's length is not in code points")
        buffers.append(text[:int(length)])
        text = text[int(length):]
    return buffers


def work(task: Json, function: Any, arguments: list[Any], as_json: bool) -> None:
    while (FOLDER / "hold").exists():
        time.sleep(0.02)
    task["status"] = "waiting-for-launch"  # The last that an endpoint says of it until it is over.
    try:
        value = function(*arguments[0], **arguments[1])
        result = "11\n" + json.dumps(value) if as_json else "00\ngASVDAAAAAAAAAB9lIwDc3VtlEsycy4=\n"
        if len(result) > 10485760:
            raise ValueError("MaxResultSizeExceeded")
        task.update(result=result, completion_t=str(time.time()), status="SUCCESS")
    except Exception:
        task.update(exception=traceback.format_exc(), status="failed")


def register(body: Json) -> Json:
    require(body.get("function_name") and {"python_version", "sdk_version"} <= body.get("meta", {}).keys() and
            body["meta"].get("serde_identifier") == "st", "a function lacks a required field")
    buffers = unframe(body["function_code"])
    require(len(buffers) == 1 and buffers[0].startswith("st\n"), "a function is not one frame of source")
    name, _, source = buffers[0][3:].partition(":")
    scope: Json = {}
    exec(source, scope)
    functions[key := str(uuid.uuid4())] = scope[name]
    return {"function_uuid": key}


def render_template(body: Json) -> None:
    template = FOLDER / "template"
    if not template.exists():
        return
    if body.get("user_endpoint_config") != json.loads(template.read_text()):
        raise Refusal(422, "Failed to start or unexpected error: user_endpoint_config does not fit the schema")
    runtime = body.get("user_runtime", {})
    require({"globus_compute_sdk_version", "globus_sdk_version", "python_version", "python", "platform"} <=
            runtime.keys() and len(runtime["python"]["version_tuple"]) == 3, "'user_runtime' is undefined")


def submit(body: Json) -> Json:
    render_template(body)
    group = body.get("task_group_id") or str(uuid.uuid4())
    require("task_group_id" not in body or group in groups, "unknown task group", 404)
    as_json = body.get("result_serializers") == ["globus_compute_sdk.serialize.concretes.JSONData"]
    made: dict[str, list[str]] = {}
    for function, payloads in body["tasks"].items():
        require(function in functions, "unknown function", 404)
        require(len(payloads) <= 128, "too many tasks")
        for payload in payloads:
            buffers = unframe(payload)
            require([buffer[:4] for buffer in buffers] == ["11\n[", "11\n{"], "a payload is not two JSON frames")
            key = str(uuid.uuid4())
            tasks[key] = {"task_id": key, "status": "waiting-for-ep"}
            made.setdefault(function, []).append(key)
            groups.setdefault(group, []).insert(0, key)  # Nothing promises the order of submission.
            arguments = [json.loads(buffer[3:]) for buffer in buffers]
            threading.Thread(target=work, args=(tasks[key], functions[function], arguments, as_json),
                             daemon=True).start()
    return {"request_id": str(uuid.uuid4()), "task_group_id": group, "endpoint_id": ENDPOINT, "tasks": made}


def status_of(key: str) -> Json:
    if key not in tasks or (FOLDER / "forget").exists():
        return {"task_id": key, "status": "Failed", "reason": "Unknown task id"}
    return dict(tasks[key])


def compute(token: Token, method: str, path: str, body: Json) -> Json:
    compute_times.append(time.monotonic())
    require(len(compute_times) <= 20 or compute_times[-1] - compute_times[-21] > 10, "over 20 requests in 10 s", 429)
    if "/endpoints/" in path and ENDPOINT not in path:
        raise Refusal(404, "no such endpoint")
    owner = FOLDER / "owner"
    if "/endpoints/" in path and owner.exists() and owner.read_text() != token.identity:
        raise Refusal(403, f"Unauthorized access to endpoint {ENDPOINT}", "ENDPOINT_ACCESS_FORBIDDEN")
    status = FOLDER / "status.json"
    match method, path.replace(ENDPOINT, "ID").split("/")[1:]:
        case "POST", ["v3", "functions"]:
            return register(body)
        case "POST", ["v3", "endpoints", "ID", "submit"]:
            return submit(body)
        case "POST", ["v2", "batch_status"]:
            require(0 < len(body["task_ids"]) <= 128, "too many or too few ids")
            return {"response": "batch", "results": {key: status_of(key) for key in body["task_ids"]}}
        case "GET", ["v2", "taskgroup", group] if group in groups:
            return {"taskgroup_id": group, "tasks": [{"id": key, "created_at": ""} for key in groups[group]]}
        case "GET", ["v2", "endpoints", "ID", "status"]:
            manager = {"status": "online", "details": {"total_workers": 0, "idle_workers": 0}}
            return dict(json.loads(status.read_text())) if status.exists() else manager
        case "GET", ["v2", "endpoints", "ID"]:
            return {"name": "test", "multi_user": False, "endpoint_version": "4.15.0"}
        case "GET", ["v3", "endpoints", "ID", "allowed_functions"]:
            return {"endpoint_id": ENDPOINT, "restricted": False, "functions": []}
    require(False, f"no route {method} {path}", 404)
    return {}


def locate(token: Token, collection: str, path: str) -> Path:
    if collection not in COLLECTIONS:
        raise Refusal(404, "no such collection", "EndpointNotFound")
    if collection == "there" and CONSENT not in token.scopes:
        raise Refusal(403, "Missing required data_access consent", "ConsentRequired", required_scopes=[CONSENT])
    require(path.startswith("/"), "a path is not absolute", 400)
    root = COLLECTIONS[collection]
    if (path + "/").startswith("/~/"):
        return (root if collection == "guest" else Path(os.environ["HOME"])) / path[3:]
    return root / path[1:]


def is_up_to_date(source: Path, target: Path, level: int | None) -> bool:
    if level is None or not target.exists():
        return False
    filecmp.clear_cache()
    ours, theirs = source.stat(), target.stat()
    return not [False, ours.st_size != theirs.st_size,
                ours.st_size != theirs.st_size or int(ours.st_mtime) > int(theirs.st_mtime),
                not filecmp.cmp(source, target, shallow=False)][level]


def copy(token: Token, body: Json) -> Json:
    task: Json = {"status": "SUCCEEDED", "bytes_transferred": 0, "files_skipped": 0, "nice_status": None}
    items = [(locate(token, body["source_endpoint"], item["source_path"]),
              locate(token, body["destination_endpoint"], item["destination_path"]), item) for item in body["DATA"]]
    for source, target, item in items:
        require(item["DATA_TYPE"] == "transfer_item", "not a transfer item", 400)
        if not source.exists():
            return {**task, "status": "ACTIVE", "nice_status": "FILE_NOT_FOUND"}
        require(source.is_dir() == bool(item.get("recursive")), "recursive is for folders, which need it", 400)
        for file in [path for path in source.rglob("*") if path.is_file()] if source.is_dir() else [source]:
            copied = target / file.relative_to(source)
            if is_up_to_date(file, copied, body.get("sync_level")):
                task["files_skipped"] += 1
            else:
                copied.parent.mkdir(parents=True, exist_ok=True)
                (shutil.copy2 if body.get("preserve_timestamp") else shutil.copy)(file, copied)
                task["bytes_transferred"] += file.stat().st_size
    return task


def begin_transfer(token: Token, body: Json) -> Json:
    require(body.get("DATA_TYPE") == "transfer" and body.get("submission_id") in submissions and body["DATA"] and
            body.get("sync_level", 0) in range(4), "a bad transfer", 400)
    if earlier := submissions[body["submission_id"]]:
        return {"code": "Duplicate", "task_id": earlier}
    if (FOLDER / "crowded").exists():
        raise Refusal(409, "too many pending jobs", "ClientError.Conflict.TooManyPendingJobs")
    # A task is pending here until its first poll, and one that is stuck until it is cancelled.
    pending = sum(key not in transfer_polls or task["status"] == "ACTIVE" for key, task in transfers.items())
    require(pending < 100, "over 100 pending transfers", 409)
    transfers[key := str(uuid.uuid4())] = copy(token, body)
    submissions[body["submission_id"]] = key
    log("transfers", str(len(body["DATA"])))
    return {"code": "Accepted", "task_id": key}


def transfer(token: Token, method: str, path: str, body: Json) -> Json:
    transfer_times.append(time.monotonic())
    require(len(transfer_times) <= 200 or transfer_times[-1] - transfer_times[-201] > 10,
            "over 20 requests a second, metered over 10 s", 429)
    path, _, query = path.partition("?")
    match method, path.split("/")[2:]:
        case "GET", ["operation", "endpoint", collection, "ls"]:
            folder = locate(token, collection, urllib.parse.parse_qs(query)["path"][0])
            if not folder.is_dir():
                raise Refusal(404, "Directory not found on endpoint", "ClientError.NotFound")
            return {"DATA_TYPE": "file_list", "DATA": [{"DATA_TYPE": "file", "name": name}
                                                       for name in os.listdir(folder)[:1]]}
        case "GET", ["submission_id"]:
            submissions[key := str(uuid.uuid4())] = None
            return {"value": key}
        case "POST", ["transfer"]:
            return begin_transfer(token, body)
        case "GET", ["task", key] if key in transfers:
            require(time.monotonic() - transfer_polls.get(key, 0) >= 1, "a transfer polled twice in a second", 429)
            transfer_polls[key] = time.monotonic()
            return transfers[key]
        case "POST", ["task", key, "cancel"] if key in transfers:
            transfers[key].update(status="FAILED", fatal_error={"code": "CANCELED", "description": "canceled"})
            return {"code": "Canceled"}
    require(False, f"no route {method} {path}", 404)
    return {}


def log_in(authorization: str, form: dict[str, list[str]]) -> Json:
    given = base64.b64decode(authorization.removeprefix("Basic ")).decode()
    if given != "test-client:test-secret":
        raise Refusal(401, f"invalid_client {given} {authorization}")  # As careless as a service could be.
    require(form.get("grant_type") == ["client_credentials"], "wrong grant", 400)
    by_server: dict[str, list[str]] = {"auth.globus.org": ["openid"]}
    for scope in form["scope"][0].split():
        require(scope.partition("[")[0] in SCOPES, "an unknown scope", 400)
        by_server.setdefault(SCOPES[scope.partition("[")[0]], []).append(scope)
    granted = []
    for server, scopes in by_server.items():
        tokens[token := "token-" + uuid.uuid4().hex] = Token("test-client", server, scopes)
        granted.append({"access_token": token, "expires_in": 172800, "resource_server": server})
    return {**granted[0], "other_tokens": granted[1:]}


def take_fault(path: str) -> str:
    file = FOLDER / "faults"
    lines = file.read_text().splitlines() if file.exists() else []
    for line in lines:
        word, fault = line.split()
        if word in path:
            lines.remove(line)
            file.write_text("\n".join(lines))
            return fault
    return ""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self, content: bytes, fault: str) -> Json:
        authorization = self.headers.get("Authorization", "")
        if fault.isdigit():
            raise Refusal(int(fault), "refused with " + authorization)
        if fault == "expire":
            tokens.clear()
        if self.path == "/v2/oauth2/token":
            return log_in(authorization, urllib.parse.parse_qs(content.decode()))
        server = "transfer.api.globus.org" if self.path.startswith("/v0.10/") else "funcx_service"
        holder = tokens.get(authorization.removeprefix("Bearer "))
        if holder is None:
            raise Refusal(401, "the token has expired")
        require(holder.server == server, "a token for another service", 403)
        require(self.headers["User-Agent"] and (self.command == "GET" or self.headers["Content-Length"]), "no header")
        require(len(content) <= 10_000_000, "TASK_PAYLOAD_TOO_LARGE", 413)
        require(b"test-secret" not in content and b"token-" not in content, "a secret in a body")
        route = compute if server == "funcx_service" else transfer
        return route(holder, self.command, self.path, json.loads(content or "{}"))

    def do_GET(self) -> None:
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with LOCK:
            fault = take_fault(self.path)
            try:
                status, body = 200, self.answer(content, fault)
            except Refusal as refusal:
                status, body = refusal.status, {"status": "Failed", "reason": refusal.reason, **refusal.more}
            log("requests", f"{time.monotonic()} {self.command} {self.path} {status}")
        if fault == "hang-up":
            self.close_connection = True
            return
        text = json.dumps(body).encode()
        self.send_response(status)
        if status in (429, 503):
            self.send_header("Retry-After", "2")
        if status == 401:
            self.send_header("WWW-Authenticate", "Bearer")
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text)

    do_POST = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        pass


if __name__ == "__main__":
    service = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(service.server_port, flush=True)
    threading.Thread(target=service.serve_forever, daemon=True).start()
    sys.stdin.read()
