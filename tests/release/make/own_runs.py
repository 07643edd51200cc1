"""Makes the store of this crate's own programs."""

import signal

from sandbox import ASKS, FAILS, REFUSED, ROOT, Sandbox

# At the top, in a `for`, in a `repeat`, in a `for` in a `repeat`, and in a `repeat` in a `for`.
AGENTS = ["intro", "study[1]", "draft#2", "polish#2[1]", "verify[1]#2"]
APPROVALS = ["sign", "sign-item[1]", "sign-round#2", "sign-part#2[1]", "sign-check[1]#2"]


def stalled(states):
    running = {task for task, state in states.items() if state == "running"}
    return running == set(AGENTS)


def make(binary, out):
    with Sandbox(binary) as box:
        box.script("survey", {task: ASKS for task in AGENTS})
        box.advance(box.run(3), AGENTS)
        box.keep_run(out, "question", requests=True)

        box.script("survey")
        box.run(3, "--flag", "approvals=true")
        box.advance(box.resume(3, "--reject", "mail"), APPROVALS)
        box.keep_run(out, "approval")

        box.advance(box.run(3, agent="manual"), AGENTS)
        box.keep_run(out, "manual")

        box.advance(box.run(3, agent="manual"), AGENTS)
        box.script("survey", {task: REFUSED for task in AGENTS})
        replies = [f"--reply={task}={ROOT}/agent/{task}.reply" for task in AGENTS]
        box.advance(box.resume(3, *replies), AGENTS)
        box.keep_run(out, "manual-refused")

        box.script("survey", {task: FAILS for task in AGENTS})
        box.run(1)
        box.keep_run(out, "required-failure")

        box.script("survey", {"aside": FAILS, "intro": ASKS})
        box.env["PREFLOW_SECRET_TOKEN"] = "open sesame"
        box.run(3)
        del box.env["PREFLOW_SECRET_TOKEN"]
        box.keep_run(out, "optional-failure-and-secret")

        box.script("survey", {"intro": FAILS})
        box.run(3, "--flag", "undo=true")
        box.keep_run(out, "always-waits")

        box.script("survey", before={task: "sleep 600" for task in AGENTS})
        box.stop(signal.SIGKILL, stalled, "--jobs", "8")
        box.keep_run(out, "killed")

        # Done, with a repair, an answer, `--yes` and `--from` in its history.
        once = f"if mkdir {ROOT}/refused 2> /dev/null; then echo 'No report.'; exit; fi"
        box.script("survey", {"intro": ASKS}, {"study[0]": once})
        box.run(3, "--flag", "approvals=true", "--yes")
        box.script("survey")
        box.resume(0, "--answer", "intro=The north coast.")
        box.resume(0, "--from", "draft", "--yes")
        box.keep_run(out, "done")

        box.script("memo", before={"review": "sleep 600"})
        box.run(1, "--input", "subject=tides", "--max-time", "2s")
        box.keep_run(out, "time-budget")

        box.stop(signal.SIGINT, lambda now: now["review"] == "running", "--input", "subject=tides")
        box.keep_run(out, "interrupted")

        box.call(0, "in-library", f"{ROOT}/home/runs.db")
        box.keep_run(out, "token-budget")

        # A resume keeps the config and the recording.
        box.script("memo", {"review": ASKS})
        box.sh(f"cp {out.parent}/config/project.json .")
        options = ["--config", "project.json", "--record", "memo.toml"]
        box.call(3, "run", "memo", "--input", "subject=tides", *options)
        box.sh(f"cp memo.toml {out}/choices.toml")
        box.keep_run(out, "choices")

        # Only the planner makes `aside` wait for `intro`.
        tasks = ["intro", "study", "draft", "judge", "polish", "compare", "verify", "report"]
        queue = [{"task": task, "after": []} for task in tasks]
        queue.append({"task": "aside", "after": ["intro"]})
        plan = {"status": "done", "summary": "Done.", "value": {"parts": ["head", "tail"]}}
        box.script("survey", {"plan": plan | {"queue": queue}, "intro": ASKS})
        box.run(3, "--graph", "planner")
        box.keep_run(out, "planner-graph")

        box.script("shapes")
        box.run(3, "--input", "note=Keep this.")
        box.keep_run(out, "shapes")

        box.keep_store(out)
