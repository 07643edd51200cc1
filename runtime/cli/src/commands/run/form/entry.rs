//! One prompt of a form: what it shows, the commands that it takes, and how it reads what is typed.

use console::style;
use preflow_core::flow::contract::{Schema, Shape, variant};
use preflow_core::types::wording;
use serde_json::{Number, Value};

use super::dialogue::Stop;
use super::fill::Filler;
use super::kind::{Line, Variant};
use crate::terminal::table::columns;
use crate::terminal::{bounds, sanitize};
use crate::typing::as_typed;

/// The most characters of a draft that a prompt repeats.
const MAX_DRAFT_CHARS: usize = 40;

/// The most characters that describe a type which is typed as JSON.
const MAX_SHAPE_CHARS: usize = 400;

/// What a blank line does where nothing has been typed yet. Elsewhere it keeps what has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Blank {
    Refused,
    /// It leaves an optional part out.
    Omits,
    /// It ends a list or a map.
    Ends,
}

impl Filler<'_> {
    /// Asks until something of the right type is typed. Its bounds are left to the caller.
    pub(super) fn entry(
        &mut self,
        name: &str,
        line: &Line<'_>,
        schema: Schema<'_>,
        blank: Blank,
        draft: &mut Value,
    ) -> Result<(), Stop> {
        match line {
            Line::Choice(variants) => self.dialogue.say(menu(variants).trim_end()),
            Line::Json => {
                let shape = wording::shorten(&Shape::shown(schema).to_string(), MAX_SHAPE_CHARS);
                self.dialogue.say(&format!("  {name} is {}", sanitize::line(&shape)));
            }
            _ => {}
        }
        let is_editable = matches!(line, Line::Text | Line::Json);
        // JSON that does not parse can be no draft, and must not be lost either.
        let mut unparsed = None;
        loop {
            let typed = self.read(name, &hints(line, schema, blank, draft))?;
            let typed = match typed.as_str() {
                "" if !draft.is_null() || blank != Blank::Refused => return Ok(()),
                ":none" if blank != Blank::Refused => {
                    *draft = Value::Null;
                    return Ok(());
                }
                ":none" if matches!(line, Line::Text) => Ok(String::new()),
                "" if matches!(line, Line::Text) => {
                    Err(format!("{name}: type some text, or :none to leave it empty"))
                }
                "" | ":none" => Err(format!("{name}: this cannot be left out")),
                ":edit" | ":e" if is_editable => self.edit(line, draft, unparsed.as_deref()),
                _ => Ok(typed),
            };
            match typed.map(|typed| (parse(line, &typed), typed)) {
                Ok((Ok(value), _)) => {
                    *draft = value;
                    return Ok(());
                }
                Ok((Err(fault), typed)) => {
                    self.dialogue.refuse(&format!("{name}: {fault}"));
                    unparsed = Some(typed);
                }
                Err(fault) => self.dialogue.refuse(&fault),
            }
        }
    }

    /// Whether to go into a struct, list or map that may be left out.
    pub(super) fn is_wanted(
        &mut self,
        name: &str,
        blank: Blank,
        is_there: bool,
    ) -> Result<bool, Stop> {
        if blank == Blank::Refused {
            return Ok(true);
        }
        let (verb, hint) = if is_there { ("keep", "Y/n") } else { ("add", "y/N") };
        loop {
            let typed = self.read(&format!("{verb} {name}?"), hint)?;
            match yes_or_no(&typed) {
                Ok(is_wanted) => return Ok(is_wanted),
                Err(_) if typed.is_empty() => return Ok(is_there),
                Err(fault) => self.dialogue.refuse(&fault),
            }
        }
    }

    /// The answer of a task with no key.
    pub(super) fn note(&mut self) -> Result<String, Stop> {
        self.read("a note", "Enter to go on without one")
    }

    /// What is typed at a prompt, once the commands that hold for the whole form are dealt with.
    fn read(&mut self, name: &str, hints: &str) -> Result<String, Stop> {
        let hints = style(format!("[{}]", sanitize::line(hints))).for_stderr().dim();
        let prompt = format!("  {} {hints}> ", style(name).for_stderr().bold());
        loop {
            let typed = self.dialogue.ask(&prompt)?;
            match typed.as_str() {
                ":skip" if self.preamble.optional => return Err(Stop::Skip),
                ":skip" => self.dialogue.refuse("it is not optional; Ctrl-D leaves it for later"),
                ":restart" => return Err(Stop::Restart),
                ":show" => self.dialogue.say(self.preamble.reads(usize::MAX).trim_end()),
                _ => return Ok(typed),
            }
        }
    }

    /// An editor that is left with nothing in it gives no answer, so that one can back out of it.
    fn edit(
        &mut self,
        line: &Line<'_>,
        draft: &Value,
        unparsed: Option<&str>,
    ) -> Result<String, String> {
        let edited = match (line, unparsed) {
            (Line::Text, _) => self.dialogue.edit(draft.as_str().unwrap_or_default(), "md"),
            (_, Some(text)) => self.dialogue.edit(text, "json"),
            _ if draft.is_null() => self.dialogue.edit("", "json"),
            _ => self.dialogue.edit(&format!("{draft:#}"), "json"),
        }?;
        let is_blank = edited.trim().is_empty();
        if is_blank {
            Err("the editor saved no text, so nothing has changed".into())
        } else {
            Ok(edited)
        }
    }
}

