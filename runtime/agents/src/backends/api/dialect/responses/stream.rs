//! A streamed response. Each item comes whole once it is done, so the deltas are only for showing.

use serde::Deserialize;
use serde_json::Value;

use crate::backends::api::dialect::{Assembler, Object, Step};

#[derive(Default)]
pub(super) struct Items {
    done: Vec<Value>,
    response: Option<Value>,
}

#[derive(Deserialize)]
#[serde(tag = "type")]
enum Event {
    #[serde(rename = "response.output_text.delta")]
    Text { delta: String },
    #[serde(rename = "response.output_item.done")]
    Item { item: Value },
    #[serde(rename = "response.completed", alias = "response.failed")]
    Ended { response: Object },
    #[serde(rename = "response.incomplete")]
    Incomplete { response: Object },
    #[serde(other)]
    Other,
}

impl Assembler for Items {
    fn push(&mut self, data: Value) -> Result<Step, serde_json::Error> {
        match serde_json::from_value(data)? {
            Event::Text { delta } => return Ok(Step::Text(delta)),
            Event::Item { item } => self.done.push(item),
            Event::Ended { response } => self.response = Some(response.into()),
            Event::Incomplete { response } => {
                self.response.insert(response.into())["status"] = "incomplete".into()
            }
            Event::Other => {}
        }
        Ok(if self.response.is_some() { Step::End } else { Step::NO_TEXT })
    }

    fn finish(self: Box<Self>) -> Option<Value> {
        let mut response = self.response?;
        // Some servers leave the items out of the last event, and others send no event for each.
        if self.done.len() >= response["output"].as_array().map_or(0, Vec::len) {
            response["output"] = self.done.into();
        }
        Some(response)
    }
}
