//! Decides which of the reads in a trace are drift. A false alarm costs more than a miss, so each
//! rule asks for evidence, and a read with none is listed as expected or unchecked.

mod fields;
mod keys;
mod meant;
mod names;
mod stale;

use std::collections::{HashMap, HashSet};

use oxc_span::Span;

use super::analysis::{Analysis, Broken, Drift, DriftKind, Expected, Finding, Unchecked};
use super::js::tree::Name;
use super::project::{JobId, Place, Unit, Workflow};
use super::render::Message;
use super::trace::{
    Atom, Heap, Kind, Log, Origin, Outcome, RUNTIME_KEYS, Read, Site, Trace, Value,
};

struct DriftFinder<'a> {
    workflow: &'a Workflow,
    heap: &'a Heap,
    log: &'a Log,
    /// The reads that are checked: one for each place in the code and name.
    reads: Vec<&'a Read>,
}

/// What a rule makes of a read.
enum Verdict {
    Drift(Explanation),
    Expected,
    Unchecked(&'static str),
}

struct Explanation {
    kind: DriftKind,
    /// What is wrong, to follow "`job` reads `path`, ".
    fault: String,
    nearest: Option<Name>,
    help: Option<String>,
    /// Other places that bear on it, each with a label.
    related: Vec<(Site, String)>,
}

pub(super) fn workflow(workflow: &Workflow, trace: &Trace, strict: bool, analysis: &mut Analysis) {
    let finder = DriftFinder {
        workflow,
        heap: &trace.heap,
        log: &trace.log,
        reads: distinct_reads(&trace.log),
    };
    let mut verdicts = finder.missing_keys();
    verdicts.extend(finder.missing_fields());
    verdicts.extend(finder.stale_data());
    verdicts.extend(finder.unknown_reads());
    // The sort is stable, so where a read is both stale and unknown, stale comes first and wins.
    verdicts.sort_by_key(|(read, _)| finder.position(read.site));
    let mut listed = HashSet::new();
    for (read, verdict) in verdicts {
        if listed.insert((workflow.step(read.site.unit), &read.path)) {
            finder.record(read, verdict, strict, analysis);
        }
    }
    analysis.jobs += workflow.jobs.len();
    analysis.matched +=
        finder.reads.iter().filter(|read| matches!(read.outcome, Outcome::Found(_))).count();
    analysis.broken.extend(finder.broken());
    analysis.unchecked.extend(trace.log.abandoned.iter().map(|&unit| Unchecked {
        step: finder.step(unit).to_owned(),
        path: "state".to_owned(),
        line: finder.place(Site { unit, span: Span::default() }).line(),
        reason: "the job's code is too intricate to follow".to_owned(),
    }));
}

/// Code in a loop or a helper is followed more than once. If any pass finds the name, or cannot
/// tell, the code is allowing for data of more than one shape, and that pass speaks for all.
fn distinct_reads(log: &Log) -> Vec<&Read> {
    let doubt = |read: &Read| match read.outcome {
        Outcome::Found(_) => 0,
        Outcome::Unchecked(_) => 1,
        Outcome::NoKey { .. } | Outcome::NoField(_) => 2,
    };
    let mut reads: Vec<&Read> = Vec::new();
    let mut positions = HashMap::new();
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
        let unknown = self.reads.iter().filter_map(|&read| match read.outcome {
            // That the runtime's own keys are there is not in doubt.
            Outcome::Unchecked(_) if read.is_key && RUNTIME_KEYS.contains(&&*read.name) => None,
            Outcome::Unchecked(origin) => Some((read, origin)),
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

    fn record(&self, read: &Read, verdict: Verdict, strict: bool, analysis: &mut Analysis) {
        let (step, path) = (self.step(read.site.unit).to_owned(), read.path.to_string());
        let line = self.place(read.site).line();
        match verdict {
            Verdict::Drift(explanation) => analysis.drift.push(self.drift(read, explanation)),
            Verdict::Unchecked(reason) => {
                analysis.unchecked.push(Unchecked { step, path, line, reason: reason.to_owned() });
            }
            Verdict::Expected => {
                analysis.expects.push(Expected { step, path, line });
                analysis
                    .drift
                    .extend(strict.then(|| self.drift(read, keys::never_written(&read.name))));
            }
        }
    }

    fn drift(&self, read: &Read, explanation: Explanation) -> Drift {
        let Explanation { kind, fault, nearest, help, related } = explanation;
        let place = self.place(read.site);
        let title = format!("{} reads `{}`, {fault}", self.describe(read.site.unit), read.path);
        let code = if kind == DriftKind::Key { "key drift" } else { "field drift" };
        let mut message = Message::new(code, &title, &place);
        for (site, label) in related {
            message.relate(&self.place(site), &label);
        }
        let step = self.step(read.site.unit).to_owned();
        let (path, nearest) = (read.path.to_string(), nearest.map(|name| name.to_string()));
        Drift {
            finding: Finding { kind, step, path, line: place.line(), nearest },
            workflow: self.workflow.name.clone(),
            file: place.source.name.clone(),
            message: message.finish(help.as_deref()),
        }
    }

    fn broken(&self) -> Vec<Broken> {
        let unreadable = self.workflow.jobs.iter().enumerate().filter_map(|(id, job)| {
            let body = job.body.as_ref().err()?;
            Some((Unit::Job(id), body.place.clone(), "read", &body.reason))
        });
        let unparsed = self
            .log
            .unparsed
            .iter()
            .map(|(site, cause)| (site.unit, self.place(*site), "parsed", cause));
        let broken = unreadable.chain(unparsed).map(|(unit, place, verb, cause)| {
            let title = format!("{} cannot be {verb}: {cause}", self.describe(unit));
            Broken {
                step: self.step(unit).to_owned(),
                cause: format!("{place}: {title}"),
                message: Message::new("not checked", &title, &place).finish(None),
            }
        });
        broken.collect()
    }

    fn step(&self, unit: Unit) -> &'a str {
        &self.workflow.jobs[self.workflow.step(unit)].id
    }

    fn describe(&self, unit: Unit) -> String {
        match unit {
            Unit::Job(_) => format!("`{}`", self.step(unit)),
            Unit::Condition(_) => format!("the condition for `{}`", self.step(unit)),
        }
    }

    fn place(&self, site: Site) -> Place {
        self.workflow.place(site.unit, site.span)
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

    /// Whether `value` is surely something of this kind.
    fn is_surely(&self, value: &Value, kind: Kind) -> bool {
        let is_kind = |atom: &Atom| matches!(atom, Atom::Object(id) if self.heap[*id].kind == kind);
        !value.atoms.is_empty() && value.atoms.iter().all(is_kind)
    }
}
