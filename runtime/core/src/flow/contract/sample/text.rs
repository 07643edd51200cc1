//! Texts that may be within a schema's bounds.

use regex_syntax::hir::{Class, Hir, HirKind};

use super::{Choose, Schema, digits};
use crate::flow::contract::{bounds, pattern};

/// How many ways through a pattern's alternatives are tried.
const MAX_PATHS: usize = 64;

/// The text that shows its place comes first, and then those made from the pattern. Each `nth` gives others.
pub(super) fn candidates(
    schema: Schema<'_>,
    place: &str,
    nth: usize,
) -> impl Iterator<Item = String> {
    let bound = |key| schema.json[key].as_u64().map(|bound| bound as usize);
    let (least, most) = (bound("minLength").unwrap_or(0), bound("maxLength").unwrap_or(usize::MAX));
    let format = schema.json["format"].as_str().unwrap_or_default();
    let plain = match (bounds::example_of(format), nth) {
        (Some(example), 0) => example.to_owned(),
        (Some(example), _) => another(format, example, nth),
        (None, 0) => format!("<{place}>"),
        (None, _) => format!("<{place} {nth}>"),
    };
    let padding = move |text: &str| "x".repeat(least.saturating_sub(text.chars().count()));
    let letter = digits(nth);
    let letters =
        (0..least.max(most.min(3))).map(|_| char::from(b'a' + (23 + letter(26) as u8) % 26));
    let unpatterned = [plain.clone() + &padding(&plain), letters.collect()];

    let hir = schema.json["pattern"].as_str().and_then(pattern::parse);
    let paths =
        (0..MAX_PATHS).map_while(move |path| Some(matching(hir.as_ref()?, least, path, nth)));
    // A pattern that is not anchored leaves room for what the other bounds ask.
    let patterned = paths.flat_map(move |text| {
        let padding = padding(&text);
        [
            text.clone() + &padding,
            padding + &text,
            format!("x{text}"),
            format!("{plain}{text}"),
            text + &plain,
        ]
    });
    unpatterned.into_iter().chain(patterned)
}

fn another(format: &str, example: &str, nth: usize) -> String {
    match format {
        "date" | "date-time" => example.replacen("2000", &(2000 + nth).to_string(), 1),
        "email" => format!("name{nth}@example.com"),
        "ip" | "ipv4" => format!("192.0.2.{}", (nth + 1) % 256),
        "ipv6" => format!("2001:db8::{:x}", nth + 1),
        "uuid" => format!("00000000-0000-0000-0000-{nth:012x}"),
        _ => format!("{example}{nth}"),
    }
}

/// A match that is as short as it can be, and yet of `least` characters if the pattern lets it grow.
fn matching(hir: &Hir, least: usize, path: usize, nth: usize) -> String {
    let write = |spare| {
        let (branch, letter) = (digits(path + nth), digits(nth));
        let mut writer = Writer { text: String::new(), spare, branch: &branch, letter: &letter };
        writer.write(hir);
        writer.text
    };
    // Samples can only differ in a text that has characters.
    let least = least.max(nth.to_string().len());
    write(least.saturating_sub(write(0).chars().count()))
}

struct Writer<'a> {
    text: String,
    /// How many characters repetitions are yet to add beyond their fewest.
    spare: usize,
    branch: Choose<'a>,
    letter: Choose<'a>,
}

impl Writer<'_> {
    fn write(&mut self, hir: &Hir) {
        match hir.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => self.text.push_str(&String::from_utf8_lossy(&literal.0)),
            HirKind::Class(class) => self.character(class),
            HirKind::Capture(group) => self.write(&group.sub),
            HirKind::Concat(parts) => parts.iter().for_each(|part| self.write(part)),
            HirKind::Alternation(all) => self.write(&all[(self.branch)(all.len())]),
            HirKind::Repetition(repeated) => {
                (0..repeated.min).for_each(|_| self.write(&repeated.sub));
                for _ in repeated.min..repeated.max.unwrap_or(u32::MAX) {
                    let (spare, start) = (std::mem::take(&mut self.spare), self.text.len());
                    if spare > 0 {
                        self.write(&repeated.sub);
                    }
                    self.spare = spare.saturating_sub(self.text[start..].chars().count());
                    if self.spare == spare {
                        break;
                    }
                }
            }
        }
    }

    /// Takes a letter or a digit if the class has one, since a class such as `.` starts with control characters.
    fn character(&mut self, class: &Class) {
        let ranges: Vec<_> = match class {
            Class::Unicode(class) => {
                class.iter().map(|range| range.start()..=range.end()).collect()
            }
            Class::Bytes(class) => {
                class.iter().map(|r| r.start().into()..=r.end().into()).collect()
            }
        };
        let usual = ('a'..='z').chain('A'..='Z').chain('1'..='9').chain(['0']);
        let mut all: Vec<_> =
            usual.filter(|c| ranges.iter().any(|range| range.contains(c))).collect();
        if all.is_empty() {
            all.extend(ranges.into_iter().flatten().take(100));
            all.sort_by_key(|character| character.is_control());
        }
        self.text.extend(super::one_of(all.into_iter(), self.letter));
    }
}
