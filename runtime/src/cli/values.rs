//! Turns what a user typed, or wrote in a file, into a run's inputs, traits and flags.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use preflow_prompt::Type;
use serde_json::{Map, Value};

use super::document::{Document, read_text};
use super::{Config, Failure, describe};
use crate::contract::Schema;
use crate::given::{Block, Given};
use crate::table::{Flow, Slot, SlotId};
use crate::{AnyProgram, Error, Secret, secret};

/// The options that say what a run starts from.
#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Args {
    /// The folder to work in
    #[arg(long, default_value = ".", value_hint = clap::ValueHint::DirPath)]
    pub(super) dir: PathBuf,
    /// Set an input; NAME=@FILE reads a file, and @@ is a plain @
    #[arg(long, value_name = "NAME=VALUE")]
    input: Vec<Pair>,
    /// Read inputs from a JSON, TOML or YAML file
    #[arg(long, value_name = "FILE")]
    inputs: Option<PathBuf>,
    /// Set a flag
    #[arg(long, value_name = "NAME=VALUE")]
    flag: Vec<Pair>,
    /// Set a trait, in place of what is detected
    #[arg(long = "trait", value_name = "NAME=VALUE")]
    traits: Vec<Pair>,
    /// Load this config, in place of the folder's preflow.toml
    #[arg(long, value_name = "FILE")]
    pub(super) config: Option<PathBuf>,
}

/// `NAME=VALUE`.
#[derive(Clone)]
pub(super) struct Pair {
    pub(super) name: String,
    pub(super) value: String,
}

impl FromStr for Pair {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, value) = text.split_once('=').ok_or("there is no `=` in it")?;
        Ok(Self { name: name.trim().to_owned(), value: value.to_owned() })
    }
}

impl Pair {
    /// The value, or the text of the file that it names with `@`, less its last line end.
    pub(super) fn text(&self) -> Result<String, Failure> {
        match self.value.strip_prefix('@') {
            None => Ok(self.value.clone()),
            Some(plain) if plain.starts_with('@') => Ok(plain.to_owned()),
            Some(file) => {
                let file = super::home::expand(Path::new(file)).unwrap_or_else(|| file.into());
                let text = read_text(&file).map_err(|failure| {
                    failure.with_help("for a value that starts with @, write @@")
                })?;
                Ok(text.strip_suffix('\n').unwrap_or(&text).to_owned())
            }
        }
    }
}

impl Args {
    /// All that was given or detected, and the defaults. Required inputs may still be missing.
    pub(super) fn gather(
        &self,
        program: &'static dyn AnyProgram,
        dir: &Path,
        config: &Config,
    ) -> Result<Given, Failure> {
        let mut given = Given::new(program.flow());
        config.set_flags(&mut given)?;
        if let Some(file) = &self.inputs {
            let document = Document::read(file)?;
            for (name, value) in document.parse::<Map<String, Value>>()? {
                let refuse = |why| document.refuse_key(&[&name], why);
                set(&mut given, Block::Inputs, &name, value).map_err(refuse)?;
            }
        }
        set_pairs(&mut given, Block::Inputs, &self.input)?;
        set_pairs(&mut given, Block::Flags, &self.flag)?;
        given.extend(Block::Traits, &program.detect_traits(dir)?.unwrap_or_default())?;
        set_pairs(&mut given, Block::Traits, &self.traits)?;
        given.fill_defaults();
        Ok(given)
    }
}

/// Refuses if a `needed` member other than a secret is missing, and says how to give it.
pub(super) fn require(given: &Given, needed: impl Fn(SlotId) -> bool) -> Result<(), Failure> {
    let flow = given.flow();
    let line = |(id, slot): (SlotId, &Slot)| {
        let (noun, name, kind) = (Block::of(slot)?.noun(), slot.name, describe::kind(flow, id));
        Some(format!("`{}` needs the {noun} `{name}`: pass --{noun} {name}=<{kind}>", flow.name))
    };
    let missing = given.missing().filter(|&(id, slot)| needed(id) && !slot.is_secret());
    let lines: Vec<_> = missing.filter_map(line).collect();
    if lines.is_empty() { Ok(()) } else { Err(Failure::usage(lines.join("\nerror: "))) }
}

