"""Makes the runs, recordings and overrides that hold what release 0.1.1 added."""

import signal
from pathlib import Path

from sandbox import ASKS, FAILS, ROOT, Sandbox

FIGURE = ["--input", "figure=@figure.pdf"]
REVISE = 'sign#1={"is": "revise", "comment": "Name the sun."}'
# One call of a tool that works and one that fails, and then a reply that the check refuses.
WEIGH = f"""
for claim in tides ''; do
    curl -sf "$PREFLOW_MCP_URL" -H "Authorization: Bearer $PREFLOW_MCP_TOKEN" --json '
        {{"jsonrpc": "2.0", "id": 1, "method": "tools/call",
         "params": {{"name": "count_sources", "arguments": {{"claim": "'$claim'"}}}}}}' > /dev/null
done
if mkdir {ROOT}/refused 2> /dev/null; then
    echo '{{"status": "done", "summary": "Done.", "value": {{"score": 5, "gaps": []}}}}'; exit
fi
"""


def make(binary: Path, out: Path) -> None:
    with Sandbox(binary) as box:
        box.sh(f"cp {out}/figure.pdf .")
        research(box, out / "own")
        repair(box, out / "own")
        box.keep_store(out / "own")
        files(box, out)


def finish_research(box: Sandbox, code: int = 0) -> None:
    for answer in ["grade#1/vouch=yes", REVISE, "grade#2/vouch=yes"]:
        box.resume(3, "--answer", answer)
    box.resume(code, "--answer", "sign#2=accept")


def research(box: Sandbox, out: Path) -> None:
    box.script("research")
    box.run(3, *FIGURE)
    box.keep_run(out, "ask-in-call")

    box.script("research", before={"grade#1/weigh": WEIGH})
    box.run(3, *FIGURE)
    box.resume(3, "--answer", "grade#1/vouch=yes")
    box.resume(3, "--answer", 'sign#1={"is": "revise", "comment": ""}')
    box.keep_run(out, "ask-refused", requests=True)

    box.script("research", {"grade#1/weigh": ASKS})
    box.run(3, *FIGURE)
    box.resume(3, "--answer", "grade#1/vouch=yes")
    box.keep_run(out, "question-in-call")

    box.script("research")
    box.run(3, *FIGURE, "--agent-for", "grade=manual")
    box.resume(3, "--answer", "grade#1/vouch=yes")
    box.keep_run(out, "agent-for")

    box.script("research", before={"investigate#1[1]": "exit 1"})
    box.run(1, *FIGURE)
    box.keep_run(out, "failed-after-backoff")

    box.script("research", before={"investigate#1[0]": "sleep 600"})
    box.stop(signal.SIGKILL, lambda now: now.get("investigate#1[0]") == "running", *FIGURE)
    box.keep_run(out, "killed-under-limit")

    box.script("research", {"pitch[0]": FAILS})
    box.run(3, *FIGURE)
    finish_research(box, code=1)
    box.keep_run(out, "failed-in-order")

    box.script("research")
    box.run(3, *FIGURE)
    box.resume(3, "--answer", "grade#1/vouch=no")
    box.resume(3, "--from", "grade/vouch")
    finish_research(box)
    box.keep_run(out, "done")

    box.run(3, *FIGURE, "--sandbox")
    box.keep_run(out, "confined")


def repair(box: Sandbox, out: Path) -> None:
    box.script("repair")
    box.run(3, "--no-sandbox")
    box.keep_run(out, "tainted")


def files(box: Sandbox, out: Path) -> None:
    box.sh(f"rm -r {ROOT}/refused")
    box.script("research", before={"grade#1/weigh": WEIGH})
    box.run(3, *FIGURE, "--record", f"{out}/recording.toml")
    finish_research(box)

    box.script("research")
    agent = ["--agent", f"cmd:sh {ROOT}/agent/agent.sh"]
    box.call(0, "eval", "research", f"{out}/cases.toml", *agent, "--record", f"{out}/trials.toml")
    (out / "shown-case.toml").write_text(box.call(0, "show", "last", "grade#2/weigh", "--case"))

    for program in ["research", "fact-check", "work-item", "workflow-builder", "feature-flags"]:
        box.call(0, "prompts", "eject", program)
    with (ROOT / "home/prompts/fact-check/weigh.md").open("a") as weigh:
        weigh.write("{{#if flags.strict}}Be strict.{{/if}}\n")
    box.sh(f"cp -R ../home/prompts {out}")
