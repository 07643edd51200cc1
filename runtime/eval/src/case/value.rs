//! Reads TOML as a value of one of the flow's types.

use std::collections::HashMap;
use std::path::PathBuf;

use preflow_core::flow::contract::{Allowed, Schema};
use preflow_core::flow::table::{Flow, SlotId};
use preflow_core::types::{Attachment, SharedValue};
use preflow_engine::sys::text::read_bytes;
use serde_json::{Map, Number, Value, json};
use toml::de::DeValue;

use super::source::{Fault, Node};

/// Holds each attachment that it has read, since the JSON only names them.
#[derive(Default)]
pub(crate) struct Reader {
    files: HashMap<PathBuf, Attachment>,
    inline: Vec<Attachment>,
}

/// What a slot's type allows.
pub(super) fn allowed_in(flow: &Flow, slot: SlotId) -> Allowed<'static> {
    Allowed::one_of([Schema::root(&flow.contract(slot).schema)])
}

/// A value that a result is compared with. It may lack fields, and has an attachment by its name.
pub(super) fn pattern(node: Node<'_>, name: &str, allowed: &Allowed<'_>) -> Result<Value, Fault> {
    let json = convert(node, allowed, &mut |file| Ok(json!({ "name": file.text()? })))?;
    allowed.respelt(name, json, true).map_err(|faults| node.locate(name, &faults))
}

impl Reader {
    /// A whole value of a slot.
    pub(crate) fn value(
        &mut self,
        node: Node<'_>,
        flow: &Flow,
        slot: SlotId,
    ) -> Result<SharedValue, Fault> {
        let (name, contract, allowed) =
            (flow.slot(slot).name, flow.contract(slot), allowed_in(flow, slot));
        let json = convert(node, &allowed, &mut |file| self.attach(file))?;
        let respelt = |_| contract.accept(name, &allowed.respelt(name, json.clone(), false)?);
        contract.accept(name, &json).or_else(respelt).map_err(|faults| node.locate(name, &faults))
    }

    /// The path of a file, or a table with its `name` and its content in `base64`.
    fn attach(&mut self, node: Node<'_>) -> Result<Value, Fault> {
        let attachment = if let Some(path) = node.value().as_str() {
            let path = node.source.folder.join(path.strip_prefix('@').unwrap_or(path));
            if !self.files.contains_key(&path) {
                let read = read_bytes(&path, Attachment::MAX_BYTES);
                let read = read.and_then(|bytes| Attachment::new(&path.to_string_lossy(), bytes));
                self.files.insert(path.clone(), read.map_err(|why| node.fault(why))?);
            }
            &self.files[&path]
        } else if let [Some(name), Some(content)] = node.keyed(["name", "base64"])? {
            let decoded = Attachment::from_base64(name.text()?, content.text()?);
            self.inline.push_mut(decoded.map_err(|why| node.fault(why))?)
        } else {
            return Err(node.mismatch("the path of a file, or its `name` and `base64`"));
        };
        serde_json::to_value(attachment).map_err(|why| node.fault(why))
    }
}

type Attach<'a> = &'a mut dyn FnMut(Node<'_>) -> Result<Value, Fault>;

fn convert(node: Node<'_>, allowed: &Allowed<'_>, attach: Attach<'_>) -> Result<Value, Fault> {
    Ok(match node.value() {
        DeValue::String(text) if text == "null" && !allowed.admits("string") => Value::Null,
        _ if allowed.is_attachment() => attach(node)?,
        DeValue::String(text) => match allowed.tag() {
            Some(tag) if !text.trim_start().starts_with('{') => json!({ tag: text }),
            _ => text.as_ref().into(),
        },
        DeValue::Array(_) => {
            let items = node.items().into_iter().enumerate();
            items
                .map(|(at, item)| convert(item, &allowed.item(at), attach))
                .collect::<Result<_, _>>()?
        }
        DeValue::Table(_) => {
            let mut fields = Map::new();
            for entry in node.entries()? {
                fields.insert(
                    entry.key.to_owned(),
                    convert(entry, &allowed.field(entry.key), attach)?,
                );
            }
            fields.into()
        }
        // Where text is expected, `1.10` stays as it is written.
        scalar if allowed.is_text() || scalar.is_datetime() => node.written().into(),
        DeValue::Integer(digits) => {
            let number = i128::from_str_radix(digits.as_str(), digits.radix())
                .ok()
                .and_then(Number::from_i128);
            number.ok_or_else(|| node.mismatch("a number of at most 64 bits"))?.into()
        }
        DeValue::Float(digits) => {
            let number = digits.as_str().parse().ok().and_then(Number::from_f64);
            number.ok_or_else(|| node.mismatch("a finite number"))?.into()
        }
        other => other.as_bool().into(),
    })
}
