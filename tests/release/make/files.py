"""Makes the recording, the trust list and the overrides, and tries the configs."""

from sandbox import ASKS, ROOT, Sandbox

EJECTED = ["memo", "feature-flags", "project-brief", "work-item", "workflow-builder"]
# `draft` fails once and then needs a repair.
DRAFT = f"""
if mkdir {ROOT}/failed 2> /dev/null; then echo 'Out of paper.' >&2; exit 1; fi
if mkdir {ROOT}/refused 2> /dev/null; then
    echo '{{"status": "done", "summary": "Done.", "value": {{"title": "Tides"}}}}'; exit
fi
"""


def make(binary, out):
    with Sandbox(binary) as box:
        box.script("memo", {"review": ASKS}, {"draft": DRAFT})
        box.run(3, "--input", "subject=tides", "--record", "recording.toml")
        box.script("memo")
        box.resume(0, "--answer", "review=The north coast.")
        box.sh(f"cp recording.toml {out}")

        box.sh('mkdir "Ada\'s café"')
        for folder in [".", "Ada's café"]:
            box.call(0, "trust", folder)
        box.sh(f"cp ../home/trusted {out}")

        for program in EJECTED:
            box.call(0, "prompts", "eject", program)
        with (ROOT / "home/prompts/memo/review.md").open("a") as review:
            review.write("Say how many of its {{draft.words}} words could go.\n")
        box.sh(f"cp -R ../home/prompts {out}")

        box.sh(f"cp {out}/config/config.toml ../home && cp {out}/config/project.json .")
        box.sh("mkdir ../user/my-prompts")
        for config in [[], ["--config", "project.json"]]:
            box.call(0, "run", "memo", "--input", "subject=tides", *config)
