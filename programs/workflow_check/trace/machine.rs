//! The interpreter's own state, its limits, and statements.

use std::mem;
use std::rc::Rc;

use oxc_span::Span;
use rustc_hash::FxHashSet;

use super::heap::{Object, Region};
use super::log::TracedId;
use super::scope::{ScopeId, Scopes};
use super::value::{Operation, OperationId};
use super::{Atom, Fields, Hazard, Heap, Kind, Log, ObjectId, Site, Value, Write};
use crate::workflow_check::js::Parser;
use crate::workflow_check::js::tree::{Block, Expr, Name, Statement};
use crate::workflow_check::project::{JobId, Unit, Workflow};

/// Functions are followed afresh at each call, so a little code can be a great deal of work. These
/// keep the work in proportion to the code.
const STEPS_PER_BYTE: usize = 40;
const MAX_SPARE_STEPS: usize = 2_000_000;
const MAX_DEPTH: usize = 2000;
/// Loops inside more loops than this are followed once, not twice.
const MAX_REPEATED_LOOPS: usize = 2;

pub(super) struct Machine<'w> {
    pub workflow: &'w Workflow,
    pub parser: Parser,
    /// Where a path is put together.
    pub path: String,
    pub heap: Heap,
    pub scopes: Scopes,
    pub log: Log,
    pub unit: Unit,

    /// Which top-level operation is being followed.
    pub operation: usize,
    pub here: Context,
    pub calls: Vec<Frame>,
    /// The global `state`: the job's input as it was before any operation ran.
    pub input: Option<ObjectId>,
    /// The state that the running operation was given, which is what `$` stands for.
    pub state: Option<ObjectId>,
    pub throws: usize,
    /// Keys that the job has written so far, and how many of them came before its last `throw`.
    pub keys_written: (Vec<Name>, usize),
    /// The field of a traced value that was read last.
    pub last_part: Option<TracedId>,
    /// The names that the job imports.
    pub imported: FxHashSet<Name>,
    /// The running job's operations, and how many the jobs before it had.
    operations: (Vec<Rc<Operation>>, usize),
    regions: usize,
    steps_left: usize,
    depth: usize,
}

/// What depends on where in the code the interpreter is.
#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    pub scope: ScopeId,
    pub region: Region,
    /// An operation is expected here, so a call of an undeclared name is taken for one.
    pub wants_operation: bool,
    pub logging: bool,
    /// The code is part of a condition, or of a filter.
    pub testing: bool,
    loops: usize,
}

/// A call under way.
pub(super) struct Frame {
    pub function: Span,
    pub returned: Value,
}

/// Whether a statement may have been left by `return`, `throw`, `break` or `continue`.
type MayLeave = bool;

impl<'w> Machine<'w> {
    pub(super) fn new(workflow: &'w Workflow) -> Self {
        Self {
            workflow,
            parser: Parser::default(),
            path: String::new(),
            heap: Heap::default(),
            scopes: Scopes::default(),
            log: Log::default(),
            unit: Unit::Job(0),

            operation: 0,
            here: Context::default(),
            calls: Vec::new(),
            input: None,
            state: None,
            throws: 0,
            keys_written: Default::default(),
            last_part: None,
            imported: FxHashSet::default(),
            operations: Default::default(),
            regions: 0,
            steps_left: 0,
            depth: 0,
        }
    }

    /// Turns to another piece of code, whose state has last been through `job`.
    pub(super) fn start(&mut self, unit: Unit, job: JobId) {
        (self.unit, self.heap.job, self.operation, self.state) = (unit, job, 0, None);
        self.operations.1 += self.operations.0.drain(..).count();
        let region = self.new_region();
        self.here = Context { scope: self.scopes.start(region), region, ..Context::default() };
    }

    /// Follows the current code with `input` as its state. If that is too much work, nothing that
    /// it seemed to read is kept, since the writes that were not reached might explain it.
    pub(super) fn within_budget<T>(
        &mut self,
        input: ObjectId,
        follow: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        let bytes = self.workflow.script(self.unit).map_or(0, |script| script.code.len());
        self.input = Some(input);
        self.steps_left = 2 * bytes + ((bytes + 100) * STEPS_PER_BYTE).min(MAX_SPARE_STEPS);
        let result = follow(self);
        if self.steps_left == 0 {
            self.log.abandoned.push(self.unit);
        }
        (self.steps_left > 0).then_some(result)
    }

    /// Does one step of work, one level down, unless the budget is spent.
    pub(super) fn step<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.steps_left =
            if self.depth < MAX_DEPTH { self.steps_left.saturating_sub(1) } else { 0 };
        if self.steps_left == 0 {
            return None;
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        Some(result)
    }

    /// Does `work` in a changed context, and then goes back to this one.
    pub(super) fn with<T>(
        &mut self,
        change: impl FnOnce(&mut Context),
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.here;
        change(&mut self.here);
        let result = work(self);
        self.here = outer;
        result
    }

