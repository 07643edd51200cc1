//! Decides which of the reads in a trace are drift. A false alarm costs more than a miss, so each
//! rule asks for evidence, and a read with none is listed as expected or unchecked.

mod code;
mod columns;
mod cursor;
mod emptied;
mod fields;
mod keys;
mod meant;
mod misplaced;
mod names;
mod outside;
mod passed_over;
mod records;
mod replaced;
mod report;
mod stale;
mod suspected;
mod unsupplied;
mod values;
mod vocabulary;

use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::{Analysis, DriftKind, Level};
use super::js::tree::Name;
use super::project::{JobId, Unit, Workflow};
use super::trace::{
    Atom, Heap, Kind, Log, ObjectId, Origin, Outcome, RUNTIME_KEYS, Read, Site, Trace, Value, Write,
};

struct DriftFinder<'a> {
    workflow: &'a Workflow,
    heap: &'a Heap,
    log: &'a Log,
    /// The reads that are checked: one for each place in the code and name.
    reads: Vec<&'a Read>,
    /// The states that a cron run can leave for the next, each with the job that ends with it.
    carried: Vec<(JobId, ObjectId)>,
}

/// What a rule makes of a read.
enum Verdict {
    Drift(Explanation),
    Expected,
    Unchecked(&'static str),
}

#[derive(Clone)]
struct Explanation {
    kind: DriftKind,
    level: Level,
    /// What is wrong, to follow "`job` reads `path`, ".
    fault: String,
    nearest: Option<Name>,
    help: Option<String>,
    /// Other places that bear on it, each with a label.
    related: Vec<(Site, String)>,
}

impl Explanation {
    fn certain(kind: DriftKind, fault: impl Into<String>) -> Self {
        let (level, fault) = (Level::Certain, fault.into());
        Self { kind, level, fault, nearest: None, help: None, related: Vec::new() }
    }

    fn likely(kind: DriftKind, fault: impl Into<String>) -> Self {
        Self { level: Level::Likely, ..Self::certain(kind, fault) }
    }

    fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Suggests the name `nearest`, which the code would write as `spelled`.
    fn suggest(self, nearest: &str, spelled: &str) -> Self {
        Self { nearest: Some(nearest.into()), ..self.help(format!("did you mean `{spelled}`?")) }
    }

