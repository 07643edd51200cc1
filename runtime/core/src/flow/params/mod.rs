//! A run's parameters: its inputs, traits and flags, checked against the flow.

mod complete;
mod json;
mod kind;

use std::sync::Arc;

use serde_json::{Map, Value};

pub use self::json::ParamsJson;
pub use self::kind::ParamKind;
use crate::flow::Known;
use crate::flow::table::{Argument, Call, Flow, Origin, Slot, SlotId, Source};
use crate::types::{Attachments, Error, REDACTED, Redactor, Secret, SharedValue};

/// The values given so far, by slot. Each has passed its contract.
#[derive(Clone, Debug)]
pub struct Params {
    flow: &'static Flow,
    values: Vec<Option<Arc<SharedValue>>>,
    secrets: Vec<(SlotId, Secret)>,
}

impl Params {
    /// Nothing given yet.
    pub fn new(flow: &'static Flow) -> Self {
        Self { flow, values: vec![None; flow.globals().len()], secrets: Vec::new() }
    }

    /// What a stored run was given, without its secrets, and without what the flow has ceased to take.
    pub fn restore(flow: &'static Flow, json: &ParamsJson) -> Result<Self, Error> {
        let mut params = Self::new(flow);
        for kind in [ParamKind::Inputs, ParamKind::Traits, ParamKind::Flags] {
            for (name, value) in json.of(kind) {
                match kind.find(flow, name) {
                    Ok(slot) if flow.slot(slot).is_secret() => {}
                    Ok(slot) => params.set(slot, value)?,
                    Err(_) => json.require_no_heir(flow, kind, name, value)?,
                }
            }
        }
        Ok(params)
    }

    /// What a run was given, with a placeholder for each secret that it has. That is enough to schedule by.
    pub fn with_placeholders(flow: &'static Flow, json: &ParamsJson) -> Result<Self, Error> {
        let mut params = Self::restore(flow, json)?;
        for (id, _) in ParamKind::Inputs.slots(flow).filter(|(_, slot)| json.had_secret(slot)) {
            params.set_secret(id, REDACTED.into());
        }
        params.complete()?;
        Ok(params)
    }

