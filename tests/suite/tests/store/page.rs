//! `show --html`, in a real browser.

use preflow::Store;
use preflow::testing::{Line, Script};
use preflow_suite::durable::swarm::{Inputs, PROGRAM};
use preflow_test_support::{Sandbox, browser};
use serde_json::{Value, json};

use crate::BINARY;
use crate::setup::{digest, inquiry};

const TOOLS: &str = r#"
    const $ = (selector) => document.querySelector(selector);
    const texts = (selector) => [...document.querySelectorAll(selector)].map((e) => e.textContent);
    const after = (event, target, act) => new Promise((done) => {
        target.addEventListener(event, done, { once: true });
        act();
    });
    const follow = (link) => after("hashchange", window, () => link.dispatchEvent(new MouseEvent("click")));
    const row = (id) => [...document.querySelectorAll(".row")].find((row) => row.firstChild.textContent === id);
    const unfold = async (details) => {
        await after("toggle", details, () => details.firstChild.click());
        return details.lastChild.textContent;
    };
"#;

fn page(sandbox: &Sandbox) -> String {
    sandbox.line("show last --html page.html").exits(0);
    sandbox.read("page.html")
}

fn look(sandbox: &Sandbox, script: &str) -> Value {
    browser::evaluate(&page(sandbox), &format!("{TOOLS}{script}"))
}

const MARKUP: &str =
    r#"</script><script>document.title = "taken"</script><!-- <img src=x> &amp; {data} $&"#;

fn run_with_markup() -> Sandbox {
    let sandbox = digest();
    let report = json!({"status": "done", "summary": MARKUP, "value": MARKUP, "handoff": MARKUP});
    sandbox.agent().reply("write[0]", format!("{MARKUP}\n{report}"));
    sandbox.agent().reply("write[1]", json!({"status": "blocked", "summary": MARKUP}));
    sandbox.run(&["run", "digest", "--input", &format!("source={MARKUP}")]).exits(1);
    sandbox
}

#[cfg(unix)]
#[test]
fn the_file_is_private_and_no_text_can_close_its_script() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = run_with_markup();
    let html = page(&sandbox);
    assert_eq!((html.matches("</script").count(), html.matches("<!--").count()), (2, 0));
    assert_eq!(sandbox.path("page.html").metadata().unwrap().permissions().mode() & 0o077, 0);
    sandbox
        .line("show last --html nowhere/page.html")
        .exits(1)
        .says("cannot write nowhere/page.html");
}

#[test]
#[ignore = "needs chromium"]
fn the_page_keeps_an_agents_text_as_text() {
    let sandbox = run_with_markup();
    let found = look(
        &sandbox,
        r#"const input = texts(".pairs dd");
        await follow(row("write[0]"));
        const request = await unfold($(".step details"));
        return {
            input, request, said: texts("aside .text"), value: $("aside pre").textContent,
            title: document.title.split(" ")[0], images: document.images.length,
            loaded: performance.getEntriesByType("resource").length,
        };"#,
    );
    assert!(found["input"].as_array().unwrap().contains(&json!(MARKUP)));
    assert_eq!(found["request"], sandbox.agent().request("write[0]"));
    assert_eq!((&found["said"], &found["value"]), (&json!([MARKUP, MARKUP]), &json!(MARKUP)));
    assert_eq!(json!([found["title"], found["images"], found["loaded"]]), json!(["digest", 0, 0]));
}

#[test]
#[ignore = "needs chromium"]
fn the_page_has_the_graph_and_a_timeline_in_the_order_of_the_run() {
    let sandbox = inquiry(true);
    sandbox.line("run inquiry").exits(3);
    sandbox.line("resume last --approve send").exits(0);
    let found = look(
        &sandbox,
        r##"const box = (id) => row(id).querySelector(".span").getBoundingClientRect();
        const found = {
            rows: texts(".row .name"), about: texts("aside h3"), resumes: row("send").querySelectorAll(".resume").length,
            ordered: box("plan").left < box("north").left && box("north").left < box("ask#2[0]").left,
        };
        await follow($('#graph a[href="#task=send"]'));
        return { ...found, chosen: $("aside h2").textContent, steps: texts(".step b") };"##,
    );
    let rows =
        "plan north south extra abroad ask#1[0] ask#1[1] judge#1 ask#2[0] ask#2[1] judge#2 send";
    assert_eq!(found["rows"], json!(Vec::from_iter(rows.split(' '))));
    assert!(found["about"].as_array().unwrap().contains(&json!("Only the planner left out")));
    assert_eq!(
        json!([found["ordered"], found["resumes"], found["chosen"]]),
        json!([true, 1, "send"])
    );
    assert_eq!(found["steps"], json!(["Asked for approval", "Approved", "Attempt 1"]));
}

#[tokio::test]
#[ignore = "needs chromium"]
async fn the_page_of_ten_thousand_items_draws_only_what_is_in_view() {
    let sandbox = Sandbox::new(BINARY);
    let script = Script::sampling().on("hum[7654]", Line::blocked("Out of breath."));
    let run = PROGRAM.run(Inputs::new(10_000)).agent(script).jobs(500);
    run.store(Store::open(sandbox.store()).unwrap()).await.unwrap_err();
    let found = look(
        &sandbox,
        r##"const folded = texts(".row .name");
        await follow(row("hum × 10,000"));
        await new Promise((done) => setTimeout(done));
        const elements = document.querySelectorAll("*").length;
        const view = $("#timeline");
        view.scrollTop = view.scrollHeight;
        view.dispatchEvent(new Event("scroll"));
        const last = texts(".row .name").at(-1);
        $("#states .failed").click();
        const failed = texts(".row .name");
        return { folded, elements, last, failed, request: await unfold($(".step details")) };"##,
    );
    assert_eq!(found["folded"], json!(["count", "compose", "hum × 10,000"]));
    assert!(found["elements"].as_u64().unwrap() < 1_000);
    assert_eq!(found["last"], "hum[9999]");
    assert_eq!(found["failed"], json!(["hum[7654]"]));
    assert!(found["request"].as_str().unwrap().starts_with("Hum note 7654."));
}
