//! Tells someone who wrote `--topic x` or `topic=x` how a program's parameter is passed.

use clap::error::{ContextKind, ContextValue, ErrorKind};
use preflow_core::flow::ParamKind;
use preflow_core::types::secret_variable;
use preflow_prompt::nearest;

use crate::params::describe_type;
use crate::programs::Programs;

/// Replaces clap's own tips, if the argument that it does not know names a parameter.
pub(super) fn with_tip(
    mut error: clap::Error,
    root: &clap::Command,
    programs: Programs<'_>,
) -> clap::Error {
    if let Some(tip) = tip(&error, root, programs) {
        error.remove(ContextKind::SuggestedArg);
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}

fn tip(error: &clap::Error, root: &clap::Command, programs: Programs<'_>) -> Option<String> {
    let unknown = error
        .get(ContextKind::InvalidArg)
        .filter(|_| error.kind() == ErrorKind::UnknownArgument)?;
    let unknown = unknown.to_string();
    let name = unknown.trim_start_matches('-').split('=').next()?.replace('-', "_");

    let mut words = std::env::args_os().skip(1).filter_map(|word| word.into_string().ok());
    let command = words.find_map(|word| root.find_subcommand(word))?;
    command.get_arguments().find(|option| option.get_id() == "input")?;
    let flow = words.find_map(|word| programs.find(&word).ok())?.flow();

    let names =
        flow.globals().iter().filter(|slot| ParamKind::of(slot).is_some()).map(|slot| slot.name);
    // For a near miss, one of the command's own options is the likelier.
    let is_sure = |meant: &&str| *meant == name || error.get(ContextKind::SuggestedArg).is_none();
    let meant = nearest(&name, names).filter(is_sure)?;
    let (id, slot) = (0..).zip(flow.globals()).find(|(_, slot)| slot.name == meant)?;
    let noun = ParamKind::of(slot)?.noun();
    Some(if slot.is_secret() {
        format!("for the secret input `{meant}`, set {}", secret_variable(meant))
    } else {
        format!("for the {noun} `{meant}`, pass --{noun} {meant}=<{}>", describe_type(flow, id))
    })
}
