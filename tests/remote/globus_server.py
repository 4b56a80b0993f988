"""Globus Auth, Compute and Transfer on loopback, strict about their documented forms. It really runs the functions.

Usage: globus_server.py FOLDER. It prints its port, and serves until its standard input closes. In FOLDER:
  requests     a line for each request: seconds, method, path, status
  violations   a line for each breach of the rules, which no test may leave
  faults       read before each request; each line "WORD FAULT" is used up by the next path that holds the word
  status.json  the endpoint's status, if it is there;  hold: tasks wait while it is there;  forget: results are gone
"""
from __future__ import annotations

import base64
import json
import os
import re
import shutil
import sys
import threading
import time
import traceback
import urllib.parse
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]

FOLDER = Path(sys.argv[1])
ENDPOINT = "11111111-1111-4111-8111-111111111111"
COLLECTIONS = {"here", "there"}
SCOPES = {"https://auth.globus.org/scopes/facd7ccc-c5f4-42aa-916b-a0e270e2c2a9/all": "funcx_service",
          "urn:globus:auth:scope:transfer.api.globus.org:all": "transfer.api.globus.org"}
LOCK = threading.Lock()
tokens: dict[str, str] = {}
functions: dict[str, Any] = {}
tasks: dict[str, Json] = {}
groups: dict[str, list[str]] = {}
submissions: dict[str, str | None] = {}
transfers: dict[str, Json] = {}
compute_times: list[float] = []
transfer_polls: dict[str, float] = {}


class Refusal(Exception):
    def __init__(self, status: int, reason: str) -> None:
        self.status, self.reason = status, reason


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
    task["status"] = "running"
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


def submit(body: Json) -> Json:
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
            tasks[key] = {"task_id": key, "status": "waiting-for-launch"}
            made.setdefault(function, []).append(key)
            groups.setdefault(group, []).insert(0, key)  # Nothing promises the order of submission.
            arguments = [json.loads(buffer[3:]) for buffer in buffers]
            threading.Thread(target=work, args=(tasks[key], functions[function], arguments, as_json),
                             daemon=True).start()
    return {"request_id": str(uuid.uuid4()), "task_group_id": group, "endpoint_id": ENDPOINT, "tasks": made}


def compute(method: str, path: str, body: Json) -> Json:
    compute_times.append(time.monotonic())
    require(len(compute_times) <= 20 or compute_times[-1] - compute_times[-21] > 10, "over 20 requests in 10 s", 429)
    if "/endpoints/" in path and ENDPOINT not in path:
        raise Refusal(404, "no such endpoint")
    status = FOLDER / "status.json"
    match method, path.replace(ENDPOINT, "ID").split("/")[1:]:
        case "POST", ["v3", "functions"]:
            return register(body)
        case "POST", ["v3", "endpoints", "ID", "submit"]:
            return submit(body)
        case "POST", ["v2", "batch_status"]:
            require(0 < len(body["task_ids"]) <= 128, "too many or too few ids")
            known = {} if (FOLDER / "forget").exists() else tasks
            return {"response": "batch", "results": {key: dict(known[key]) for key in body["task_ids"] if key in known}}
        case "GET", ["v2", "taskgroup", group] if group in groups:
            return {"taskgroup_id": group, "tasks": [{"id": key, "created_at": ""} for key in groups[group]]}
        case "GET", ["v2", "endpoints", "ID", "status"]:
            return dict(json.loads(status.read_text())) if status.exists() else {"status": "online"}
        case "GET", ["v2", "endpoints", "ID"]:
            return {"name": "test", "multi_user": False, "endpoint_version": "4.15.0"}
        case "GET", ["v3", "endpoints", "ID", "allowed_functions"]:
            return {"endpoint_id": ENDPOINT, "restricted": False, "functions": []}
    require(False, f"no route {method} {path}", 404)
    return {}


def copy(body: Json) -> Json:
    task: Json = {"status": "SUCCEEDED", "bytes_transferred": 0, "files_skipped": 0, "nice_status": None}
    for item in body["DATA"]:
        require(item["DATA_TYPE"] == "transfer_item", "not a transfer item", 400)
        source, target = (Path(re.sub("^/~", os.environ["HOME"], item[end + "_path"]))
                          for end in ("source", "destination"))
        require(source.is_absolute() and target.is_absolute(), "a path is not absolute", 400)
        if not source.exists():
            task.update(status="ACTIVE", nice_status="FILE_NOT_FOUND")
        elif source.is_dir():
            require(item.get("recursive"), "a folder needs recursive", 400)
            shutil.copytree(source, target, dirs_exist_ok=True)
        elif body.get("sync_level") == 0 and target.exists():
            task["files_skipped"] += 1
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
            task["bytes_transferred"] += source.stat().st_size
    return task


def transfer(method: str, path: str, body: Json) -> Json:
    match method, path.split("/")[2:]:
        case "GET", ["submission_id"]:
            submissions[key := str(uuid.uuid4())] = None
            return {"value": key}
        case "POST", ["transfer"]:
            require(body.get("DATA_TYPE") == "transfer" and body.get("submission_id") in submissions and
                    body.get("sync_level", 0) in range(4) and
                    {body["source_endpoint"], body["destination_endpoint"]} == COLLECTIONS, "a bad transfer", 400)
            if earlier := submissions[body["submission_id"]]:
                return {"code": "Duplicate", "task_id": earlier}
            submissions[body["submission_id"]] = key = str(uuid.uuid4())
            transfers[key] = copy(body)
            return {"code": "Accepted", "task_id": key}
        case "GET", ["task", key] if key in transfers:
            require(time.monotonic() - transfer_polls.get(key, 0) >= 1, "a transfer polled twice in a second", 429)
            transfer_polls[key] = time.monotonic()
            return transfers[key]
        case "POST", ["task", key, "cancel"] if key in transfers:
            return {"code": "Canceled"}
    require(False, f"no route {method} {path}", 404)
    return {}


def log_in(authorization: str, form: dict[str, list[str]]) -> Json:
    given = base64.b64decode(authorization.removeprefix("Basic ")).decode()
    if given != "test-client:test-secret":
        raise Refusal(401, f"invalid_client {given} {authorization}")  # As careless as a service could be.
    require(form.get("grant_type") == ["client_credentials"], "wrong grant", 400)
    granted = []
    for scope in ["openid", *form["scope"][0].split()]:
        tokens[token := "token-" + uuid.uuid4().hex] = SCOPES.get(scope, "auth.globus.org")
        granted.append({"access_token": token, "expires_in": 172800, "resource_server": tokens[token]})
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
        require(holder == server, "a token for another service", 403)
        require(self.headers["User-Agent"] and (self.command == "GET" or self.headers["Content-Length"]), "no header")
        require(len(content) <= 10_000_000, "TASK_PAYLOAD_TOO_LARGE", 413)
        require(b"test-secret" not in content and b"token-" not in content, "a secret in a body")
        route = compute if server == "funcx_service" else transfer
        return route(self.command, self.path, json.loads(content or "{}"))

    def do_GET(self) -> None:
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with LOCK:
            fault = take_fault(self.path)
            try:
                status, body = 200, self.answer(content, fault)
            except Refusal as refusal:
                status, body = refusal.status, {"status": "Failed", "code": "REFUSED", "reason": refusal.reason}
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
