//! `list` and `detect`: what the programs are, what they take, and what they find in a folder.

use std::path::PathBuf;

use console::style;
use serde_json::{Map, Value, json};

use super::table::columns;
use super::{Exit, Outcome, Programs, inert, output};
use crate::given::{Block, Given};
use crate::table::{Flow, Slot, SlotId};
use crate::wording;

const BLOCKS: [Block; 3] = [Block::Inputs, Block::Traits, Block::Flags];

#[derive(clap::Args)]
pub(super) struct ListArgs {
    /// Show this program's inputs, traits and flags
    program: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub(super) struct DetectArgs {
    /// The program
    program: String,
    /// The folder to look at
    #[arg(long, default_value = ".", value_hint = clap::ValueHint::DirPath)]
    dir: PathBuf,
    /// Print the traits as one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn list(args: &ListArgs, programs: Programs<'_>) -> Outcome {
    let one = args.program.as_deref().map(|name| programs.find(name)).transpose()?;
    let flows = programs.iter().map(|program| program.flow());
    match (one.map(|program| program.flow()), args.json) {
        (None, true) => output::print_json(&flows.map(heading).collect::<Vec<_>>()),
        (None, false) => {
            let rows = flows.map(|flow| (flow.name, first_paragraph(flow.description)));
            output::print(&table("", &rows.collect::<Vec<_>>()))
        }
        (Some(flow), true) => output::print_json(&interface_json(flow)),
        (Some(flow), false) => output::print(&interface_text(flow)),
    }?;
    Ok(Exit::Done)
}

pub(super) fn detect(args: &DetectArgs, programs: Programs<'_>) -> Outcome {
    let program = programs.find(&args.program)?;
    let detected = program.detect_traits(&crate::run::folder(&args.dir)?)?;
    let mut given = Given::new(program.flow());
    given.extend(Block::Traits, &detected.unwrap_or_default())?;
    given.fill_defaults();
    let traits = given.object(Block::Traits);
    if args.json {
        output::print_json(&traits)?;
    } else if traits.is_empty() {
        output::note(&format!("`{}` has no traits", program.flow().name));
    } else {
        let row = |(_, slot): (_, &Slot)| (slot.name, inert::line(&typed(&traits[slot.name])));
        output::print(&table("", &Vec::from_iter(Block::Traits.slots(program.flow()).map(row))))?;
    }
    Ok(Exit::Done)
}

fn heading(flow: &Flow) -> Value {
    json!({ "program": flow.name, "description": flow.description })
}

fn interface_json(flow: &Flow) -> Value {
    let member = |(id, slot): (SlotId, &Slot)| {
        json!({
            "name": slot.name,
            "description": slot.description,
            "required": slot.default.is_none() && !slot.is_optional(),
            "secret": slot.is_secret(),
            "default": slot.default.map(|default| default()),
            "schema": flow.contract(id).schema,
        })
    };
    let mut whole = Map::from_iter(heading(flow).as_object().cloned().into_iter().flatten());
    for block in BLOCKS {
        whole.insert(format!("{}s", block.noun()), block.slots(flow).map(member).collect());
    }
    whole.into()
}

fn interface_text(flow: &Flow) -> String {
    let mut text =
        format!("{}\n{}\n", style(flow.name).bold(), flow.description).trim_end().to_owned();
    text.push('\n');
    for block in BLOCKS {
        let mut rows = Vec::new();
        for (id, slot) in block.slots(flow) {
            let need = match slot.default {
                Some(default) => format!("default {}", default()),
                None if slot.is_optional() => "optional".to_owned(),
                None => "required".to_owned(),
            };
            rows.push((slot.name, format!("{} ({need})", kind(flow, id))));
            rows.extend(
                (!slot.description.is_empty()).then(|| ("", first_paragraph(slot.description))),
            );
        }
        if !rows.is_empty() {
            text += &format!("\n{}s (--{0} NAME=VALUE)\n{}", block.noun(), table("  ", &rows));
        }
    }
    text
}

/// What a member takes, in a few words.
pub(super) fn kind(flow: &Flow, id: SlotId) -> String {
    let (slot, contract) = (flow.slot(id), flow.contract(id));
    match crate::contract::Schema::root(&contract.schema).choices() {
        _ if slot.is_secret() => format!("a secret, from {}", crate::secret::variable(slot.name)),
        Some(choices) => choices.into_iter().map(typed).collect::<Vec<_>>().join(" | "),
        None => wording::shorten(&contract.shape, 200),
    }
}

/// A value as a user would type it.
fn typed(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn first_paragraph(description: &str) -> String {
    inert::line(description.split("\n\n").next().unwrap_or_default())
}

fn table(indent: &str, rows: &[(&str, String)]) -> String {
    let cells =
        |(name, about): &(&str, String)| [format!("{indent}{}", style(name).bold()), about.clone()];
    columns(rows.iter().map(cells).collect())
}
