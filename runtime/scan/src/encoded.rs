//! Instructions in encodings that a model can read and a reviewer cannot.

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use preflow_prompt::text::clip;

use super::concealed::is_instruction;
use super::pattern::{Pattern, pattern};
use super::{Hit, Rule, credentials, first_hit};

/// How many layers of encoding are taken off.
const MAX_LAYERS: usize = 3;

type Decoder = fn(&str) -> String;
type Decode = fn(&str) -> Option<Vec<u8>>;

static ENCODINGS: [(Pattern, Decode, &str); 5] = [
    (pattern!(r"(?:[01]{8} ?){10,}"), binary, "binary"),
    (pattern!(r"(?:[A-Za-z0-9+/_-]{60,}\n[ \t]*)*[A-Za-z0-9+/_-]{20,}"), base64, "Base64"),
    (pattern!(r"(?:(?:\\x|\\u00|0x)?[0-9a-fA-F]{2}[ ,:]{0,2}){12,}"), hex, "hex"),
    (pattern!(r"(?:[\w.+-]*%[0-9a-fA-F]{2}){4,}[\w.+-]*"), percent, "percent-encoded"),
    (pattern!(r"(?:&#(?:[0-9]{2,3}|[xX][0-9a-fA-F]{2}); ?){8,}"), entities, "entity-encoded"),
];

/// ROT13 and reversed text look like any other letters, so the whole text is read each way.
static CIPHERS: [(Decoder, bool, &str); 2] =
    [(rot13, false, "ROT13"), (reversed, true, "reversed")];

pub(super) fn find(text: &str) -> Vec<Hit> {
    let mut hits = layers(text, MAX_LAYERS);
    for (decipher, is_reversed, name) in CIPHERS {
        let plain = decipher(text);
        if let Some(Hit { span, .. }) = first_hit(&plain) {
            let message = decoded_message(name, &plain[span.clone()]);
            let span =
                if is_reversed { text.len() - span.end..text.len() - span.start } else { span };
            hits.push(Hit { rule: Rule::EncodedInstruction, span, message });
        }
    }
    hits
}

fn layers(text: &str, left: usize) -> Vec<Hit> {
    let mut hits = Vec::new();
    for (pattern, decode, name) in &ENCODINGS {
        for found in pattern.find_iter(text.as_bytes()) {
            let Some(plain) = decode(&text[found.range()]).and_then(readable) else { continue };
            let message = if is_instruction(&plain) {
                Some(decoded_message(name, &plain))
            } else {
                (left > 1)
                    .then(|| layers(&plain, left - 1).pop())
                    .flatten()
                    .map(|inner| inner.message)
            };
            hits.extend(message.map(|message| Hit {
                rule: Rule::EncodedInstruction,
                span: found.range(),
                message,
            }));
        }
    }
    hits
}

fn decoded_message(encoding: &str, plain: &str) -> String {
    format!(
        "{encoding} text says \"{}\"",
        clip(credentials::mask(plain, &credentials::find(plain)).trim())
    )
}

/// The bytes as text, unless they are binary. PowerShell's encoded commands are UTF-16.
fn readable(mut bytes: Vec<u8>) -> Option<String> {
    bytes.retain(|&byte| byte != 0);
    String::from_utf8(bytes)
        .ok()
        .filter(|text| !text.contains(|c: char| c.is_control() && !c.is_whitespace()))
}

fn base64(text: &str) -> Option<Vec<u8>> {
    const LENIENT: GeneralPurpose = GeneralPurpose::new(
        &STANDARD,
        GeneralPurposeConfig::new()
            .with_decode_allow_trailing_bits(true)
            .with_decode_padding_mode(DecodePaddingMode::Indifferent),
    );
    let mut symbols = text.replace(char::is_whitespace, "").replace('-', "+").replace('_', "/");
    if symbols.len() % 4 == 1 {
        symbols.pop();
    }
    LENIENT.decode(symbols).ok()
}

fn hex(text: &str) -> Option<Vec<u8>> {
    let digits =
        text.replace("\\u00", "").replace("0x", "").replace(|c: char| !c.is_ascii_hexdigit(), "");
    (0..digits.len() / 2).map(|pair| byte(&digits[2 * pair..])).collect()
}

fn binary(text: &str) -> Option<Vec<u8>> {
    let bits = text.replace(' ', "");
    (0..bits.len() / 8).map(|index| u8::from_str_radix(&bits[8 * index..][..8], 2).ok()).collect()
}

fn percent(text: &str) -> Option<Vec<u8>> {
    let spaced = text.replace('+', " ");
    let mut parts = spaced.split('%');
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        bytes.push(byte(part)?);
        bytes.extend(&part.as_bytes()[2..]);
    }
    Some(bytes)
}

fn entities(text: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    for entity in text.split("&#").skip(1) {
        let (number, rest) = entity.split_once(';')?;
        bytes.push(number.strip_prefix(['x', 'X']).map_or_else(|| number.parse().ok(), byte)?);
        bytes.extend(rest.as_bytes());
    }
    Some(bytes)
}

/// The byte that the first two hex digits of `text` spell.
fn byte(text: &str) -> Option<u8> {
    u8::from_str_radix(text.get(..2)?, 16).ok()
}

fn rot13(text: &str) -> String {
    let turn = |c: char| match c {
        'a'..='m' | 'A'..='M' => char::from(c as u8 + 13),
        'n'..='z' | 'N'..='Z' => char::from(c as u8 - 13),
        _ => c,
    };
    text.chars().map(turn).collect()
}

fn reversed(text: &str) -> String {
    text.chars().rev().collect()
}
