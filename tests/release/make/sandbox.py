"""Runs a binary in the folders that the tests' sandbox has, under one fixed root."""

import json
import os
import shutil
import subprocess
import time
from pathlib import Path

ROOT = Path("/tmp/preflow-fixture")
AGENT = f"cmd:sh {ROOT}/agent/agent.sh"
REPLIES = json.loads((Path(__file__).parent.parent / "replies.json").read_text())
SCRIPT = """here=$(dirname "$0")
cat > /dev/null
stem=$here/$(echo "$PREFLOW_TASK" | tr / %)
if [ -f "$stem.sh" ]; then . "$stem.sh"; fi
cat "$stem.reply"
"""
ASKS = {"status": "needs_input", "summary": "Half done.", "questions": ["Which coast?"]}
FAILS = {"status": "failed", "summary": "The library is shut."}
REFUSED = {"status": "done", "summary": "Done.", "value": {"wrong": 1}}


def name(task):
    return task.get("id", task["task"])


class Sandbox:
    def __init__(self, binary):
        self.binary, self.program = binary, None
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": f"{ROOT}/user",
            "PREFLOW_HOME": f"{ROOT}/home",
            "GIT_CONFIG_NOSYSTEM": "1",
            "npm_config_offline": "true",
        }

    def __enter__(self):
        ROOT.mkdir()
        for folder in ["work", "user", "home", "agent"]:
            (ROOT / folder).mkdir()
        return self

    def __exit__(self, *_):
        shutil.rmtree(ROOT)

    def options(self):
        return {"cwd": ROOT / "work", "env": self.env, "stdin": subprocess.DEVNULL, "text": True}

    def sh(self, script):
        subprocess.run(["sh", "-ec", script], check=True, **self.options())

    def call(self, code, *args):
        ran = subprocess.run([self.binary, *args], capture_output=True, **self.options())
        assert ran.returncode == code, (args, ran.returncode, ran.stderr)
        return ran.stdout

    def script(self, program, replies=None, before=None):
        """Gives the agent the program's replies, but for `replies`, and commands to run first."""
        self.program = program
        for file in (ROOT / "agent").iterdir():
            file.unlink()
        (ROOT / "agent/agent.sh").write_text(SCRIPT)
        for task, reply in (REPLIES[program] | (replies or {})).items():
            text = reply if isinstance(reply, str) else json.dumps(reply)
            (ROOT / f"agent/{task.replace('/', '%')}.reply").write_text(text)
        for task, commands in (before or {}).items():
            (ROOT / f"agent/{task.replace('/', '%')}.sh").write_text(commands)

    def run(self, code, *args, agent=AGENT):
        return json.loads(self.call(code, "run", self.program, "--json", "--agent", agent, *args))

    def resume(self, code, *args):
        return json.loads(self.call(code, "resume", "last", "--json", *args))

    def advance(self, run, stops):
        """Approves and replies until the tasks that wait are exactly `stops`."""
        while True:
            waits = {name(task): task["waiting"] for task in run["tasks"] if "waiting" in task}
            args = []
            for task in sorted(waits.keys() - set(stops)):
                if waits[task]["for"] == "approval":
                    args += ["--approve", task]
                else:
                    args += ["--reply", f"{task}={ROOT}/agent/{task}.reply"]
            if not args:
                assert waits.keys() == set(stops), waits
                return
            run = self.resume(3, *args)

    def stop(self, signal, ready, *args):
        """Starts a run, and signals it once `ready` holds of its tasks' states."""
        command = [self.binary, "run", self.program, "--agent", AGENT, *args]
        before = self.call(0, "runs", "--json").count('"run"')
        with subprocess.Popen(command, stderr=subprocess.DEVNULL, **self.options()) as process:
            while self.call(0, "runs", "--json").count('"run"') == before or not ready(
                {name(task): task["state"] for task in self.show()["tasks"]}
            ):
                assert process.poll() is None
                time.sleep(0.1)
            process.send_signal(signal)

    def show(self):
        return json.loads(self.call(0, "show", "last", "--json"))

    def keep_run(self, out, title, requests=False):
        """Saves what `show --json` prints of the last run, with a line for each task."""
        shown = self.show()
        tasks = shown.pop("tasks")
        for task in [] if requests else tasks + shown.get("forgotten", []):
            for step in task.get("history", []):
                step.pop("request", None)
        lines = ",\n".join(json.dumps(task) for task in tasks)
        out.mkdir(parents=True, exist_ok=True)
        (out / f"{title}.json").write_text(f'{json.dumps(shown)[:-1]}, "tasks": [\n{lines}\n]}}\n')

    def keep_store(self, out):
        (out / "runs.json").write_text(self.call(0, "runs", "--json"))
        log = ROOT / "home/runs.db-wal"
        assert not log.exists() or log.stat().st_size == 0
        shutil.copyfile(ROOT / "home/runs.db", out / "runs.db")