fn menu(variants: &[Variant<'_>]) -> String {
    let row = |(number, variant): (usize, &Variant<'_>)| {
        let about = variant.schema.and_then(|schema| schema.keyword("description").as_str());
        let about = about.map(|about| style(sanitize::line(about)).for_stderr().dim().to_string());
        [format!("{number:>5}) {}", sanitize::line(variant.name)), about.unwrap_or_default()]
    };
    columns((1..).zip(variants).map(row).collect())
}

fn hints(line: &Line<'_>, schema: Schema<'_>, blank: Blank, draft: &Value) -> String {
    let what = match line {
        Line::Choice(_) => "a number or a name",
        Line::Bool => "yes/no",
        Line::Integer => "an integer",
        Line::Number => "a number",
        Line::Text => "text or :edit",
        Line::Json => "JSON or :edit",
    };
    let mut hints = [vec![what.to_owned()], bounds::describe(schema, None)].concat();
    match (draft, blank) {
        (Value::Null, Blank::Refused) => {}
        (Value::Null, Blank::Omits) => hints.push("Enter to leave it out".to_owned()),
        (Value::Null, Blank::Ends) => hints.push("Enter to finish".to_owned()),
        _ => {
            let typed = wording::shorten(&as_typed(draft), MAX_DRAFT_CHARS);
            let fits = matches!(line, Line::Choice(_)) || schema.faults("", draft).is_empty();
            hints.push(format!("{} `{typed}`", if fits { "Enter keeps" } else { "was" }));
            hints.extend((blank != Blank::Refused).then(|| ":none removes it".to_owned()));
        }
    }
    hints.join(", ")
}

fn parse(line: &Line<'_>, typed: &str) -> Result<Value, String> {
    let expected = |what| format!("expected {what}, found `{}`", wording::shorten(typed, 60));
    match line {
        Line::Choice(variants) => choose(variants, typed).map(Value::from),
        Line::Bool => yes_or_no(typed).map(Value::from),
        Line::Integer => typed
            .parse()
            .ok()
            .and_then(Number::from_i128)
            .map(Value::from)
            .ok_or_else(|| expected("an integer")),
        Line::Number => typed
            .parse()
            .ok()
            .and_then(Number::from_f64)
            .map(Value::from)
            .ok_or_else(|| expected("a number")),
        Line::Text => Ok(typed.into()),
        Line::Json => serde_json::from_str(typed).map_err(|why| format!("not valid JSON: {why}")),
    }
}

fn yes_or_no(typed: &str) -> Result<bool, String> {
    match typed.to_lowercase().as_str() {
        "y" | "yes" | "true" => Ok(true),
        "n" | "no" | "false" => Ok(false),
        _ => Err("expected yes or no".to_owned()),
    }
}

/// A variant by its name in any case, by its number, or by a start that no other name has.
fn choose<'a>(variants: &[Variant<'a>], typed: &str) -> Result<&'a str, String> {
    let names = || variants.iter().map(|variant| variant.name);
    let numbered = || names().nth(typed.parse::<usize>().ok()?.checked_sub(1)?);
    let begun = || {
        let mut begun =
            names().filter(|name| name.to_lowercase().starts_with(&typed.to_lowercase()));
        begun.next().filter(|_| begun.next().is_none())
    };
    let named = names().find(|name| *name == typed).or_else(|| variant(typed, names()));
    named.or_else(numbered).or_else(begun).ok_or_else(|| wording::unknown("choice", typed, names()))
}
