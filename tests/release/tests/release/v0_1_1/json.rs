//! The fields that commands print for its programs. A line of the snapshot may be added, and none changed or removed.

use preflow_test_support::Shapes;

use super::{RUN, sandbox};
use crate::fixtures;

#[test]
fn every_field() {
    let (mut shapes, sandbox) = (Shapes::default(), sandbox());
    sandbox.agent().before_reply("investigate#1[0]", "if mkdir once; then exit 1; fi");
    shapes.run(&sandbox, RUN, 3);
    shapes.run(&sandbox, "resume last --answer grade#1/vouch=yes", 3);
    shapes.run(&sandbox, r#"resume last --answer sign#1={"is":"revise","comment":""}"#, 3);
    shapes.run(&sandbox, "resume last --from grade/vouch", 3);

    let cases = ["eval", "research", "cases.toml", "--json"];
    sandbox.write("cases.toml", fixtures::text("0.1.1/shown-case.toml"));
    let compared = ["--against-agent", "cmd:false", "--repeat", "2"];
    shapes.add("eval", &sandbox.run(&[cases, compared].concat()).exits(0).json());
    shapes.add("eval", &sandbox.run(&[&cases[..], &["--max-time", "0s"]].concat()).exits(1).json());

    for (name, line) in [
        ("list PROGRAM", "list research --json"),
        ("list PROGRAM", "list repair --json"),
        ("run --dry-run", &format!("{RUN} --dry-run --json")),
        ("run --dry-run", "run repair --dry-run --no-sandbox --json"),
        ("graph", "graph research --all --expand --format json"),
        ("graph", "graph repair --all --expand --format json"),
    ] {
        shapes.add(name, &sandbox.line(line).exits(0).json());
    }

    let sandbox = fixtures::sandbox("repair");
    sandbox.write("../home/config.toml", format!("agent = {:?}", sandbox.agent().spec()));
    shapes.run(&sandbox, "run repair --no-sandbox", 3);
    insta::assert_snapshot!(shapes);
}
