//! `call`: a task that another program does. It opens an activation, and ends when that has closed.
//!
//! Like a block, a call is walked again by each resume, so its result always follows from its own tasks.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use super::activation::Activation;
use super::{CallEnv, Done, InstanceId, Phase, Scheduler, SchedulerEvent, TaskResult, causes};
use crate::flow::table::{Call, ParamKind, Read, Task};
use crate::flow::{Found, Params, Resolved};
use crate::types::{Caller, Error, TaskId};

/// What an activation has of the call that opened it.
#[derive(Debug)]
pub(super) struct CallState {
    pub(super) instance: InstanceId,
    pub(super) id: Caller,
    /// Dropped when the call ends, with all that its driver keeps there.
    pub(super) env: Option<Arc<CallEnv>>,
    /// This call or one around it is `exclusive`.
    pub(super) exclusive: bool,
    /// It began in this invocation, so nothing that the history has of its tasks stands.
    pub(super) is_new: bool,
    /// In a dry run, by slot: whether a parameter comes of a made-up value.
    pub(super) made_up: Vec<bool>,
}

impl Scheduler {
    /// The call that an instance is directly in.
    pub(super) fn caller(&self, instance: InstanceId) -> Option<InstanceId> {
        self.activation(instance).call.as_ref().map(|call| call.instance)
    }

    /// The activation that a call has opened.
    pub(super) fn callee(&self, call: InstanceId) -> Option<&Activation> {
        self.node(call).call()?;
        self.calls.get(&call).map(|&position| &self.activations[position as usize])
    }

    pub(super) fn has_begun_anew(&self, call: InstanceId) -> bool {
        self.callee(call).and_then(|callee| callee.call.as_ref()).is_some_and(|call| call.is_new)
    }

    /// Goes on with a call that an earlier invocation began, and says whether there was one that stands.
    pub(super) fn resume_call(&mut self, instance: InstanceId, call: &Call) -> bool {
        let record = self.history(instance).and_then(|history| history.call.as_deref());
        let Some(record) = record.filter(|record| {
            record.program == call.flow().name
                && record.told.stands_for(self.upstream_failures(instance).told())
        }) else {
            return false;
        };
        self.enter(instance, call, record.restore(call), false);
        true
    }

    /// Begins a call. `traits` are what an attempt has detected, if there was one.
    pub(super) fn begin_call(&mut self, instance: InstanceId, call: &Call, traits: Option<&Value>) {
        let detected = matches!(self.instance(instance).phase, Phase::Running);
        if let Some(cause) =
            self.node(instance).task().and_then(|it| self.breach(instance, it, false))
        {
            return self.fail(instance, cause);
        }
        let mut params = Params::new(call.flow());
        let traits = traits.and_then(Value::as_object);
        let given = traits.map_or(Ok(()), |traits| params.extend(ParamKind::Traits, traits));
        self.instance_mut(instance).attempts += u32::from(!detected);
        self.enter(instance, call, given.map(|()| params), true);
        if self.calls.contains_key(&instance) {
            self.events.push_back(SchedulerEvent::Called { instance, detected });
        }
    }

    fn enter(
        &mut self,
        instance: InstanceId,
        call: &Call,
        rest: Result<Params, Error>,
        is_new: bool,
    ) {
        let (callee, task) = (call.flow(), self.node(instance).task().unwrap_or(&Task::RUST));
        let (params, made_up) = match rest.and_then(|rest| self.arguments(instance, call, rest)) {
            Ok(passed) => passed,
            Err(why) => {
                return self
                    .fail(instance, self.redactor.text(causes::unfit_call(callee.name, &why)));
            }
        };
        let own_dir = self.own_dir(instance, task);
        if task.dir.is_some() && own_dir.as_ref().is_none_or(|dir| dir.as_os_str().is_empty()) {
            return self.fail(instance, causes::NO_DIR.to_owned());
        }
        if callee.index().members(None).nodes.len() > self.room() {
            return self.fail(instance, causes::too_many_tasks(self.config.max_tasks));
        }

        self.activate(instance, &params, own_dir, made_up, is_new);
    }

