//! The JSON Schema of a whole report, for agents that can hold a model to one.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Expected, REPORT_STATUSES};
use crate::flow::table::{Flow, NodeId};

impl Expected<'_> {
    /// Made once per task, since it takes more room than all the rest of a request.
    pub(crate) fn schema(&self, flow: &Flow, task: NodeId) -> Option<Arc<Value>> {
        let make = || Arc::new(self.make_schema());
        // A planner's names the tasks of its own run.
        self.reports.then(|| {
            if self.planning.is_some() {
                make()
            } else {
                Arc::clone(flow.derived.report_schemas.get_or_init(task, flow.nodes.len(), make))
            }
        })
    }

    fn make_schema(&self) -> Value {
        let allowed = |status: &&str| *status != "not_needed" || self.may_be_unneeded();
        let texts = json!({ "type": "array", "items": { "type": "string" } });
        let mut required = vec!["status", "summary"];
        let mut schema = json!({
            "type": "object",
            "additionalProperties": false,
            "properties": {
                "status": { "type": "string", "enum": Vec::from_iter(REPORT_STATUSES.into_iter().filter(allowed)) },
                "summary": { "type": "string" },
            },
        });
        // A model that is held to a schema leaves out what it may, so the value and the queue are
        // required. A report that is not `done` may fill them with anything.
        if let Some((_, contract)) = self.key {
            let mut value = contract.schema.clone();
            if let Some(definitions) = value.as_object_mut().and_then(|value| value.remove("$defs"))
            {
                schema["$defs"] = definitions;
            }
            schema["properties"]["value"] = value;
            required.push("value");
        }
        if let Some(planning) = self.planning {
            let names: Vec<_> = planning.offered().map(|task| planning.name(task)).collect();
            let task = json!({ "type": "string", "enum": names });
            schema["properties"]["queue"] = json!({
                "type": "array",
                "items": {
                    "type": "object",
                    "additionalProperties": false,
                    "properties": {
                        "task": task,
                        "after": { "type": "array", "items": task },
                        "note": { "type": "string" },
                    },
                    "required": ["task", "after"],
                },
            });
            required.push("queue");
        }
        schema["properties"]["handoff"] = json!({ "type": "string" });
        schema["properties"]["questions"] = texts;
        schema["required"] = required.into();
        schema
    }
}
