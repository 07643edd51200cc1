//! `detect`: the traits that a program finds in a folder.

use std::path::PathBuf;

use preflow_core::flow::table::Slot;
use preflow_core::flow::{ParamKind, Params};
use preflow_engine::run::existing_dir;

use crate::failure::{CommandResult, Exit};
use crate::programs::Programs;
use crate::terminal::table::definitions;
use crate::terminal::{output, sanitize};
use crate::typing::as_typed;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The program
    program: String,
    /// The folder to look at
    #[arg(long, default_value = ".", value_hint = clap::ValueHint::DirPath)]
    dir: PathBuf,
    /// Print the traits as one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: &Args, programs: Programs<'_>) -> CommandResult {
    let program = programs.find(&args.program)?;
    let detected = program.detect_traits(&existing_dir(&args.dir)?)?;
    let mut params = Params::new(program.flow());
    params.extend(ParamKind::Traits, &detected.unwrap_or_default())?;
    params.fill_defaults();
    let traits = params.object(ParamKind::Traits);
    if args.json {
        output::print_json(&traits)?;
    } else if traits.is_empty() {
        output::note(&format!("`{}` has no traits", program.flow().name));
    } else {
        let row =
            |(_, slot): (_, &Slot)| (slot.name, sanitize::line(&as_typed(&traits[slot.name])));
        let rows = Vec::from_iter(ParamKind::Traits.slots(program.flow()).map(row));
        output::print(&definitions("", &rows))?;
    }
    Ok(Exit::Done)
}
