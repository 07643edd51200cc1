//! What release 0.1.1 added to the stored formats, and to the JSON that commands print.

mod files;
mod json;
mod runs;

use preflow_test_support::Sandbox;

use crate::fixtures;

const RUN: &str = "run research --input figure=@figure.pdf";

/// A sandbox for new runs of `research`.
fn sandbox() -> Sandbox {
    let sandbox = fixtures::sandbox("research");
    sandbox.write("figure.pdf", fixtures::text("0.1.1/figure.pdf"));
    sandbox.write("../home/config.toml", format!("agent = {:?}", sandbox.agent().spec()));
    sandbox
}