    /// Opens a call's activation, with parameters that have been checked.
    pub(super) fn activate(
        &mut self,
        instance: InstanceId,
        params: &Params,
        own_dir: Option<PathBuf>,
        made_up: Vec<bool>,
        is_new: bool,
    ) {
        let (callee, task) = (params.flow(), self.node(instance).task().unwrap_or(&Task::RUST));
        let outer = self.activation(instance).call.as_deref();
        let around = outer.and_then(|outer| outer.env.as_deref());
        let route = around.map_or(&[][..], |around| &around.route);
        let env = CallEnv::new(
            [route, &[self.instance(instance).node]].concat(),
            params.values().to_vec(),
            within(around.and_then(|around| around.dir.as_deref()), own_dir),
        );
        let mut known = params.known();
        for ((known, slot), _) in
            known.iter_mut().zip(callee.slots).zip(&made_up).filter(|(_, made_up)| **made_up)
        {
            *known = if slot.is_optional() { Found::Nothing } else { Found::Present };
        }
        let state = CallState {
            instance,
            id: Caller::new(self.id(instance), callee.name),
            env: Some(Arc::new(env)),
            exclusive: task.exclusive || outer.is_some_and(|outer| outer.exclusive),
            is_new,
            made_up,
        };
        let (position, scope) = (self.activations.len() as u32, self.scopes.len() as u32);
        let resolved = Resolved::new(callee, &known);
        self.activations.push(Activation::new(callee, resolved, scope, Some(Box::new(state))));
        self.calls.insert(instance, position);
        self.instance_mut(instance).phase = Phase::Calling;
        self.set_active(instance, false);
        self.open_program(position, params.values());
    }

    /// Ends a call, if this scope is the callee's own. No handoff leaves it, and of its failures only the first.
    pub(super) fn close_call(&mut self, scope: u32) {
        let position = self.scope(scope).activation;
        let Activation { flow, call: Some(call), .. } = &mut self.activations[position as usize]
        else {
            return;
        };
        let (instance, returns) = (call.instance, flow.returns);
        call.env = None;
        if let Some(cause) = self.first_failure(scope) {
            return self.fail(instance, cause);
        }
        let key = self.node(instance).task().and_then(|task| task.owns).and(returns);
        let value = key.and_then(|key| self.read(scope, Read::Optional(key)).cloned());
        self.end(instance, TaskResult::Done(Done { value, ..Done::default() }));
    }

    /// The first required task of a scope that has failed, in the order of the source, and why.
    fn first_failure(&self, scope: u32) -> Option<String> {
        let mut members = self.members(scope).take_while(|_| self.scope(scope).failed);
        members.find_map(|member| {
            let callee = self.callee(member).map(|callee| callee.scope);
            let mut inside = self.scopes_of(member).iter().chain(&callee);
            match self.result(member)? {
                TaskResult::Failed { optional: true, .. } => None,
                result => inside.find_map(|&inner| self.first_failure(inner)).or_else(|| {
                    let TaskResult::Failed { cause, .. } = result else { return None };
                    Some(causes::failed_inside(&self.id(member), cause))
                }),
            }
        })
    }

    /// What the history has of the tasks in a call that has begun anew, at any depth.
    pub(crate) fn superseded(&self, call: InstanceId) -> Vec<TaskId> {
        if self.history(call).is_none_or(|history| history.call.is_none()) {
            return Vec::new();
        }
        let by_caller = self.history_by_caller.get_or_init(|| {
            let mut by_caller = std::collections::HashMap::<_, Vec<_>>::new();
            for task in self.history.keys() {
                for caller in task.callers() {
                    by_caller.entry(caller.clone()).or_default().push(task.clone());
                }
            }
            by_caller.values_mut().for_each(|tasks| tasks.sort());
            by_caller
        });
        by_caller.get(&self.id(call)).cloned().unwrap_or_default()
    }
}

/// A task's own folder, which may be relative to that of its call.
pub(super) fn within(outer: Option<&Path>, own: Option<PathBuf>) -> Option<PathBuf> {
    match (outer, own) {
        (Some(outer), Some(own)) => Some(outer.join(own)),
        (outer, own) => own.or_else(|| outer.map(Path::to_owned)),
    }
}