    /// The flow that they are for.
    pub fn flow(&self) -> &'static Flow {
        self.flow
    }

    /// Sets each member of an object. Secrets are passed over: JSON only ever holds their placeholders.
    pub fn extend(&mut self, kind: ParamKind, members: &Map<String, Value>) -> Result<(), Error> {
        members.iter().try_for_each(|(name, value)| {
            let slot = kind.find(self.flow, name)?;
            if self.flow.slot(slot).is_secret() { Ok(()) } else { self.set(slot, value) }
        })
    }

    /// Sets one value. Null unsets it, and so does blank text where there is a default.
    pub fn set(&mut self, id: SlotId, value: &Value) -> Result<(), Error> {
        let slot = self.flow.slot(id);
        let blank = value.as_str().is_some_and(|text| text.trim().is_empty());
        self.values[id as usize] = if value.is_null() || blank && slot.default.is_some() {
            None
        } else {
            Some(Arc::new(self.accept(id, value)?))
        };
        Ok(())
    }

    /// Sets an argument of a call. rustc has checked its type, which leaves the parameter's own bounds.
    /// An item that is `None` is as absent as a key that was not made.
    pub(crate) fn pass(
        &mut self,
        id: SlotId,
        value: Option<Arc<SharedValue>>,
    ) -> Result<(), Error> {
        let slot = self.flow.slot(id);
        let value = value.filter(|value| !(slot.is_optional() && value.json().is_null()));
        if let Some(value) = value.as_ref().filter(|_| slot.codec.is_bounded) {
            self.accept(id, value.json())?;
        }
        self.values[id as usize] = value;
        Ok(())
    }

    /// Gives a member any value that it takes.
    pub(crate) fn make_up(&mut self, id: SlotId) -> Result<(), Error> {
        let one = || Arc::new(SharedValue::new(1.into()));
        self.pass(id, self.flow.is_bound(id).then(one).or_else(|| self.flow.sample(id)))
    }

    /// Makes up each required member but the secrets, and completes the rest.
    pub(crate) fn make_up_missing(&mut self) -> Result<(), Error> {
        let missing = Vec::from_iter(self.missing().filter(|(_, slot)| !slot.is_secret()));
        missing.into_iter().try_for_each(|(id, _)| self.make_up(id))?;
        self.complete()
    }

    fn accept(&self, id: SlotId, value: &Value) -> Result<SharedValue, Error> {
        let slot = self.flow.slot(id);
        let noun = ParamKind::of(slot).map_or("key", ParamKind::noun);
        let accepted = self.flow.contract(id).accept(slot.name, value);
        accepted.map_err(|faults| Error::Invalid(format!("{noun} {}", faults.join("\n"))))
    }

    /// The parameters of a callee, from its `values` by slot, and with the secrets that `call` passes on.
    pub fn of_callee(&self, call: &Call, values: Vec<Option<Arc<SharedValue>>>) -> Self {
        let secret = |(slot, argument): (SlotId, &Argument)| {
            let Source::Path(path) = &argument.source else { return None };
            let (_, secret) = self.secrets.iter().find(|(own, _)| *own == path.read.slot())?;
            Some((slot, secret.clone()))
        };
        Self { flow: call.flow(), values, secrets: call.filled().filter_map(secret).collect() }
    }

    /// Sets a secret input, unless it is blank.
    pub fn set_secret(&mut self, slot: SlotId, secret: Secret) {
        if !secret.expose().trim().is_empty() {
            self.values[slot as usize] = Some(Arc::new(SharedValue::new(REDACTED.into())));
            self.secrets.retain(|(other, _)| *other != slot);
            self.secrets.push((slot, secret));
        }
    }

    /// Gives each member that has no value its default.
    pub fn fill_defaults(&mut self) {
        for (value, slot) in self.values.iter_mut().zip(self.flow.slots) {
            if value.is_none() {
                let default = slot.default.map(|default| default()).filter(|json| !json.is_null());
                *value = default.map(|json| Arc::new(SharedValue::new(json)));
            }
        }
    }

    /// The required members that have neither a value nor a default.
    pub fn missing(&self) -> impl Iterator<Item = (SlotId, &'static Slot)> {
        (0..).zip(self.flow.globals()).filter(|&(id, slot)| {
            self.values[id as usize].is_none() && slot.default.is_none() && !slot.is_optional()
        })
    }

    /// Refuses if a secret that a stored run had has not been given again.
    pub fn require_secrets_of(&self, stored: &ParamsJson) -> Result<(), Error> {
        let mut slots = self.flow.globals().iter().zip(&self.values);
        match slots.find(|(slot, value)| stored.had_secret(slot) && value.is_none()) {
            Some((Slot { name, .. }, _)) => Err(Error::Invalid(format!(
                "the run was started with the secret input `{name}`, and needs it again"
            ))),
            None => Ok(()),
        }
    }

    /// Each slot's value. A secret's is the placeholder.
    pub fn values(&self) -> &[Option<Arc<SharedValue>>] {
        &self.values
    }

    /// What resolving may rely on. A required member that was not given could be anything.
    pub fn known(&self) -> Vec<Known<'_>> {
        let slots = self.values.iter().zip(self.flow.slots);
        let known = slots.map(|(value, slot)| match value {
            Some(value) => Known::Value(value.json()),
            None if slot.is_optional() => Known::Absent,
            None => Known::Present,
        });
        known.collect()
    }

    /// The secrets, by the names of their inputs.
    pub fn secrets(&self) -> impl Iterator<Item = (&'static str, &Secret)> {
        self.secrets.iter().map(|(slot, secret)| (self.flow.slot(*slot).name, secret))
    }

    /// Removes these secrets from texts.
    pub fn redactor(&self) -> Redactor {
        Redactor::new(self.secrets.iter().map(|(_, secret)| secret))
    }

    /// The parameters of one kind as an object. What is absent is null.
    pub fn object(&self, kind: ParamKind) -> Map<String, Value> {
        let member = |(id, slot): (SlotId, &Slot)| {
            let value = self.values[id as usize].as_ref().map(|value| value.json().clone());
            (slot.name.to_owned(), value.unwrap_or_default())
        };
        kind.slots(self.flow).map(member).collect()
    }

    /// All the parameters as JSON.
    pub fn to_json(&self) -> ParamsJson {
        let [inputs, traits, flags] =
            [ParamKind::Inputs, ParamKind::Traits, ParamKind::Flags].map(|kind| self.object(kind));
        ParamsJson { inputs, traits, flags, attachments: self.attachments() }
    }

    /// The attachments among them.
    pub fn attachments(&self) -> Attachments {
        let values = self.values.iter().flatten().filter(|_| self.flow.has_attachments());
        Attachments::of(values.map(|value| value.json()))
    }
}

impl Slot {
    /// Whether it is a secret input.
    pub fn is_secret(&self) -> bool {
        matches!(self.origin, Origin::Input { secret: true, .. })
    }

    /// Whether an input or trait is an `Option`.
    pub fn is_optional(&self) -> bool {
        matches!(
            self.origin,
            Origin::Input { optional: true, .. } | Origin::Trait { optional: true }
        )
    }
}
