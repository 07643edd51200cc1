//! A resume depends on the structure of a stored flow, and on no wording that may change.

use std::collections::BTreeMap;

use preflow_core::coordinator::journal::{BlockKind, History, Member, Outline, TimedEntry};
use preflow_core::coordinator::{Coordinator, RunOptions};
use preflow_core::flow::table::Codec;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::driver::Driver;
use crate::flows::params;

/// Resumes a run whose key was a list of strings with a flow whose key is `now`, after editing what the
/// journal holds of `draft`.
fn resume(now: Codec, edit: impl FnOnce(&mut Value)) -> Result<(), String> {
    let mut journal = json!(Driver::start().until_waiting().journal);
    edit(&mut journal[1]["entry"]["opened"]["outline"]["tasks"][0]);
    let history = History::read(Vec::<TimedEntry>::deserialize(journal).unwrap()).unwrap();
    let (run, options) = ("run".parse().unwrap(), RunOptions::default());
    let resumed = Coordinator::open(run, &params(now), options, Some(history), true);
    resumed.map(drop).map_err(|error| error.to_string())
}

fn as_the_first_release_stored_it(task: &mut Value) {
    task.as_object_mut().unwrap().remove("shape").unwrap();
    assert_eq!(*task, json!({ "name": "draft", "owns": ["notes", "list of string"] }));
}

#[test]
fn a_type_is_compared_by_its_structure_whatever_its_text() {
    let reword = |task: &mut Value| task["owns"][1] = "array of text".into();
    assert_eq!(resume(Codec::of::<Vec<String>>(), reword), Ok(()));
    let error = resume(Codec::of::<Vec<bool>>(), |task| task["owns"][1] = "list of boolean".into());
    let change = "it owned `notes`: list of string, and now owns `notes`: list of boolean";
    assert!(error.as_ref().unwrap_err().contains(change), "{error:?}");
}

#[test]
fn a_type_that_the_first_release_stored_is_compared_by_the_frozen_text() {
    assert_eq!(resume(Codec::of::<Vec<String>>(), as_the_first_release_stored_it), Ok(()));
    assert!(resume(Codec::of::<Vec<bool>>(), as_the_first_release_stored_it).is_err());
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Tree {
    size: (u32, f64),
    note: Option<String>,
    kind: Kind,
    children: Vec<Option<Tree>>,
    #[serde(default)]
    extra: BTreeMap<String, Value>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
enum Kind {
    Leaf,
    Branch { weight: bool },
}

#[test]
fn the_stored_forms_of_a_type_do_not_change() {
    let shape = &params(Codec::of::<Tree>()).flow().contract(0).shape;
    assert_eq!(
        shape.format1_text(),
        "Tree, where Tree is {size: [integer, number], kind: Kind, children: list of (Tree | null), \
         extra?: map of any JSON, note?: string | null}; Kind is \"Leaf\" | {Branch: {weight: boolean}}"
    );
    let field = |name, ty, required| json!({ "name": name, "type": ty, "required": required });
    let scalar = |name| json!({ "scalar": name });
    let branch = json!({ "object": [field("weight", scalar("boolean"), true)] });
    let tree = json!([
        field("size", json!({ "tuple": [scalar("integer"), scalar("number")] }), true),
        field("kind", json!({ "named": "Kind" }), true),
        field(
            "children",
            json!({ "list": { "one_of": [{ "named": "Tree" }, scalar("null")] } }),
            true
        ),
        field("extra", json!({ "map": "any" }), false),
        field("note", json!({ "one_of": [scalar("string"), scalar("null")] }), false),
    ]);
    let kind = json!([{ "literal": "Leaf" }, { "object": [field("Branch", branch, true)] }]);
    let named = json!({ "Kind": { "one_of": kind }, "Tree": { "object": tree } });
    assert_eq!(json!(shape), json!({ "root": { "named": "Tree" }, "named": named }));
}

#[test]
fn a_block_has_its_stored_kind_or_else_the_one_that_its_header_implies() {
    let outline = json!({ "tasks": [
        { "name": "a", "blocks": ["repeat 3"] },
        { "name": "b", "blocks": ["repeat 3", "for x in xs"], "shares": 1 },
        { "name": "c", "blocks": ["up to 3 times"], "kinds": ["repeat"] },
    ]});
    let outline = Outline::deserialize(outline).unwrap();
    let [Member::Block(first), Member::Block(second)] = &outline.members[..] else {
        panic!("{outline:?}")
    };
    let [Member::Task(_), Member::Block(inner)] = &first.body.members[..] else {
        panic!("{outline:?}")
    };
    assert_eq!(
        [first.kind, inner.kind, second.kind],
        [BlockKind::Repeat, BlockKind::For, BlockKind::Repeat]
    );
    assert_eq!(Outline::deserialize(json!(outline)).unwrap(), outline);
}
