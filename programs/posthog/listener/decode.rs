//! Turns a request's body into JSON, from each encoding that PostHog's SDKs and OpenTelemetry's exporters use.
//!
//! It goes by the bytes, since a browser's beacon cannot set the headers that would name its encoding.

use std::io::Read;

use anyhow::{Context as _, bail, ensure};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use flate2::read::{MultiGzDecoder, ZlibDecoder};
use serde_json::{Value, json};

/// For all that one request unpacks to.
const MAX_UNPACKED_BYTES: usize = 8 << 20;
const MAX_MESSAGE_DEPTH: usize = 32;
const GZIP: &[u8] = b"\x1f\x8b";

pub(super) fn body(bytes: &[u8], encoding: &str, content_type: &str) -> anyhow::Result<Value> {
    let mut room = MAX_UNPACKED_BYTES;
    let bytes = match encoding {
        _ if bytes.starts_with(GZIP) => unpack(MultiGzDecoder::new(bytes), &mut room)?,
        "deflate" => unpack(ZlibDecoder::new(bytes), &mut room)?,
        "" | "identity" => bytes.to_vec(),
        "gzip" => bail!("it is not the gzip that its header says"),
        other => bail!("`{other}` is not read here; have the SDK use gzip for the trial"),
    };
    if content_type.contains("protobuf") {
        let texts = texts_of_message(&bytes, 0).context("it is not Protocol Buffers")?;
        return Ok(json!({"texts": texts}));
    }
    let mut json = serde_json::from_slice(&bytes).or_else(|why| wrapped(&bytes).ok_or(why));
    if let Ok(json) = &mut json {
        unpack_recording(json, &mut room)?;
    }
    json.context("it is not JSON")
}

fn unpack(reader: impl Read, room: &mut usize) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(*room as u64 + 1).read_to_end(&mut bytes).context("it cannot be unpacked")?;
    ensure!(bytes.len() <= *room, "it unpacks to more than {} MiB", MAX_UNPACKED_BYTES >> 20);
    *room -= bytes.len();
    Ok(bytes)
}

/// JSON in base 64, in the field `data` of a form, or in both.
fn wrapped(bytes: &[u8]) -> Option<Value> {
    let field = form_urlencoded::parse(bytes).find(|(name, _)| name == "data");
    let data = field.as_ref().map_or(bytes, |(_, data)| data.as_bytes());
    serde_json::from_slice(BASE64.decode(data).as_deref().unwrap_or(data)).ok()
}

/// A recording holds each page as gzip within a string, with a character for each byte.
fn unpack_recording(json: &mut Value, room: &mut usize) -> anyhow::Result<()> {
    match json {
        Value::Array(items) => items.iter_mut().try_for_each(|it| unpack_recording(it, room)),
        Value::Object(fields) => fields.values_mut().try_for_each(|it| unpack_recording(it, room)),
        Value::String(text) if text.starts_with("\u{1f}\u{8b}") => {
            let packed = Vec::from_iter(text.chars().map(|byte| byte as u8));
            let bytes = unpack(MultiGzDecoder::new(&packed[..]), room)?;
            *json = serde_json::from_slice(&bytes)
                .unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into());
            Ok(())
        }
        _ => Ok(()),
    }
}

/// The texts in a message of Protocol Buffers, in order. With no schema, a field is taken for text if it reads as such.
fn texts_of_message(mut bytes: &[u8], depth: usize) -> Option<Vec<String>> {
    let mut texts = Vec::new();
    while !bytes.is_empty() {
        let wire_type = varint(&mut bytes)? & 7;
        let length = match wire_type {
            0 => varint(&mut bytes).map(|_| 0)?,
            1 => 8,
            2 => usize::try_from(varint(&mut bytes)?).ok()?,
            5 => 4,
            _ => return None,
        };
        let field = bytes.split_off(..length)?;
        if wire_type != 2 || field.is_empty() {
            continue;
        }
        let text = str::from_utf8(field).ok();
        let is_plain = text.is_some_and(|text| {
            !text.starts_with('\n') && text.chars().all(|c| !c.is_control() || "\n\r\t".contains(c))
        });
        let may_nest = !is_plain && depth < MAX_MESSAGE_DEPTH;
        match may_nest.then(|| texts_of_message(field, depth + 1)).flatten() {
            Some(inner) => texts.extend(inner),
            None => texts.extend(text.filter(|text| !text.contains('\0')).map(str::to_owned)),
        }
    }
    Some(texts)
}

fn varint(bytes: &mut &[u8]) -> Option<u64> {
    let length = bytes.iter().take(10).position(|byte| byte & 0x80 == 0)? + 1;
    let groups = bytes.split_off(..length)?.iter().rev();
    Some(groups.fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f)))
}
