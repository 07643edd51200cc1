//! `completions`: a script for a shell, which knows the names of the programs.

use std::path::PathBuf;

use clap::{Arg, Command, CommandFactory};
use clap_complete::Shell;

use super::{Root, extended};
use crate::extension::Extension;
use crate::failure::{CommandResult, Exit};
use crate::programs::Programs;
use crate::terminal::output;

pub(super) fn print(
    shell: Shell,
    programs: Programs<'_>,
    extensions: &[Extension],
) -> CommandResult {
    let (own, all) = (Vec::from_iter(programs.names()), programs.flows());
    let all = Vec::from_iter(all.iter().map(|flow| flow.name));
    // A callee has prompts even if the binary cannot run it alone.
    let mut command = extended(Root::command(), extensions).mut_subcommands(|command| {
        let names = if command.get_name() == "prompts" { &all } else { &own };
        with_program_names(command, names)
    });
    let path = std::env::args_os().next().map(PathBuf::from).unwrap_or_default();
    let binary = path.file_stem().map_or("preflow".into(), |name| name.to_string_lossy());

    // For a name with a `-`, clap_complete's bash script completes no subcommand's arguments.
    let name = if shell == Shell::Bash { binary.replace('-', "_") } else { binary.to_string() };
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, &name, &mut script);
    let [generated, actual] = [&*name, &*binary].map(|name| format!("-o default {name}\n"));
    output::print(&String::from_utf8_lossy(&script).replace(&generated, &actual))?;
    Ok(Exit::Done)
}

fn with_program_names(command: Command, programs: &[&'static str]) -> Command {
    let offered = |arg: Arg| match arg.get_id().as_str() {
        "program" => arg.value_parser(programs.to_vec()),
        _ => arg,
    };
    command.mut_args(offered).mut_subcommands(|command| with_program_names(command, programs))
}