    /// Follows code that may not run.
    pub(super) fn conditionally<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let region = self.new_region();
        self.with(|here| here.region = region, work)
    }

    /// Follows code that may run many times. A second round shows it what the first left behind.
    pub(super) fn repeatedly(&mut self, mut round: impl FnMut(&mut Self)) {
        let rounds = if self.here.loops < MAX_REPEATED_LOOPS { 2 } else { 1 };
        self.with(
            |here| here.loops += 1,
            |this| (0..rounds).for_each(|_| this.conditionally(&mut round)),
        );
    }

    fn new_region(&mut self) -> Region {
        self.regions += 1;
        Region(self.regions)
    }

    pub(super) fn is_closed(&self, id: ObjectId) -> bool {
        self.heap[id].is_closed(self.workflow, self.unit)
    }

    pub(super) fn site(&self, span: Span) -> Site {
        Site { unit: self.unit, span }
    }

    pub(super) fn write_at(&self, span: Span) -> Write {
        Write { site: self.site(span), operation: self.operation }
    }

    pub(super) fn hazard(&mut self, span: Span, hazard: Hazard) {
        self.log.hazards.push((self.site(span), hazard));
    }

    pub(super) fn create(&mut self, kind: Kind, others: Value) -> ObjectId {
        let (job, region) = (self.heap.job, self.here.region);
        self.heap.add(Object {
            kind,
            fields: Fields::default(),
            others,
            copy_of: Vec::new(),
            escaped_in: Vec::new(),
            shape_tested: false,
            has_initial_keys: false,
            job,
            region,
        })
    }

    pub(super) fn add_operation(&mut self, operation: Operation) -> Value {
        let (own, earlier) = &mut self.operations;
        own.push(Rc::new(operation));
        Atom::Operation(*earlier + own.len() - 1).into()
    }

    pub(super) fn operation(&self, id: OperationId) -> Rc<Operation> {
        let (own, earlier) = &self.operations;
        id.checked_sub(*earlier).map_or_else(|| Rc::new(Operation::Past), |at| own[at].clone())
    }

    pub(super) fn list_of(&mut self, items: Value) -> Value {
        self.create(Kind::List, items).into()
    }

    pub(super) fn copy(&mut self, id: ObjectId) -> ObjectId {
        self.heap.add(Object {
            job: self.heap.job,
            region: self.here.region,
            ..self.heap[id].clone()
        })
    }

    pub(super) fn open_scope(&mut self, variables: &[Name]) {
        if !variables.is_empty() {
            self.here.scope = self.scopes.add(Some(self.here.scope), self.here.region, variables);
        }
    }

    /// Runs a block and stays in its scope.
    pub(super) fn enter(&mut self, block: &Block) -> MayLeave {
        self.open_scope(&block.variables);
        self.run_all(&block.statements)
    }

    pub(super) fn run_all(&mut self, statements: &[Statement]) -> MayLeave {
        let mut may_leave = false;
        for statement in statements {
            if self.step(|this| this.run(statement)) == Some(true) {
                // What follows may not be reached.
                (may_leave, self.here.region) = (true, self.new_region());
            }
        }
        may_leave
    }

    fn run(&mut self, statement: &Statement) -> MayLeave {
        let mut may_leave = false;
        match statement {
            Statement::Empty => {}
            Statement::Expr(expression) => self.discard(expression),
            Statement::Block(block) => return self.with(|_| (), |this| this.enter(block)),
            Statement::Branch { tests, arms } => {
                tests.iter().for_each(|test| self.test(test));
                for arm in arms {
                    may_leave |= self.conditionally(|this| this.run_all(std::slice::from_ref(arm)));
                }
            }
            Statement::Loop { item, body } => {
                let item = item.as_ref().map(|(pattern, list)| (pattern, self.evaluate(list)));
                self.repeatedly(|this| {
                    if let Some((pattern, list)) = &item {
                        let item = this.items(list);
                        this.assign(pattern, item);
                    }
                    may_leave |= this.run_all(body);
                });
            }
            Statement::Return(value) => return self.leave_with(value),
            Statement::Throw(error) => {
                self.evaluate(error);
                self.throws += 1;
                self.keys_written.1 = self.keys_written.0.len();
                return true;
            }
            Statement::Jump => return true,
        }
        may_leave
    }

    fn leave_with(&mut self, value: &Expr) -> MayLeave {
        let value = self.evaluate(value);
        if let Some(frame) = self.calls.last_mut() {
            self.heap.join(&mut frame.returned, value);
        }
        true
    }

    pub(super) fn take_keys_before_throw(&mut self) -> Vec<Name> {
        let (mut keys, before_throw) = mem::take(&mut self.keys_written);
        keys.truncate(before_throw);
        keys
    }
}
