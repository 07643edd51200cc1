//! What each job does with the state, for checking it against a contract.

use std::collections::{BTreeSet, HashMap};
use std::io;

use super::analysis::Analysis;
use super::project::{JobId, Place, Project, Unit, Workflow};
use super::render::Message;
use super::trace::{
    Atom, Class, Hazard, Heap, Kind, Log, Origin, RUNTIME_KEYS, Site, Trace, Value,
};

/// What one job reads and writes of the state. The runtime's own keys are left out.
#[derive(Default)]
pub(crate) struct StateUsage {
    pub reads: Vec<Access>,
    pub writes: Vec<Access>,
    /// The methods that it calls on the state's values, which may be no methods at all.
    pub method_calls: Vec<Access>,
    /// What it reads from `state.configuration`.
    pub settings: BTreeSet<String>,
    /// The keys that it leaves on the state.
    pub output_keys: HashMap<String, Shape>,
    /// Whether those are surely all.
    pub has_no_other_outputs: bool,
    /// The first call of each name that it takes from its adaptor.
    pub calls: Vec<(String, Place)>,
    /// Why OpenFn would not run it as it was meant, as error messages.
    pub run_errors: Vec<String>,
}

pub(crate) struct Access {
    /// `state.patients[*].sex`.
    pub path: String,
    pub place: Place,
    /// Whether the code allows for its absence.
    pub is_guarded: bool,
    pub is_called: bool,
}

pub(crate) enum Shape {
    Unknown,
    Scalar,
    Record {
        fields: BTreeSet<String>,
        has_no_more: bool,
    },
    List(Box<Shape>),
    /// It is or holds this, which JSON cannot carry to the next job.
    NotJson(String),
}

/// Checks `project` strictly, and gives the state usage of each of its jobs, in the file's order.
pub(crate) fn observe(project: &Project) -> io::Result<(Analysis, Vec<StateUsage>)> {
    let mut usage = Vec::new();
    let analysis = Analysis::inspecting(project, true, |workflow, trace| {
        usage.extend((0..workflow.jobs.len()).map(|job| StateUsage::of(job, workflow, trace)));
    })?;
    Ok((analysis, usage))
}

/// An error message with an excerpt of the code.
pub(crate) fn error_message(kind: &str, title: &str, place: &Place) -> String {
    Message::error(kind, title, place).finish(None)
}

impl StateUsage {
    fn of(job: JobId, workflow: &Workflow, trace: &Trace) -> Self {
        let Trace { heap, log, outputs } = trace;
        let unit = Unit::Job(job);
        let place = |site: Site| workflow.place(site.unit, site.span);
        let mut usage = Self::default();
        for read in log.reads.iter().filter(|read| read.site.unit == unit && !read.discarded) {
            usage.reads.push(Access {
                path: read.path.to_string(),
                place: place(read.site),
                is_guarded: read.guarded,
                is_called: read.called,
            });
            if read.holder_path() == "state.configuration" {
                usage.settings.insert(read.name.to_string());
            }
        }
        let method_calls = log.method_calls.iter().filter(|(site, _)| site.unit == unit);
        usage.method_calls.extend(method_calls.map(|(site, path)| Access {
            path: path.to_string(),
            place: place(*site),
            is_guarded: false,
            is_called: true,
        }));
        for (key, writes) in &log.writes {
            let first = writes.iter().find(|write| write.site.unit == unit);
            let path = format!("state.{key}");
            usage.writes.extend(first.map(|write| Access {
                path,
                place: place(write.site),
                is_guarded: false,
                is_called: false,
            }));
        }
        usage
            .writes
            .sort_by(|a, b| (a.place.range.start, &a.path).cmp(&(b.place.range.start, &b.path)));
        for accesses in [&mut usage.reads, &mut usage.writes] {
            accesses.retain(|access| !RUNTIME_KEYS.contains(&access.key()));
        }
        if let Some(state) = outputs[job].map(|id| &heap[id]) {
            let view = View { workflow, unit, heap, log };
            let shapes =
                state.fields.iter().map(|(key, field)| (key.to_string(), view.shape(&field.value)));
            (usage.output_keys, usage.has_no_other_outputs) =
                (shapes.collect(), state.is_closed(workflow, unit));
        }
        let mut called = BTreeSet::new();
        let calls = log
            .adaptor_calls
            .iter()
            .filter(|(site, name)| site.unit == unit && called.insert(name));
        usage.calls = calls.map(|(site, name)| (name.to_string(), place(*site))).collect();
        let commas = "operations that are joined by commas never run; end each with `;`";
        let hazards = log.hazards.iter().map(|(site, hazard)| (site, explain(hazard)));
        let hazards = hazards.chain(log.joined.iter().map(|site| (site, commas.to_owned())));
        for (site, explanation) in hazards.filter(|(site, _)| site.unit == unit) {
            let run_error = error_message("would not run", &explanation, &place(*site));
            if !usage.run_errors.contains(&run_error) {
                usage.run_errors.push(run_error);
            }
        }
        usage
    }
}

