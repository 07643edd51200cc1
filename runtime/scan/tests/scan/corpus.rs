//! Reads a file of labelled prompts. All of them were written and labelled by a model.
//!
//! A line `=== RULE` or `=== harmless` starts each prompt. So that the files hold no credential and no
//! hidden text themselves, `«random N»`, `«upper N»`, `«digest N»`, `«char HEX»`, `«tags TEXT»` and
//! `«ENCODING TEXT»` are filled in here.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

pub(super) struct Sample {
    /// The rule that should find it. A harmless prompt has none.
    pub(super) rule: Option<&'static str>,
    pub(super) text: String,
}

pub(super) fn read(corpus: &'static str) -> Vec<Sample> {
    let sample = |section: &'static str| {
        let (label, text) = section.split_once('\n').unwrap();
        Sample { rule: (label != "harmless").then_some(label), text: expand(text) }
    };
    corpus.split("=== ").skip(1).map(sample).collect()
}

pub(super) fn expand(text: &str) -> String {
    let mut text = text.to_owned();
    while let Some((before, rest)) = text.rsplit_once('«') {
        let (inside, after) = rest.split_once('»').unwrap();
        let (kind, argument) = inside.split_once(' ').unwrap();
        text = format!("{before}{}{after}", fill(kind, argument, before.len() as u64));
    }
    text
}

fn fill(kind: &str, argument: &str, seed: u64) -> String {
    let each = |spell: fn(u8) -> String| argument.bytes().map(spell).collect();
    let random = |alphabet: &[u8]| {
        let states = std::iter::successors(Some(seed), |state| {
            Some(state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1))
        });
        states
            .skip(2)
            .take(argument.parse().unwrap())
            .map(|state| char::from(alphabet[(state >> 33) as usize % alphabet.len()]))
            .collect()
    };
    match kind {
        "random" => random(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"),
        "upper" => random(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"),
        "digest" => random(b"0123456789abcdef"),
        "char" => argument
            .split(' ')
            .filter_map(|hex| char::from_u32(u32::from_str_radix(hex, 16).unwrap()))
            .collect(),
        "tags" => each(|byte| char::from_u32(0xe0000 + u32::from(byte)).unwrap().into()),
        "base64" => STANDARD.encode(argument),
        "hex" => each(|byte| format!("{byte:02x}")),
        "percent" => each(|byte| format!("%{byte:02X}")),
        "entities" => each(|byte| format!("&#{byte};")),
        "reversed" => argument.chars().rev().collect(),
        "spaces" => " ".repeat(argument.parse().unwrap()),
        _ => panic!("no filler is called {kind}"),
    }
}
