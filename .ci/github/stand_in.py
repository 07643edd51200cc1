"""A stand-in for GitHub's GraphQL API, on loopback: stand_in.py SCHEMA FOLDER.

Each request is validated and executed by GitHub's own published schema. The repositories are
FOLDER/OWNER/shop.git, and me/shop is a fork of acme/shop. The pull requests are kept in
FOLDER/pulls.json, which a test may edit. The port is written to FOLDER/port.
"""

import json
import subprocess
import sys
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

from graphql import GraphQLError, build_schema, graphql_sync

Json = dict[str, Any]

SCHEMA = build_schema(Path(sys.argv[1]).read_text(), assume_valid=True)
FOLDER = Path(sys.argv[2])
PULLS = FOLDER / "pulls.json"
VIEWER = "me"


def load() -> list[Json]:
    return list(json.loads(PULLS.read_text()))


def tip(owner: str, branch: str) -> str:
    git = ["git", "-C", str(FOLDER / owner / "shop.git"), "rev-parse", "--verify", "--quiet"]
    return subprocess.run([*git, branch], capture_output=True, text=True).stdout.strip()


def page(nodes: list[Json]) -> Json:
    return {"totalCount": len(nodes), "nodes": nodes, "pageInfo": {"hasNextPage": False}}


def user(login: str) -> Json:
    return {"__typename": "User", "id": login, "login": login}


def comments(stored: list[Json]) -> Json:
    fixed = {
        "id": "comment",
        "url": "http://github.localhost/comment",
        "createdAt": "2026-01-01T00:00:00Z",
        "includesCreatedEdit": False,
        "isMinimized": False,
        "state": "SUBMITTED",
    }
    own = [{"author": user(it["login"]), "viewerDidAuthor": it["login"] == VIEWER} for it in stored]
    return page([fixed | it | more for it, more in zip(stored, own, strict=True)])


def pull_request(stored: Json) -> Json:
    threads = [it | {"comments": comments(it["comments"])} for it in stored["reviewThreads"]]
    return stored | {
        "__typename": "PullRequest",
        "id": str(stored["number"]),
        "url": f"http://github.localhost/{stored['repository']}/pull/{stored['number']}",
        "headRefOid": tip(stored["headOwner"], stored["headRefName"]),
        "headRepositoryOwner": user(stored["headOwner"]),
        "isCrossRepository": stored["repository"] != f"{stored['headOwner']}/shop",
        "comments": comments(stored["comments"]),
        "reviews": comments(stored["reviews"]),
        "reviewThreads": page(threads),
    }


def repository(_: object, owner: str, name: str, **__: object) -> Json:
    full = f"{owner}/{name}"
    if not (FOLDER / f"{full}.git").exists():
        raise GraphQLError(f"no repository is called {full}")

    def listed(_: object, headRefName: str, states: list[str] | None = None, **__: object) -> Json:
        ours = [it for it in load() if (it["repository"], it["headRefName"]) == (full, headRefName)]
        return page([pull_request(it) for it in ours[::-1] if not states or it["state"] in states])

    return {
        "id": full,
        "name": name,
        "owner": user(owner),
        "url": f"http://github.localhost/{full}",
        "sshUrl": f"git@github.localhost:{full}.git",
        "isFork": owner == VIEWER,
        "hasIssuesEnabled": True,
        "hasWikiEnabled": False,
        "mergeCommitAllowed": True,
        "rebaseMergeAllowed": True,
        "squashMergeAllowed": True,
        "defaultBranchRef": {"name": "main"},
        "ref": lambda _, qualifiedName: {"name": "found"} if tip(owner, qualifiedName) else None,
        "pullRequests": listed,
        "pullRequest": lambda _, number: pull_request(load()[number - 1]),
    }


def opened(number: int, repository: str, owner: str, branch: str) -> Json:
    return {
        "number": number,
        "state": "OPEN",
        "repository": repository,
        "headOwner": owner,
        "headRefName": branch,
        "baseRefName": "main",
        "title": "",
        "body": "",
        "comments": [],
        "reviews": [],
        "reviewThreads": [],
    }


def create(_: object, input: Json) -> Json:
    base_owner = input["repositoryId"].split("/")[0]
    owner, _, branch = input["headRefName"].rpartition(":")
    owner = owner or base_owner
    if not tip(owner, branch) or not tip(base_owner, input["baseRefName"]):
        raise GraphQLError("the head and the base must be branches")
    pulls = load()
    new = opened(len(pulls) + 1, input["repositoryId"], owner, branch)
    new |= {name: input[name] for name in ["baseRefName", "title", "body"]}
    PULLS.write_text(json.dumps([*pulls, new]))
    return {"pullRequest": pull_request(new)}


def edit(number: str, change: Callable[[Json], None]) -> None:
    pulls = load()
    change(pulls[int(number) - 1])
    PULLS.write_text(json.dumps(pulls))


def update(_: object, input: Json) -> Json:
    edit(input["pullRequestId"], lambda it: it.update(body=input["body"]))
    return {}


def add_comment(_: object, input: Json) -> Json:
    said = {"login": VIEWER, "authorAssociation": "CONTRIBUTOR", "body": input["body"]}
    said["createdAt"] = "2026-01-02T00:00:00Z"
    edit(input["subjectId"], lambda it: it["comments"].append(said))
    return {"commentEdge": {"node": comments([said])["nodes"][0]}}


ROOT = {
    "viewer": user(VIEWER),
    "repository": repository,
    "node": lambda _, id: pull_request(load()[int(id) - 1]),
    "createPullRequest": create,
    "updatePullRequest": update,
    "addComment": add_comment,
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "http://api.github.localhost/graphql":
            self.answer(404, {"message": "Not Found"})
        elif self.headers["Authorization"] != "token dummy":
            self.answer(401, {"message": "Bad credentials"})
        else:
            variables = request.get("variables")
            result = graphql_sync(SCHEMA, request["query"], ROOT, variable_values=variables)
            self.answer(200, result.formatted)

    def answer(self, status: int, body: object) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """Only errors are worth a line."""


if __name__ == "__main__":
    PULLS.write_text(json.dumps([opened(1, "acme/shop", "stranger", "work-item/SHOP-1")]))
    server = HTTPServer(("127.0.0.1", 0), Handler)
    (FOLDER / "port").write_text(str(server.server_port))
    server.serve_forever()
