//! The JSON Schema of a whole report, for agents that can hold a model to one.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Expected, REPORT_STATUSES};
use crate::flow::plan::{GraphMode, Planning};
use crate::flow::table::{Flow, NodeId};

impl Expected<'_> {
    /// Made once per task, since it takes more room than all the rest of a request.
    pub(crate) fn schema(&self, flow: &Flow, task: NodeId) -> Option<Arc<Value>> {
        let make = || Arc::new(self.make_schema(flow, task));
        // A planner's names the tasks of its own run.
        self.reports.then(|| {
            if self.planning.is_some() {
                make()
            } else {
                Arc::clone(flow.derived.report_schemas.get_or_init(task, flow.nodes.len(), make))
            }
        })
    }

    /// A model writes the fields in this order, so it has done the work before it says how that went.
    fn make_schema(&self, flow: &Flow, task: NodeId) -> Value {
        let mut schema = json!({ "type": "object", "additionalProperties": false });
        let mut fields = Vec::new();
        if let Some(key) = flow.node(task).task().and_then(|task| task.owns) {
            let mut value = flow.description(key).schema.clone();
            if let Some(definitions) = value.as_object_mut().and_then(|value| value.remove("$defs"))
            {
                schema["$defs"] = definitions;
            }
            fields.push(("value", value));
        }
        fields.extend(self.planning.map(|planning| ("queue", queue(planning))));
        let allowed = |status: &&str| *status != "not_needed" || self.may_be_unneeded();
        let statuses = Vec::from_iter(REPORT_STATUSES.into_iter().filter(allowed));
        fields.push(("summary", json!({ "type": "string" })));
        fields.push(("status", json!({ "type": "string", "enum": statuses })));
        // A model that is held to a schema leaves out what it may, so the value and the queue are
        // required. A report that is not `done` may fill them with anything.
        schema["required"] = fields.iter().map(|&(name, _)| name).collect();
        // A provider's strict mode requires every field. Without null, a model would have to invent these.
        if !flow.node(task).task().is_some_and(|task| task.no_handoff) {
            fields.push(("handoff", json!({ "type": ["string", "null"] })));
        }
        fields.push((
            "questions",
            json!({ "type": ["array", "null"], "items": { "type": "string" } }),
        ));
        schema["properties"] = fields.into_iter().collect();
        schema
    }
}

fn queue(planning: Planning<'_>) -> Value {
    let names: Vec<_> = planning.offered().map(|task| planning.name(task)).collect();
    let task = json!({ "type": "string", "enum": names });
    let after = json!({ "type": "array", "items": task });
    let mut fields = vec![("task", task)];
    fields.extend((planning.mode == GraphMode::Planner).then_some(("after", after)));
    let required = Vec::from_iter(fields.iter().map(|&(name, _)| name));
    fields.push(("note", json!({ "type": ["string", "null"] })));
    json!({
        "type": "array",
        "items": {
            "type": "object",
            "additionalProperties": false,
            "properties": Value::from_iter(fields),
            "required": required,
        },
    })
}
