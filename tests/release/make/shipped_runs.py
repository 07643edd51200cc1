"""Makes the store of the shipped programs, and the repository that its runs work in."""

from pathlib import Path

from sandbox import ASKS, Sandbox

REQUEST = Path(__file__).parents[3] / "programs/workflow_builder/example/request.txt"
SHOP = """
git config --global user.name Ada
git config --global user.email ada@example.com
git init -qb main shop && cd shop
echo 1.005 > total.txt
printf '# Shop\\n\\nA small shop.\\n' > README.md
printf 'flask\\npytest\\n' > requirements.txt
echo 'import flask' > app.py
echo 'default = "require_approval"' > policy.toml
git add . && git commit -qm Start
"""


def item(kind, key):
    inputs = [f"kind={kind}", f"key={key}", "title=Totals are off"]
    if kind == "implement":
        inputs += ["policy=policy.toml", "gate=test -f rounding.txt"]
    return ["--dir", "shop", *(f"--input={given}" for given in inputs)]


def make(binary, out):
    with Sandbox(binary) as box:
        box.sh(SHOP)

        def manual(title, stops, *args):
            box.advance(box.run(3, *args, agent="manual"), stops)
            box.keep_run(out, title)

        for program, stops, args in [
            ("error-tracking", ["report"], ["--trait", "uploads_symbols=true"]),
            ("feature-flags", ["report"], []),
            ("metrics", ["report"], []),
            ("replay-vision", ["report"], []),
            ("project-brief", ["write-overview"], ["--flag", "overview=true"]),
        ]:
            box.script(program)
            manual(program, stops, "--dir", "shop", *args)

        box.script("posthog-integration")
        args = ["--dir", "shop", "--trait=has_data_sources=true", "--trait=calls_llm_api=yes"]
        manual("posthog-integration", ["report"], *args)
        box.advance(box.run(3, *args), ["warehouse"])
        box.keep_run(out, "posthog-integration-approval")

        box.script("workflow-builder")
        manual("workflow-builder", ["write-job#2[0]"], "--input", f"request={REQUEST.read_text()}")

        box.script("work-item", before={"implement#2": "echo cents > rounding.txt"})
        box.advance(box.run(3, *item("implement", "SHOP-1")), ["approve"])
        box.keep_run(out, "work-item-approval")
        manual("work-item-manual", ["implement#2"], *item("implement", "SHOP-2"))
        manual("work-item-review", ["review"], *item("review", "SHOP-1"))
        box.script("work-item", {"triage": ASKS})
        box.run(3, *item("triage", "SHOP-3"))
        box.keep_run(out, "work-item-question")

        box.sh(f"git -C shop bundle create -q {out}/shop.bundle --all")
        box.sh(f"cp shop/.git/preflow/decisions.jsonl {out}")
        box.keep_store(out)
