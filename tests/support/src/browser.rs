//! Runs a script in a page, in headless Chromium. `CHROMIUM` names the program, if it is not `chromium`.

use serde_json::Value;

use crate::process::Ran;
use crate::sandbox::Sandbox;

const FLAGS: [&str; 9] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--virtual-time-budget=60000",
    "--dump-dom",
];

/// Loads the page, runs `script` as the body of an async function, and gives what that returns.
/// An error that the page's own scripts throw fails the test.
pub fn evaluate(html: &str, script: &str) -> Value {
    let probe = format!(
        r#"<script>
        const faults = [];
        addEventListener("error", (event) => faults.push(event.message));
        addEventListener("load", async () => {{
            const value = await (async () => {{ {script} }})().catch((error) => faults.push(`${{error.stack}}`));
            const bytes = new TextEncoder().encode(JSON.stringify({{ value, faults }}));
            document.body.textContent = `findings:${{bytes.join(",")}}:end`;
        }});
        </script></head>"#
    );
    let sandbox = Sandbox::new(std::env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    let page = sandbox.write("page.html", html.replacen("</head>", &probe, 1));
    let mut chromium = sandbox.command();
    // Chromium refuses to start as root with its sandbox on.
    #[cfg(unix)]
    let is_root = std::os::unix::fs::MetadataExt::uid(&page.metadata().unwrap()) == 0;
    #[cfg(not(unix))]
    let is_root = false;
    chromium.args(FLAGS).args(is_root.then_some("--no-sandbox")).arg("--user-data-dir=profile");
    let dom = Ran::of(chromium.arg(format!("file://{}", page.display()))).exits(0).stdout;

    let findings = dom.rsplit_once("findings:").and_then(|(_, rest)| rest.split_once(":end"));
    let bytes = findings.expect("the page has a head").0.split(',').map(str::parse);
    let bytes: Vec<u8> = bytes.collect::<Result<_, _>>().expect("the script runs to its end");
    let mut findings: Value = serde_json::from_slice(&bytes).unwrap();
    assert_eq!(findings["faults"], serde_json::json!([]));
    findings["value"].take()
}
