//! Adds the verdicts on one workflow to the analysis, in the order of its code.

use oxc_span::Span;

use super::code::Fault;
use super::{DriftFinder, Explanation, Verdict, keys};
use crate::workflow_check::analysis::{
    Analysis, Broken, Drift, DriftKind, Expected, Finding, Level, Unchecked,
};
use crate::workflow_check::project::{Place, Unit};
use crate::workflow_check::render::Message;
use crate::workflow_check::trace::{Outcome, Read, Site};

impl DriftFinder<'_> {
    pub(super) fn report(
        &self,
        verdicts: Vec<(&Read, Verdict)>,
        mut faults: Vec<Fault>,
        strict: bool,
        analysis: &mut Analysis,
    ) {
        for (read, verdict) in verdicts {
            let (step, path) = (self.step(read.site.unit).to_owned(), read.path.to_string());
            let line = self.place(read.site).line();
            match verdict {
                Verdict::Drift(explanation) => faults.push(Fault::of(read, explanation)),
                Verdict::Unchecked(reason) => {
                    analysis.unchecked.push(Unchecked {
                        step,
                        path,
                        line,
                        reason: reason.to_owned(),
                    });
                }
                Verdict::Expected => {
                    analysis.expects.push(Expected { step, path, line });
                    faults.extend(
                        strict.then(|| {
                            Fault::of(read, keys::never_written(&read.name, Level::Likely))
                        }),
                    );
                }
            }
        }
        faults.sort_by_key(|fault| self.position(fault.site));
        analysis.drift.extend(faults.into_iter().map(|fault| self.drift(fault, strict)));
        analysis.jobs += self.workflow.jobs.len();
        analysis.matched +=
            self.reads.iter().filter(|read| matches!(read.outcome, Outcome::Found(_))).count();
        analysis.broken.extend(self.broken());
        analysis.unchecked.extend(self.log.abandoned.iter().map(|&unit| Unchecked {
            step: self.step(unit).to_owned(),
            path: "state".to_owned(),
            line: self.place(Site { unit, span: Span::default() }).line(),
            reason: "the job's code is too intricate to follow".to_owned(),
        }));
    }

    fn drift(&self, Fault { site, path, action, explanation }: Fault, strict: bool) -> Drift {
        let Explanation { kind, level, fault, nearest, help, related } = explanation;
        let place = self.place(site);
        let title = format!("{} {action}, {fault}", self.describe(site.unit));
        let code = match kind {
            DriftKind::Key => "key drift",
            DriftKind::Field => "field drift",
            DriftKind::Code => "code fault",
        };
        let code = if level == Level::Likely { &format!("likely {code}") } else { code };
        let severity = if level.fails(strict) { "error" } else { "warning" };
        let mut message = Message::new(severity, code, &title, &place);
        for (site, label) in related {
            message.relate(&self.place(site), &label);
        }
        let (step, nearest) =
            (self.step(site.unit).to_owned(), nearest.map(|name| name.to_string()));
        Drift {
            finding: Finding { kind, level, step, path, line: place.line(), nearest },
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
                message: Message::error("not checked", &title, &place).finish(None),
            }
        });
        broken.collect()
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
}
