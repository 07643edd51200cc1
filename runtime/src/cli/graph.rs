//! `graph`: a program's tasks and their order, resolved or whole.

use super::{Config, Exit, Failure, Home, Outcome, Programs, output, values};
use crate::AnyProgram;
use crate::given::Given;
use crate::graph::{self, Drawing};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The program
    program: String,
    /// How to show it. In html, the reader can flip flags and traits
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Show the unresolved flow: every task, with its condition
    #[arg(long, conflicts_with_all = ["input", "inputs", "flag", "traits"])]
    all: bool,
    #[command(flatten)]
    values: values::Args,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Mermaid,
    Dot,
    Svg,
    Html,
    Json,
}

pub(super) fn show(args: &Args, programs: Programs<'_>) -> Outcome {
    let program = programs.find(&args.program)?;
    let given = (!args.all).then(|| gather(args, program, programs)).transpose()?;
    let drawing = || match &given {
        Some(given) => require_tested(given).map(|()| Drawing::resolved(given)),
        None => Ok(Drawing::of_flow(program.flow())),
    };
    match args.format {
        Format::Text => output::print(&graph::text(&drawing()?)),
        Format::Mermaid => output::print(&graph::mermaid(&drawing()?)),
        Format::Dot => output::print(&graph::dot(&drawing()?)),
        Format::Svg => output::print(&graph::svg(&drawing()?)),
        Format::Json => output::print_json(&graph::json(&drawing()?)),
        Format::Html => {
            output::print(&graph::page(program.flow(), given.as_ref()).map_err(Failure::failed)?)
        }
    }?;
    Ok(Exit::Done)
}

fn gather(
    args: &Args,
    program: &'static dyn AnyProgram,
    programs: Programs<'_>,
) -> Result<Given, Failure> {
    let dir = crate::run::folder(&args.values.dir)?;
    let config = Config::load(&Home::find()?, &dir, args.values.config.as_deref(), programs)?;
    let mut given = args.values.gather(program, &dir, &config)?;
    values::pretend_secrets(&mut given);
    Ok(given)
}

/// Only what a condition tests can change the graph.
fn require_tested(given: &Given) -> Result<(), Failure> {
    let tested = graph::tested_globals(given.flow());
    values::require(given, |slot| tested.contains(&slot)).map_err(|failure| {
        failure.with_help("a condition tests it; --all shows the flow unresolved")
    })
}