    fn relate(mut self, places: impl IntoIterator<Item = (Site, String)>) -> Self {
        self.related.extend(places);
        self
    }
}

pub(super) fn workflow(workflow: &Workflow, trace: &Trace, strict: bool, analysis: &mut Analysis) {
    let finder = DriftFinder {
        workflow,
        heap: &trace.heap,
        log: &trace.log,
        reads: distinct_reads(&trace.log),
        carried: cursor::carried_states(workflow, trace),
    };
    // Where two rules judge one read, the first stands.
    let mut verdicts = finder.missing_keys();
    verdicts.extend(finder.missing_fields());
    verdicts.extend(finder.misused_values());
    verdicts.extend(finder.stale_data());
    verdicts.extend(finder.replaced_data());
    verdicts.extend(finder.emptied_data());
    verdicts.extend(finder.unselected_columns());
    verdicts.extend(finder.fields_from_outside());
    verdicts.extend(finder.keys_read_as_fields());
    verdicts.extend(finder.keys_passed_over(&verdicts));
    verdicts.extend(finder.unknown_reads());
    verdicts.sort_by_key(|(read, verdict)| {
        (!matches!(verdict, Verdict::Drift(_)), finder.position(read.site))
    });
    let mut listed = FxHashSet::default();
    verdicts.retain(|(read, _)| listed.insert((workflow.step(read.site.unit), &read.path)));
    let faults = finder.faulty_code(&mut verdicts);
    finder.report(verdicts, faults, strict, analysis);
}

/// Code in a loop or a helper is followed more than once. If any pass finds the name, or cannot
/// tell, the code is allowing for data of more than one shape, and that pass speaks for all.
fn distinct_reads(log: &Log) -> Vec<&Read> {
    let doubt = |read: &Read| match read.outcome {
        Outcome::Found(_) => 0,
        Outcome::Unchecked(_) => 1,
        _ => 2,
    };
    let mut reads: Vec<&Read> = Vec::new();
    let mut positions = FxHashMap::with_capacity_and_hasher(log.reads.len(), Default::default());
    for read in log.reads.iter().filter(|read| !log.abandoned.contains(&read.site.unit)) {
        let position = *positions.entry((read.site, &read.name)).or_insert(reads.len());
        match reads.get_mut(position) {
            Some(kept) if doubt(read) < doubt(kept) => *kept = read,
            Some(_) => {}
            None => reads.push(read),
        }
    }
    reads.retain(|read| !read.discarded);
    reads
}

impl<'a> DriftFinder<'a> {
    fn unknown_reads(&self) -> Vec<(&'a Read, Verdict)> {
        let is_unknown =
            |read: &&&Read| !read.is_key && matches!(read.outcome, Outcome::Unchecked(_));
        let unknown_paths: FxHashSet<(Unit, &str)> = self
            .reads
            .iter()
            .filter(is_unknown)
            .map(|read| (read.site.unit, &*read.path))
            .collect();
        let is_inner = |read: &Read| {
            unknown_paths.contains(&(read.site.unit, read.holder_path().trim_end_matches("[*]")))
        };
        let unknown = self.reads.iter().filter_map(|&read| match read.outcome {
            // That the runtime's own keys are there is not in doubt.
            Outcome::Unchecked(_) if read.is_key && RUNTIME_KEYS.contains(&&*read.name) => None,
            Outcome::Unchecked(origin) if !is_inner(read) => Some((read, origin)),
            _ => None,
        });
        let reason = |origin| match origin {
            Origin::Trigger => "from the trigger",
            Origin::Adaptor => "from an adaptor",
            Origin::Runtime => "from the runtime",
            Origin::Failure => "may be missing after a failure",
            Origin::Code => "built in a way that is not followed",
        };
        unknown.map(|(read, origin)| (read, Verdict::Unchecked(reason(origin)))).collect()
    }

    /// The keys that a job other than their writer reads.
    fn claimed_keys(&self) -> FxHashSet<&'a Name> {
        let claims = self.reads.iter().filter(|read| match read.outcome {
            Outcome::Found(write) => read.is_key && write.site.unit != read.site.unit,
            _ => false,
        });
        claims.map(|read| &read.name).collect()
    }

    fn step(&self, unit: Unit) -> &'a str {
        &self.workflow.jobs[self.workflow.step(unit)].id
    }

    /// The place of a write, labelled as that of `what`.
    fn writing(&self, write: Write, what: &str) -> (Site, String) {
        (write.site, format!("`{}` writes `{what}` here", self.step(write.site.unit)))
    }

    fn position(&self, site: Site) -> (JobId, bool, u32) {
        (self.workflow.step(site.unit), matches!(site.unit, Unit::Job(_)), site.span.start)
    }

    /// Whether `value`, or each item of it, may have the field `name`.
    fn may_hold(&self, value: &Value, name: &str, of_item: bool) -> bool {
        let objects = value.objects().map(|id| &self.heap[id]);
        objects.filter(|object| (object.kind == Kind::List) == of_item).any(|object| {
            if of_item {
                self.may_hold(&object.others, name, false)
            } else {
                object.fields.contains_key(name)
            }
        })
    }

    /// Whether `value`, or each item of it, came from outside, and some job names its field `name`.
    fn is_taken_to_hold(&self, value: &Value, name: &str, of_item: bool) -> bool {
        self.heap.records_in(value, of_item).any(|record| {
            let uses = self.log.traced[record.id].uses.iter().take(outside::MAX_USES_SEARCHED);
            uses.filter(|it| it.of_item == record.is_item).any(|it| *it.name == *name)
                || (record.is_item && self.is_selected(record.id, name))
        })
    }

    /// Whether `value` is surely something of this kind.
    fn is_surely(&self, value: &Value, kind: Kind) -> bool {
        let is_kind = |atom: &Atom| matches!(atom, Atom::Object(id) if self.heap[*id].kind == kind);
        !value.atoms.is_empty() && value.atoms.iter().all(is_kind)
    }
}
