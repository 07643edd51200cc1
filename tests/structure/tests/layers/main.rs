//! In each published crate, the top-level modules form no cycle and keep to the crate's layers.
//!
//! A crate declares its layers in its manifest, lowest first. A module may import only from lower
//! layers, and so not from the others in its own:
//!
//! ```toml
//! [package.metadata.layers]
//! order = [["types"], ["flow"], ["testing", "telemetry"]]
//! ```

mod cases;
mod imports;
mod paths;
mod rules;
mod sources;

use preflow_structure::published_libraries;

#[test]
fn every_published_crate_keeps_to_its_layers() {
    let libraries = published_libraries();
    assert!(libraries.iter().any(|library| library.name == "preflow"));
    let mut report = String::new();
    for library in libraries {
        let name = library.name.as_str();
        let graph = imports::read(&library.root);
        let mut errors = rules::cycles(&graph);

        if let Some(layers) = library.metadata.get("layers") {
            let order: Vec<Vec<String>> = serde_json::from_value(layers["order"].clone())
                .unwrap_or_else(|why| panic!("{name}: `order` is not a list of lists: {why}"));
            errors.extend(rules::layers(&graph, &order));
        }
        report.extend(errors.iter().map(|error| format!("\n{name}: {error}")));
    }
    assert!(report.is_empty(), "{report}");
}
