//! The options that set a run's folder, inputs, traits and flags.

use std::collections::BTreeMap;
use std::collections::hash_map::{Entry, HashMap};
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use preflow_core::flow::contract::Schema;
use preflow_core::flow::table::SlotId;
use preflow_core::flow::{ParamKind, Params};
use preflow_engine::run::AnyProgram;
use preflow_engine::sys::text::read_text;
use serde_json::Value;

use crate::config::Config;
use crate::document::{Attacher, Document, Files};
use crate::failure::Failure;
use crate::home;
use crate::params::{parse, set, set_slot};
use crate::terminal::output;

/// The options that say what a run starts from.
#[derive(clap::Args)]
#[group(skip)]
pub(crate) struct ParamArgs {
    /// The folder to work in
    #[arg(long, default_value = ".", value_hint = clap::ValueHint::DirPath)]
    pub(crate) dir: PathBuf,
    /// Set an input; NAME=@FILE reads or attaches a file, and @@ is a plain @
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
    pub(crate) config: Option<PathBuf>,
}

/// `NAME=VALUE`.
#[derive(Clone)]
pub(crate) struct Pair {
    pub(crate) name: String,
    pub(crate) value: String,
}

impl FromStr for Pair {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, value) = text.split_once('=').ok_or("there is no `=` in it")?;
        Ok(Self { name: name.trim().to_owned(), value: value.to_owned() })
    }
}

impl Pair {
    /// The value, or the text of the file that it names with `@`, without its last line end.
    pub(crate) fn text(&self) -> Result<String, Failure> {
        match self.value.strip_prefix('@') {
            None => Ok(self.value.clone()),
            Some(plain) if plain.starts_with('@') => Ok(plain.to_owned()),
            Some(file) => {
                let file = home::expand(Path::new(file)).unwrap_or_else(|| file.into());
                let text = read_text(&file).map_err(|why| {
                    Failure::from(why).with_help("for a value that starts with @, write @@")
                })?;
                Ok(text.strip_suffix('\n').unwrap_or(&text).to_owned())
            }
        }
    }
}

impl ParamArgs {
    /// The parameters from the config, the options, detection and defaults. Required inputs may
    /// still be missing.
    pub(crate) fn gather(
        &self,
        program: &'static dyn AnyProgram,
        dir: &Path,
        config: &Config,
    ) -> Result<Params, Failure> {
        let mut params = Params::new(program.flow());
        config.set_flags(&mut params)?;
        if let Some(file) = &self.inputs {
            set_from_file(&mut params, file)?;
        }
        set_inputs(&mut params, &self.input)?;
        set_pairs(&mut params, ParamKind::Flags, &self.flag)?;
        params.extend(ParamKind::Traits, &program.detect_traits(dir)?.unwrap_or_default())?;
        set_pairs(&mut params, ParamKind::Traits, &self.traits)?;
        params.fill_defaults();
        Ok(params)
    }
}

fn set_from_file(params: &mut Params, file: &Path) -> Result<(), Failure> {
    let (document, flow) = (Document::read(file)?, params.flow());
    let find = |name: &str| ParamKind::Inputs.find(flow, name).ok();
    let members =
        document.members(&|name| Some(Schema::root(&flow.contract(find(name)?).schema)))?;
    document.warnings().iter().for_each(|warning| output::warn(warning));
    // Only the last value of an input is checked.
    let mut spellings = HashMap::new();
    for (name, value) in members.into_iter().rev() {
        let error = |why: Failure| document.error_at_key(&[&name], why.message);
        let id = ParamKind::Inputs.find(flow, &name).map_err(|why| error(why.into()))?;
        match spellings.entry(id) {
            Entry::Vacant(last) => {
                let folder = file.parent().unwrap_or(Path::new(""));
                set_input(params, id, value, folder).map_err(error)?;
                last.insert(name);
            }
            Entry::Occupied(last) if *last.get() == name => {}
            Entry::Occupied(last) => output::warn(&format!(
                "{}: `{name}` and `{}` are one input, and the last value is used",
                file.display(),
                last.get()
            )),
        }
    }
    Ok(())
}

/// A list of attachments takes the files of all the pairs that name it.
fn set_inputs(params: &mut Params, pairs: &[Pair]) -> Result<(), Failure> {
    let (flow, here) = (params.flow(), Path::new(""));
    let mut lists = BTreeMap::<_, Vec<Value>>::new();
    for pair in pairs {
        let id = ParamKind::Inputs.find(flow, &pair.name)?;
        let is_json = pair.value.trim().starts_with('[');
        match Files::of(Schema::root(&flow.contract(id).schema)) {
            Some(Files::One) => set_input(params, id, pair.value.clone().into(), here)?,
            Some(Files::List) if is_json => {
                let error = |why| Failure::usage(format!("input {}: {why}", flow.slot(id).name));
                let paths = parse(flow, id, pair.value.clone()).map_err(error)?;
                lists
                    .entry(id)
                    .or_default()
                    .extend(paths.as_array().into_iter().flatten().cloned());
            }
            Some(Files::List) if !pair.value.trim().is_empty() => {
                lists.entry(id).or_default().push(pair.value.clone().into())
            }
            _ => set_input(params, id, pair.text()?.into(), here)?,
        }
    }
    lists.into_iter().try_for_each(|(id, paths)| set_input(params, id, paths.into(), here))
}

/// The paths of attachments count from `folder`.
fn set_input(
    params: &mut Params,
    id: SlotId,
    mut value: Value,
    folder: &Path,
) -> Result<(), Failure> {
    let flow = params.flow();
    let mut attacher = Attacher::new(folder);
    if flow.contract(id).has_attachment {
        let schema = Schema::root(&flow.contract(id).schema);
        let error =
            |why: &dyn Display| Failure::usage(format!("input {}: {why}", flow.slot(id).name));
        value = match value {
            Value::String(text) if Files::of(schema) != Some(Files::One) => {
                parse(flow, id, text).map_err(|why| error(&why))?
            }
            other => other,
        };
        attacher.attach(&mut value, schema).map_err(|why| error(&why.message))?;
    }
    Ok(set_slot(params, ParamKind::Inputs, id, value)?)
}

fn set_pairs(params: &mut Params, kind: ParamKind, pairs: &[Pair]) -> Result<(), Failure> {
    pairs.iter().try_for_each(|pair| Ok(set(params, kind, &pair.name, pair.text()?.into())?))
}
