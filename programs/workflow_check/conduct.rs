//! What each job does with the state, for holding it to a contract.

use std::io;

use super::analysis::Analysis;
use super::project::{JobId, Project, Unit, Workflow};
use super::render::Message;
use super::trace::{Atom, Hazard, Heap, Kind, Origin, Outcome, RUNTIME_KEYS, Site, Trace, Value};

pub(crate) use super::project::Place;

/// One job's dealings with the state. The runtime's own keys are left out.
#[derive(Default)]
pub(crate) struct Conduct {
    pub reads: Vec<Access>,
    pub writes: Vec<Access>,
    /// The keys that it leaves on the state.
    pub leaves: Vec<(String, Shape)>,
    /// Whether those are surely all.
    pub leaves_no_more: bool,
    /// Why OpenFn would not run it as it was meant, as error messages.
    pub refusals: Vec<String>,
}

pub(crate) struct Access {
    /// `state.patients[*].sex`.
    pub path: String,
    pub place: Place,
    /// Whether the checker was unable to say if it is there.
    pub unchecked: bool,
}

pub(crate) enum Shape {
    Unknown,
    Scalar,
    Record { fields: Vec<String>, has_no_more: bool },
    List(Box<Shape>),
}

/// Checks `project` strictly, and gives the conduct of each of its jobs, in the file's order.
pub(crate) fn observe(project: &Project) -> io::Result<(Analysis, Vec<Conduct>)> {
    let mut conduct = Vec::new();
    let analysis = Analysis::inspecting(project, true, |workflow, trace| {
        conduct.extend((0..workflow.jobs.len()).map(|job| Conduct::of(job, workflow, trace)));
    })?;
    Ok((analysis, conduct))
}

/// An error message with an excerpt of the code.
pub(crate) fn complaint(kind: &str, title: &str, place: &Place) -> String {
    Message::new(kind, title, place).finish(None)
}

impl Conduct {
    fn of(job: JobId, workflow: &Workflow, trace: &Trace) -> Self {
        let Trace { heap, log, outputs } = trace;
        let unit = Unit::Job(job);
        let place = |site: Site| workflow.place(site.unit, site.span);
        let mut conduct = Self::default();
        for read in log.reads.iter().filter(|read| read.site.unit == unit && !read.discarded) {
            let unchecked =
                matches!(read.outcome, Outcome::Unchecked(origin) if origin != Origin::Failure);
            conduct.reads.push(Access {
                path: read.path.to_string(),
                place: place(read.site),
                unchecked,
            });
        }
        for (key, writes) in &log.writes {
            let first = writes.iter().find(|write| write.site.unit == unit);
            let path = format!("state.{key}");
            conduct.writes.extend(first.map(|write| Access {
                path,
                place: place(write.site),
                unchecked: false,
            }));
        }
        conduct
            .writes
            .sort_by(|a, b| (a.place.range.start, &a.path).cmp(&(b.place.range.start, &b.path)));
        for accesses in [&mut conduct.reads, &mut conduct.writes] {
            accesses.retain(|access| !RUNTIME_KEYS.contains(&access.key()));
        }
        if let Some(state) = outputs[job].map(|id| &heap[id]) {
            let shapes = state
                .fields
                .iter()
                .map(|(key, field)| (key.to_string(), Shape::of(&field.value, heap, true)));
            (conduct.leaves, conduct.leaves_no_more) = (shapes.collect(), state.is_closed());
        }
        for (site, hazard) in log.hazards.iter().filter(|(site, _)| site.unit == unit) {
            let refusal = complaint("would not run", &explain(hazard), &place(*site));
            if !conduct.refusals.contains(&refusal) {
                conduct.refusals.push(refusal);
            }
        }
        conduct
    }
}

impl Access {
    pub(crate) fn key(&self) -> &str {
        let path = self.path.trim_start_matches("state.");
        path.split(['.', '[']).next().unwrap_or(path)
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

impl Shape {
    fn of(value: &Value, heap: &Heap, look_in_lists: bool) -> Self {
        let objects: Vec<_> = value.objects().map(|id| &heap[id]).collect();
        let is_scalar = |atom: &Atom| matches!(atom, Atom::Plain | Atom::Text(..));
        if objects.is_empty() {
            let scalar = !value.atoms.is_empty() && value.atoms.iter().all(is_scalar);
            return if scalar { Self::Scalar } else { Self::Unknown };
        }
        let is_whole =
            objects.len() == value.atoms.len() && objects.iter().all(|object| !object.escaped);
        if objects.iter().all(|object| object.kind != Kind::List) {
            let names = objects.iter().flat_map(|object| object.fields.keys());
            let mut fields: Vec<String> = names.map(ToString::to_string).collect();
            fields.sort();
            fields.dedup();
            return Self::Record {
                fields,
                has_no_more: is_whole && objects.iter().all(|it| it.is_closed()),
            };
        }
        if !look_in_lists || objects.iter().any(|object| object.kind != Kind::List) {
            return Self::Unknown;
        }
        let mut items = Value::default();
        items.atoms.extend(objects.iter().flat_map(|list| list.others.atoms.clone()));
        items.atoms.extend((!is_whole).then_some(Atom::Unknown(Origin::Code)));
        Self::List(Box::new(Self::of(&items, heap, false)))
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
        Hazard::Undefined(name) => format!("`{name}` is not defined"),
        Hazard::Unavailable(name) => format!("`{name}` is not available in OpenFn's sandbox"),
        Hazard::Import => "a job cannot import modules; it has what its adaptor exports".to_owned(),
    }
}