impl Access {
    pub(crate) fn key(&self) -> &str {
        let path = self.path.trim_start_matches("state.");
        path.split(['.', '[']).next().unwrap_or(path)
    }

    pub(crate) fn is_key(&self) -> bool {
        self.path.strip_prefix("state.") == Some(self.key())
    }

    /// The field that it reads from its key or the key's items, if it goes no deeper.
    pub(crate) fn field(&self) -> Option<&str> {
        let after_key = self.path.strip_prefix("state.")?.strip_prefix(self.key())?;
        after_key
            .trim_start_matches("[*]")
            .strip_prefix('.')
            .filter(|field| !field.contains(['.', '[']))
    }
}

/// The heap as one job leaves it.
struct View<'a> {
    workflow: &'a Workflow,
    unit: Unit,
    heap: &'a Heap,
    log: &'a Log,
}

impl View<'_> {
    fn shape(&self, value: &Value) -> Shape {
        if let Some(what) = self.not_json(value, 2) {
            return Shape::NotJson(what);
        }
        let lists: Vec<_> = value.objects().map(|id| &self.heap[id]).collect();
        if lists.is_empty() || lists.iter().any(|list| list.kind != Kind::List) {
            return self.item_shape(value);
        }
        let mut items = Value::default();
        items.atoms.extend(lists.iter().flat_map(|list| list.others.atoms.clone()));
        let escaped = lists.iter().any(|list| list.has_escaped(self.workflow, self.unit));
        items.atoms.extend(escaped.then_some(Atom::Unknown(Origin::Code)));
        Shape::List(Box::new(self.item_shape(&items)))
    }

    /// What `value` is or holds, at most `depth` levels down, that would be lost between jobs.
    fn not_json(&self, value: &Value, depth: usize) -> Option<String> {
        value.atoms.iter().find_map(|atom| match atom {
            Atom::Function(..) => Some("a function".to_owned()),
            Atom::Operation(id) if self.log.inner_requests.contains(id) => {
                Some("an operation in place of its result".to_owned())
            }
            Atom::Instance(class, _) if *class != Class::Date => Some(format!("a `{class:?}`")),
            Atom::Object(id) if depth > 0 => {
                let object = &self.heap[*id];
                let mut held =
                    object.fields.values().map(|field| &field.value).chain([&object.others]);
                held.find_map(|value| self.not_json(value, depth - 1))
            }
            _ => None,
        })
    }

    fn item_shape(&self, value: &Value) -> Shape {
        let records: Vec<_> = value.objects().map(|id| &self.heap[id]).collect();
        if value.is_scalar() {
            return Shape::Scalar;
        }
        if records.is_empty() || records.iter().any(|record| record.kind == Kind::List) {
            return Shape::Unknown;
        }
        let fields = records.iter().flat_map(|record| record.fields.iter());
        let seen = fields.filter(|(_, field)| field.is_seen_by(self.workflow, self.unit));
        Shape::Record {
            fields: seen.map(|(name, _)| name.to_string()).collect(),
            has_no_more: records.len() == value.atoms.len()
                && records.iter().all(|record| record.is_closed(self.workflow, self.unit)),
        }
    }
}

fn explain(hazard: &Hazard) -> String {
    match hazard {
        Hazard::NoOperations => "the job has no operation: no call at its top level".to_owned(),
        Hazard::NotAnOperation => {
            "every call at the top level must be an operation, and this is none".to_owned()
        }
        Hazard::NeverRun(name) => format!(
            "`{name}(…)` never runs: it is not at the top level, and is not given the state"
        ),
        Hazard::ReturnsNoState => {
            "this function does not return the state, so all of it is lost".to_owned()
        }
        Hazard::MisplacedLazyState => {
            "`$` can stand only in the argument of an operation".to_owned()
        }
        Hazard::Unavailable(name) => format!("`{name}` is not available in OpenFn's sandbox"),
        Hazard::Import => "a job cannot import modules; it has what its adaptor exports".to_owned(),
    }
}