pub(super) fn secrets(flow: &Flow) -> impl Iterator<Item = (SlotId, &'static Slot)> + use<> {
    Block::Inputs.slots(flow).filter(|(_, slot)| slot.is_secret())
}

pub(super) fn secret_from_environment(slot: &Slot) -> Option<String> {
    std::env::var(secret::variable(slot.name)).ok().filter(|text| !text.trim().is_empty())
}

/// Where no task runs, all that matters is which secrets there would be.
pub(super) fn pretend_secrets(given: &mut Given) {
    for (id, slot) in secrets(given.flow()) {
        let pretended = || (!slot.is_optional()).then(|| secret::STAND_IN.to_owned());
        if let Some(text) = secret_from_environment(slot).or_else(pretended) {
            given.set_secret(id, Secret::new(text));
        }
    }
}

fn set_pairs(given: &mut Given, block: Block, pairs: &[Pair]) -> Result<(), Failure> {
    pairs.iter().try_for_each(|pair| Ok(set(given, block, &pair.name, pair.text()?.into())?))
}

/// Sets one member. Text is read as a value of the member's type.
pub(super) fn set(given: &mut Given, block: Block, name: &str, value: Value) -> Result<(), Error> {
    let flow = given.flow();
    let id = block.find(flow, name)?;
    let slot = flow.slot(id);
    if slot.is_secret() {
        let variable = secret::variable(slot.name);
        return Err(Error::Invalid(format!(
            "input `{name}` is a secret; set {variable}, or leave it out to be asked on a terminal"
        )));
    }
    let value = match without_toml_dates(value) {
        Value::String(text) => parse(flow, id, text)
            .map_err(|why| Error::Invalid(format!("{} {}: {why}", block.noun(), slot.name)))?,
        value => value,
    };
    given.set(id, &value)
}

/// What is not of the slot's type stays text, for the contract to refuse in its own words.
fn parse(flow: &Flow, id: SlotId, text: String) -> Result<Value, String> {
    let (slot, contract) = (flow.slot(id), flow.contract(id));
    let schema = Schema::root(&contract.schema);
    let is = |kind| schema.types().any(|named| named == kind);
    let word = text.trim();
    if word.is_empty() && slot.is_optional() {
        return Ok(Value::Null);
    }
    let parsed = if let Some(choices) = schema.choices() {
        variant(flow, id, &choices, word)
    } else if is("string") {
        return Ok(text.into());
    } else if is("boolean") {
        truth(word).map(Value::Bool)
    } else if (is("array") || is("object")) && !word.is_empty() {
        let refuse = |why| format!("expected {}, written as JSON: {why}", contract.shape);
        Some(serde_json::from_str(word).map_err(refuse)?)
    } else {
        serde_json::from_str(word).ok().filter(|json: &Value| !json.is_null())
    };
    Ok(parsed.unwrap_or_else(|| text.into()))
}

fn truth(word: &str) -> Option<bool> {
    match word.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

/// The variant with this name in JSON or in Rust, whatever its case and its `-` or `_`.
fn variant(flow: &Flow, id: SlotId, choices: &[&Value], word: &str) -> Option<Value> {
    let fold = |name: &str| name.replace(['-', '_'], "").to_lowercase();
    let exact = choices.iter().find(|choice| **choice == word).map(|&choice| choice.clone());
    let renamed = || match (flow.types)().get(flow.slot(id).ty.0 as usize)? {
        Type::Enum { variants, view: None, .. } => {
            variants.iter().find(|(rust, _)| rust == word).map(|(_, json)| json.as_str().into())
        }
        _ => None,
    };
    let is_alike = |choice: &Value| choice.as_str().is_some_and(|name| fold(name) == fold(word));
    let alike = || choices.iter().copied().find(|choice| is_alike(choice)).cloned();
    exact.or_else(renamed).or_else(alike)
}

/// TOML hands serde a date as a table with one private key. To a flow it is text.
fn without_toml_dates(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_toml_dates).collect(),
        Value::Object(mut fields) => {
            fields.remove("$__toml_private_datetime").unwrap_or_else(|| {
                fields.into_iter().map(|(name, field)| (name, without_toml_dates(field))).collect()
            })
        }
        scalar => scalar,
    }
}
