//! What a callee is given: worked out from the call's arguments, and recorded so that a resume finds the rest.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{InstanceId, Scheduler, Told};
use crate::flow::table::{Call, ParamKind, Path, Source};
use crate::flow::{Params, ParamsJson};
use crate::types::{Error, SharedValue};

/// A larger argument is not recorded with its call. It is a part of a value that the journal has already,
/// and each item of a `for` would add a copy.
const MAX_RECORDED_BYTES: usize = 4 << 10;

/// How a call began. Its JSON is stored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallRecord {
    /// The callee's name.
    pub program: String,
    /// What the arguments came to, by their names in the call. A resume works them out again.
    pub arguments: Map<String, Value>,
    /// The names of those that are left out for their size.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub large_arguments: Vec<String>,
    /// The parameters that no argument gave: the detected traits, and the defaults. A resume keeps these.
    pub rest: ParamsJson,
    /// The failures before a call with `always`.
    #[serde(default, skip_serializing_if = "Told::is_empty")]
    pub told: Told,
}

impl CallRecord {
    /// The parameters that the call still leaves to the callee, and that the callee still has.
    pub(super) fn restore(&self, call: &Call) -> Result<Params, Error> {
        let (callee, mut params) = (call.flow(), Params::new(call.flow()));
        for (id, slot) in (0..).zip(callee.globals()) {
            let stored = ParamKind::of(slot).and_then(|kind| self.rest.of(kind).get(slot.name));
            if let Some(value) = stored.filter(|_| call.filled().all(|(filled, _)| filled != id)) {
                params.set(id, value)?;
            }
        }
        Ok(params)
    }
}

impl Scheduler {
    /// Lays a call's arguments over `params`, and checks the whole. In a dry run it also says, by slot, which
    /// of them are made up.
    pub(super) fn arguments(
        &self,
        instance: InstanceId,
        call: &Call,
        mut params: Params,
    ) -> Result<(Params, Vec<bool>), Error> {
        let (callee, scope) = (call.flow(), self.instance(instance).scope);
        let mut made_up = vec![false; if self.config.dry_run { params.values().len() } else { 0 }];
        for (slot, argument) in call.filled() {
            let value = match &argument.source {
                Source::Literal(value) => {
                    params.pass(slot, Some(Arc::new(SharedValue::new(value()))))?;
                    continue;
                }
                Source::Path(path) => {
                    if self.is_made_up(scope, path.read) {
                        made_up[slot as usize] = true;
                    }
                    self.argument(scope, path, argument.holds_text)
                }
            };
            // A value that is only pretended must not fail the call, so one that fits takes its place.
            let is_unfit = |value: &Arc<SharedValue>| callee.is_bound(slot) && *value.json() == 0;
            match params.pass(slot, value.filter(|it| !(self.config.simulated && is_unfit(it)))) {
                Err(_) if self.config.simulated => params.pass(slot, callee.sample(slot))?,
                passed => passed?,
            }
        }
        if self.config.simulated {
            for (slot, _) in Vec::from_iter(params.missing()) {
                params.make_up(slot)?;
                made_up.get_mut(slot as usize).into_iter().for_each(|made_up| *made_up = true);
            }
        }
        params.complete()?;
        Ok((params, made_up))
    }

    fn argument(&self, scope: u32, path: &Path, holds_text: bool) -> Option<Arc<SharedValue>> {
        let value = self.viewed.share(path, &self.whole(scope, path)?)?;
        // The callee may not see all of the type, and would then take the mark for taint.
        Some(match !holds_text && self.has_mark(&value) {
            true => Arc::new(SharedValue::new(value.json().clone())),
            false => value,
        })
    }

    /// What is to be stored of a call that has begun.
    pub(crate) fn call_record(&self, instance: InstanceId) -> Option<CallRecord> {
        let (call, callee) = (self.node(instance).call()?, self.callee(instance)?);
        let mut record = CallRecord {
            program: callee.flow.name.to_owned(),
            arguments: Map::new(),
            large_arguments: Vec::new(),
            rest: ParamsJson::default(),
            told: self.upstream_failures(instance).told(),
        };
        for ((id, slot), value) in (0..).zip(callee.flow.slots).zip(self.globals(callee)) {
            let json = value.as_deref().map_or(&Value::Null, SharedValue::json);
            match call.filled().find(|&(filled, _)| filled == id) {
                Some((_, argument)) if room_after(json, MAX_RECORDED_BYTES).is_none() => {
                    record.large_arguments.push(argument.label());
                }
                Some((_, argument)) => {
                    record.arguments.insert(argument.label(), self.redactor.strings(json.clone()));
                }
                None => {
                    let rest = record.rest.of_mut(ParamKind::of(slot)?);
                    rest.insert(slot.name.to_owned(), self.redactor.strings(json.clone()));
                }
            }
        }
        Some(record)
    }
}

/// About what is left of `room` bytes after this JSON. It looks no further than the room lasts.
fn room_after(json: &Value, room: usize) -> Option<usize> {
    let room = room.checked_sub(4)?;
    match json {
        Value::String(text) => room.checked_sub(text.len()),
        Value::Array(items) => items.iter().try_fold(room, |room, item| room_after(item, room)),
        Value::Object(fields) => (fields.iter())
            .try_fold(room, |room, (name, value)| room_after(value, room.checked_sub(name.len())?)),
        Value::Null | Value::Bool(_) | Value::Number(_) => Some(room),
    }
}
