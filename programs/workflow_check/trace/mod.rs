//! Follows the state through a workflow without running it: job by job along the edges, and
//! operation by operation within each job. This is abstract interpretation. It walks the code as
//! JavaScript would, with the shapes of values in place of values.

mod access;
mod adaptor;
mod argument;
mod call;
mod evaluate;
mod fallback;
mod fields;
mod heap;
mod json_path;
mod library;
mod log;
mod machine;
mod methods;
mod operation;
mod outside;
mod plain;
mod query;
mod scope;
mod state;
mod value;
mod variable;
mod write;

use oxc_span::Span;

pub(super) use fields::Fields;
pub(super) use heap::{Field, Heap, Kind, ObjectId, Write};
pub(super) use log::{
    Access, Alias, Effect, Hazard, Log, Origin, Outcome, Read, ReadId, Selection, Site, Source,
    Traced, TracedId, Undeclared, Usage, Use,
};
use machine::Machine;
pub(crate) use state::RUNTIME_KEYS;
pub(super) use value::{Atom, Class, Outside, Value};

use super::js;
use super::js::tree::Name;
use super::project::{Condition, JobId, Unit, Workflow};

pub(super) struct Trace {
    pub heap: Heap,
    pub log: Log,
    /// The state that each job ends with when it succeeds.
    pub outputs: Vec<Option<ObjectId>>,
}

/// How a job can end.
struct Ending {
    input: ObjectId,
    output: ObjectId,
    /// Keys that it had put on the state when it came to a `throw`.
    before_throw: Vec<Name>,
}

pub(super) fn follow(workflow: &Workflow) -> Trace {
    let mut machine = Machine::new(workflow);
    let mut carried: Vec<Option<ObjectId>> = vec![None; workflow.edges.len()];
    let mut outputs = vec![None; workflow.jobs.len()];
    let has_trigger = workflow.jobs.iter().any(|job| job.triggered);
    for &job in workflow.graph.order() {
        machine.start(Unit::Job(job), job);
        let mut inputs: Vec<_> =
            workflow.graph.entering(job).filter_map(|edge| carried[edge]).collect();
        if workflow.jobs[job].triggered || (inputs.is_empty() && !has_trigger) {
            inputs.push(machine.initial_state());
        }
        let ending = machine.run_job(job, &inputs);
        outputs[job] = Some(ending.output);
        for edge in workflow.graph.leaving(job) {
            carried[edge] = Some(machine.follow_edge(edge, &ending));
        }
    }
    Trace { heap: machine.heap, log: machine.log, outputs }
}

impl Machine<'_> {
    fn run_job(&mut self, job: JobId, inputs: &[ObjectId]) -> Ending {
        let input = self.job_input(inputs);
        let program = (self.workflow.script(Unit::Job(job)))
            .and_then(|script| self.parse(|parser| parser.job(&script.code)));
        let output = program.and_then(|program| {
            self.within_budget(input, |this| {
                this.declare(&program);
                this.enter(&program.setup);
                this.log.joined.extend(
                    program.joined_calls.iter().map(|&span| Site { unit: this.unit, span }),
                );
                program.foreign_imports.iter().for_each(|&span| this.hazard(span, Hazard::Import));
                if program.operations.is_empty() && program.joined_calls.is_empty() {
                    this.hazard(Span::default(), Hazard::NoOperations);
                }
                let first = this.copy(input);
                (program.operations.iter().enumerate())
                    .fold(first, |state, (index, (call, span))| {
                        this.top_level(index, call, *span, state)
                    })
            })
        });
        let output = output.unwrap_or_else(|| self.unknown_state());
        Ending { input, output, before_throw: self.take_keys_before_throw() }
    }

    /// The state that passes along an edge, once its condition has been followed.
    fn follow_edge(&mut self, edge: usize, ending: &Ending) -> ObjectId {
        let script = match &self.workflow.edges[edge].condition {
            Condition::Success => return ending.output,
            Condition::Failure => {
                return self.state_after_failure(ending.input, &ending.before_throw);
            }
            Condition::Expression(script) => script,
        };
        self.start(Unit::Condition(edge), self.heap.job);
        let state = self.copy(ending.output);
        if awaits_failure(&script.code) {
            self.heap.merge(state, ending.input);
        }
        if let Some(condition) = self.parse(|parser| parser.condition(&script.code)) {
            self.within_budget(state, |this| this.test(&condition));
        }
        state
    }

    fn parse<T>(
        &mut self,
        parse: impl FnOnce(&mut js::Parser) -> Result<T, js::SyntaxError>,
    ) -> Option<T> {
        let result = parse(&mut self.parser);
        result.map_err(|error| self.log.unparsed.push((self.site(error.span), error.message))).ok()
    }
}

/// Whether a condition asks for `state.errors` other than to rule them out.
fn awaits_failure(condition: &str) -> bool {
    condition.contains("errors") && !condition.replace('?', "").contains("!state.errors")
}
