//! The graph page resolves a flow in JavaScript, and must come to the graph that the runtime does.

use std::collections::BTreeMap;
use std::process::Command;

use fastrand::Rng;
use serde_json::Value;

use crate::{compile, emitted, random, runtime};

/// Each task and block that is kept, with what it directly waits for, as `graph` lists them.
type Graph = BTreeMap<String, String>;

/// Prints the `Graph` of each of `models`.
const PRINT_GRAPHS: &str = r#"
console.log(JSON.stringify(models.map((model) => {
  const { nodes } = model;
  const dropped = findDropped(model);
  const direct = splice(model, dropped);
  const listed = (at) => (nodes[at].role === "block" ? `[${nodes[at].name}]` : nodes[at].name);
  const rows = nodes.map((node, at) => [node.name, direct[at].map(listed).join(", ")]);
  return Object.fromEntries(rows.filter((_, at) => !dropped[at]));
})));
"#;

#[test]
#[ignore = "needs node; .ci/tier2/resolve-js runs it"]
fn resolve_js_keeps_the_same_tasks_and_edges_as_the_runtime() {
    let (mut models, mut expected, mut with_drops) = (Vec::new(), Vec::new(), 0);
    for seed in 0..4_000 {
        let source = random::flow_with_extras(seed, 3 + seed as usize % 8);
        let text = source.to_string();
        if !compile(&text).is_accepted() {
            continue;
        }
        let (table, mut random) = (emitted::table(&text), Rng::with_seed(seed));
        for _ in 0..4 {
            // One that is left out is the page's "any".
            let mut settings = random::settings(&source, &mut random);
            settings.retain(|_, _| random.u8(..6) != 0);
            let (page, listing) = runtime::graph(table, &settings);
            let graph = graph_in(&listing);
            with_drops += usize::from(graph.len() < table.nodes.len());
            models.push(model_in(&page).to_owned());
            expected.push((graph, format!("flow {seed}, {}:\n{text}", Value::Object(settings))));
        }
    }
    assert!(with_drops > 1_000, "only {with_drops} of {} graphs drop a task", models.len());

    let graphs = resolve_in_node(&models);
    assert_eq!(graphs.len(), expected.len());
    for (graph, (expected, context)) in graphs.iter().zip(&expected) {
        assert_eq!(graph, expected, "{context}");
    }
}

fn model_in(page: &str) -> &str {
    let (_, rest) = page.split_once(r#"id="model">"#).unwrap();
    rest.split_once("</script>").unwrap().0
}

/// A row is indented, and two spaces part its cells.
fn graph_in(listing: &str) -> Graph {
    let row = |line: &str| {
        let mut cells = line.split("  ").map(str::trim).filter(|cell| !cell.is_empty());
        let name = cells.next().unwrap().to_owned();
        (name, cells.find_map(|cell| cell.strip_prefix("after ")).unwrap_or_default().to_owned())
    };
    listing.lines().filter(|line| line.starts_with("  ")).map(row).collect()
}

fn resolve_in_node(models: &[String]) -> Vec<Graph> {
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("graphs.mjs");
    let models = format!("const models = [{}];", models.join(",\n"));
    std::fs::write(&script, [runtime::RESOLVE_JS, &models, PRINT_GRAPHS].concat()).unwrap();
    let path = std::env::var_os("PATH").unwrap_or_default();
    let output = Command::new("node").arg(&script).env_clear().env("PATH", path).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}
