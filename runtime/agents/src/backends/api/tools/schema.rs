//! Rewrites an MCP tool's input schema as the plain object that providers insist on.
//!
//! They refuse a whole request if one tool has `anyOf`, `oneOf` or `allOf` at its root. The rewritten schema
//! has the fields of every branch, and words say which go together. The server still checks each call.

use serde_json::{Map, Value, json};

/// What a provider refuses at the root, or would not look through.
const REFUSED_AT_ROOT: [&str; 7] = ["anyOf", "oneOf", "allOf", "enum", "const", "not", "$ref"];

/// References can form a cycle, or multiply a small schema many times over.
const MAX_BRANCHES: usize = 1024;
const MAX_DEPTH: usize = 16;

/// Where, under `$defs`, the removed branches are kept if anything refers to them.
const REMOVED: &str = "_root";

/// The schema to send, and sentences for the tool's description on what it no longer says.
pub(super) fn flatten(mut schema: Map<String, Value>) -> (Value, Vec<String>) {
    let root = Value::Object(schema.clone());
    let Fields { properties, required, rules } =
        Reader { root: &root, branches_left: MAX_BRANCHES }.fields(&root, 0);
    let removed: Map<_, _> = REFUSED_AT_ROOT
        .iter()
        .filter_map(|&keyword| Some((keyword.to_owned(), schema.remove(keyword)?)))
        .collect();
    // Providers insist on both, and servers leave them out of a tool that takes nothing.
    schema.insert("type".into(), "object".into());
    schema.insert("properties".into(), properties.into());
    if !required.is_empty() {
        schema.insert("required".into(), required.into());
    }
    let (mut schema, mut removed) = (Value::Object(schema), Value::Object(removed));
    if redirect_references(&mut schema) {
        redirect_references(&mut removed);
        if !schema["$defs"].is_object() {
            schema["$defs"] = json!({});
        }
        schema["$defs"][REMOVED] = removed;
    }
    (schema, rules)
}

/// What a schema says of an object's fields.
#[derive(Default)]
struct Fields {
    properties: Map<String, Value>,
    required: Vec<String>,
    rules: Vec<String>,
}

struct Reader<'a> {
    root: &'a Value,
    branches_left: usize,
}

impl Reader<'_> {
    fn fields(&mut self, schema: &Value, depth: usize) -> Fields {
        if depth > MAX_DEPTH || self.branches_left == 0 {
            return Fields::default();
        }
        self.branches_left -= 1;
        let list = |keyword: &str| schema[keyword].as_array().into_iter().flatten();
        let mut fields = Fields {
            properties: schema["properties"].as_object().cloned().unwrap_or_default(),
            required: list("required").filter_map(Value::as_str).map(str::to_owned).collect(),
            rules: Vec::new(),
        };
        let pointer = schema["$ref"].as_str().and_then(|target| target.strip_prefix('#'));
        let target = pointer.and_then(|pointer| self.root.pointer(pointer));
        for part in target.into_iter().chain(list("allOf")) {
            fields.add(self.fields(part, depth + 1));
        }
        for (keyword, how_many) in [("anyOf", "at least one"), ("oneOf", "exactly one")] {
            // Arguments are an object, so a branch such as `null` can never apply.
            let branches = list(keyword)
                .filter(|branch| branch["type"].as_str().is_none_or(|kind| kind == "object"))
                .map(|branch| self.fields(branch, depth + 1));
            let mut choice = Fields::either(branches.collect(), how_many);
            // A field that is declared for all branches is not bound by what only some say of it.
            choice.properties.retain(|name, _| {
                fields.properties.get(name).and_then(Value::as_object).is_none_or(Map::is_empty)
            });
            fields.add(choice);
        }
        fields
    }
}

impl Fields {
    /// Adds what holds as well.
    fn add(&mut self, other: Self) {
        for (name, theirs) in other.properties {
            match (self.properties.entry(name).or_insert(Value::Null), theirs) {
                (Value::Object(ours), Value::Object(theirs)) => ours.extend(theirs),
                (Value::Object(_), _) => {}
                (ours, theirs) => *ours = theirs,
            }
        }
        for name in other.required {
            if !self.required.contains(&name) {
                self.required.push(name);
            }
        }
        self.rules.extend(other.rules);
    }

    /// Fields that admit each of the branches.
    fn either(branches: Vec<Self>, how_many: &str) -> Self {
        let mut all = Self::default();
        for name in branches.iter().flat_map(|branch| branch.properties.keys()) {
            all.properties.entry(name).or_insert_with(|| {
                union(branches.iter().filter_map(|branch| branch.properties.get(name)))
            });
        }
        all.required = branches.first().map(|first| first.required.clone()).unwrap_or_default();
        all.required.retain(|name| branches.iter().all(|branch| branch.required.contains(name)));
        if branches.len() > 1 {
            let forms = Vec::from_iter(branches.iter().map(Self::form)).join(" | ");
            all.rules.push(format!("The arguments must fit {how_many} of: {forms}."));
        } else {
            all.rules.extend(branches.into_iter().flat_map(|branch| branch.rules));
        }
        all
    }

    /// Such as `{kind: "file", path, mode?}`.
    fn form(&self) -> String {
        let declared = self.properties.iter().filter(|(_, schema)| **schema != false);
        let declared = declared.map(|(name, schema)| {
            let optional = if self.required.contains(name) { "" } else { "?" };
            match constant(schema) {
                Some(value) => format!("{name}{optional}: {value}"),
                None => format!("{name}{optional}"),
            }
        });
        let undeclared = self.required.iter().filter(|name| !self.properties.contains_key(*name));
        let names = Vec::from_iter(declared.chain(undeclared.cloned())).join(", ");
        match self.rules.as_slice() {
            [] => format!("{{{names}}}"),
            rules => format!("{{{names}}} ({})", rules.join(" ")),
        }
    }
}

/// A schema for one field that admits what any of these do.
fn union<'a>(schemas: impl Iterator<Item = &'a Value>) -> Value {
    let mut distinct = Vec::new();
    for schema in schemas {
        if *schema != false && !distinct.contains(&schema) {
            distinct.push(schema);
        }
    }
    let tags = distinct.iter().map(|schema| constant(schema)?.as_str());
    match (distinct.as_slice(), tags.collect::<Option<Vec<_>>>()) {
        ([], _) => false.into(),
        ([only], _) => (*only).clone(),
        (_, Some(tags)) => json!({ "type": "string", "enum": tags }),
        (_, None) => json!({ "anyOf": distinct }),
    }
}

/// The only value that a schema admits.
fn constant(schema: &Value) -> Option<&Value> {
    schema.get("const").or_else(|| schema["enum"].as_array().filter(|all| all.len() == 1)?.first())
}

/// Points each reference into a removed branch at its new place, and says whether there was any. Zod writes
/// a type that two branches share as such a reference.
fn redirect_references(schema: &mut Value) -> bool {
    let mut found = false;
    if let Some(Value::String(target)) = schema.get_mut("$ref")
        && let Some(path) = target.strip_prefix("#/")
        && path.split('/').next().is_some_and(|keyword| REFUSED_AT_ROOT.contains(&keyword))
    {
        *target = format!("#/$defs/{REMOVED}/{path}");
        found = true;
    }
    let visit = |inner| found |= redirect_references(inner);
    match schema {
        Value::Object(fields) => fields.values_mut().for_each(visit),
        Value::Array(items) => items.iter_mut().for_each(visit),
        _ => {}
    }
    found
}
