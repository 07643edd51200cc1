//! Writes a value as TOML, in the plainest form that a case reads back unchanged.

use preflow_core::flow::contract::{Allowed, Schema};
use preflow_core::flow::table::{Flow, SlotId};
use preflow_core::types::{Attachment, Attachments, wording};
use preflow_prompt::{ATTACHMENT_ID, with_attachments_named};
use serde_json::Value;

use crate::case::{Reader, Source};

/// A larger attachment is not written into the case.
const MAX_INLINE_BYTES: usize = 1 << 20;

/// What becomes of a field that is null, which TOML cannot say.
#[derive(Clone, Copy, PartialEq)]
enum NullFields {
    LeftOut,
    Kept,
}

/// A whole value of a slot, and what it has lost, if anything.
pub(super) fn value(json: &Value, flow: &Flow, slot: SlotId) -> (Option<String>, Option<String>) {
    let allowed = Allowed::one_of([Schema::root(&flow.contract(slot).schema)]);
    let forms = [NullFields::LeftOut, NullFields::Kept].map(|nulls| written(json, &allowed, nulls));
    let attachments = Attachments::of([json]);
    let large = Vec::from_iter(attachments.iter().filter(|it| it.bytes().len() > MAX_INLINE_BYTES));
    if !large.is_empty() {
        let names = wording::list(large.into_iter().map(Attachment::name));
        let [form, _] = forms;
        return (
            form,
            Some(format!("the content of {names}, for its size; put the file beside the case")),
        );
    }
    let reads_back = |form: &String| {
        let read = Source::new("", format!("value = {form}")).parse(|table| {
            let values =
                table.entries()?.into_iter().map(|it| Reader::default().value(it, flow, slot));
            values.collect::<Result<Vec<_>, _>>()
        });
        // Each attachment that is read has a new id.
        read.is_ok_and(|read| {
            read.iter().all(|it| with_attachments_named(it.json()) == with_attachments_named(json))
        })
    };
    match forms.into_iter().flatten().find(reads_back) {
        Some(form) => (Some(form), None),
        None => (None, Some("all of it, since TOML cannot hold it exactly".to_owned())),
    }
}

/// A value for `expect`, in which a field that is null is free.
pub(super) fn pattern(json: &Value, flow: &Flow, slot: SlotId) -> Option<String> {
    let allowed = Allowed::one_of([Schema::root(&flow.contract(slot).schema)]);
    written(&with_attachments_named(json), &allowed, NullFields::LeftOut)
}

/// What TOML has no form for is written as JSON in a text, wherever the type cannot be a text itself.
fn written(json: &Value, allowed: &Allowed<'_>, nulls: NullFields) -> Option<String> {
    let plain = || match json {
        Value::Null => None,
        Value::String(it) => Some(text(it)),
        // TOML's integers end at 63 bits.
        Value::Number(number) if number.is_u64() && !number.is_i64() => None,
        Value::Bool(_) | Value::Number(_) => Some(json.to_string()),
        Value::Array(items) => {
            let items =
                items.iter().enumerate().map(|(at, item)| written(item, &allowed.item(at), nulls));
            Some(format!("[{}]", items.collect::<Option<Vec<_>>>()?.join(", ")))
        }
        Value::Object(fields) if allowed.is_attachment() && fields.contains_key(ATTACHMENT_ID) => {
            Attachments::of([json]).iter().next().map(attachment)
        }
        Value::Object(fields) => {
            let kept =
                fields.iter().filter(|(_, field)| nulls == NullFields::Kept || !field.is_null());
            let kept = kept.map(|(name, field)| {
                Some((name.clone(), written(field, &allowed.field(name), nulls)?))
            });
            Some(inline_table(&kept.collect::<Option<Vec<_>>>()?))
        }
    };
    plain().or_else(|| (!allowed.admits("string")).then(|| text(&json.to_string())))
}

fn attachment(attachment: &Attachment) -> String {
    match attachment.bytes().len() {
        ..=MAX_INLINE_BYTES => {
            format!(
                "{{ name = {}, base64 = \"{}\" }}",
                text(attachment.name()),
                attachment.to_base64()
            )
        }
        _ => text(attachment.name()),
    }
}

pub(super) fn inline_table(entries: &[(String, String)]) -> String {
    let entries =
        Vec::from_iter(entries.iter().map(|(name, value)| format!("{} = {value}", key(name))));
    if entries.is_empty() { "{}".to_owned() } else { format!("{{ {} }}", entries.join(", ")) }
}

pub(super) fn key(name: &str) -> String {
    let is_bare =
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    if is_bare { name.to_owned() } else { escaped(name) }
}

/// A text as it reads best, unless it has characters that a terminal would hide or obey.
pub(super) fn text(text: &str) -> String {
    if wording::visible(text) == text { toml::Value::from(text).to_string() } else { escaped(text) }
}

fn escaped(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' | '\n' | '\r' | '\t' => c.escape_default().to_string(),
        _ if wording::visible(&c.to_string()).chars().eq([c]) => c.to_string(),
        ..='\u{ffff}' => format!("\\u{:04X}", u32::from(c)),
        _ => format!("\\U{:08X}", u32::from(c)),
    };
    format!("\"{}\"", String::from_iter(text.chars().map(escape)))
}
