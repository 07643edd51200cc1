"""Counts the first replies taken, as the tutorial's program runs on each line of reports.txt.

The reports are model-written. A run ends at its first refused reply, since a repair is not counted.

Usage: measure.py BINARY URL FOLDER
"""

import json
import shutil
import subprocess
import sys
import time
import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

HERE = Path(__file__).parent
# Holding the model to a schema doubles the time, so that is done for the first reports alone.
HELD_REPORTS = 10
CONFIG = """
[agents.small]
use = "openai:smollm2"
url = "{url}"
key_env = ""
params = {{ temperature = 0 }}
"""

Event = dict[str, Any]


def make_home(home: Path, url: str, held: bool) -> None:
    """A model is held to the report's schema only when it has no tools."""
    (home / "prompts/triage").mkdir(parents=True)
    (home / "config.toml").write_text(CONFIG.format(url=url))
    if held:
        prompt = (HERE / "triage/src/triage/agent/classify.md").read_text()
        (home / "prompts/triage/classify.md").write_text(f"---\ntools: []\n---\n{prompt}")


def read_events(file: Path) -> list[Event]:
    lines = file.read_text().split("\n")[:-1] if file.exists() else []
    return [json.loads(line) for line in lines]


def is_second_try(event: Event) -> bool:
    return event["event"] == "report_refused" or "retrying" in event


def run(binary: Path, home: Path, report: str, held: bool) -> Counter[str]:
    """Its requests, replies and events stay in `home`."""
    command = [str(binary), "run", "triage", "--input", f"report={report}", "--agent", "small"]
    command += ["--record", "recording.toml", "--events", "events"]
    # This budget ends the run after one reply.
    command += ["--max-tokens", "1"] if held else []
    with (home / "log").open("w") as log:
        env = {"PREFLOW_HOME": str(home)}
        child = subprocess.Popen(
            command, cwd=home, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        while child.poll() is None:
            if any(map(is_second_try, read_events(home / "events"))):
                child.kill()
            time.sleep(0.05)

    events = read_events(home / "events")
    refused = {event["task"] for event in events if event["event"] == "report_refused"}
    done = {event["task"] for event in events if event.get("state") == "done"}
    counts: Counter[str] = Counter()
    for exchange in tomllib.loads((home / "recording.toml").read_text())["exchange"]:
        if "reply" not in exchange and "cut_off" not in exchange:
            sys.exit(f"the model gave no reply; see {home}")
        if exchange["attempt"] == 1 and "repair" not in exchange:
            task = exchange["task"]
            counts.update(replies=1, taken=int(task not in refused), done=int(task in done))
    return counts


def main(binary: Path, url: str, folder: Path) -> None:
    totals: dict[str, Counter[str]] = {"free": Counter(), "held": Counter()}
    for number, report in enumerate((HERE / "reports.txt").read_text().splitlines()):
        # Both begin with the same request, which the second finds in the server's cache.
        for way in ["held", "free"] if number < HELD_REPORTS else ["free"]:
            home = folder / f"{number}-{way}"
            shutil.rmtree(home, ignore_errors=True)
            make_home(home, url, way == "held")
            totals[way] += run(binary, home, report, way == "held")
    for way, counts in totals.items():
        print(f"{way}: {counts['taken']} of {counts['replies']} taken, {counts['done']} as `done`")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), sys.argv[2], Path(sys.argv[3]).resolve())
