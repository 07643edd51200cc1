//! A run's parameters: its inputs, traits and flags, checked against the flow.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::flow::Known;
use crate::flow::contract::{REPORT_FIELDS, REPORT_STATUSES};
use crate::flow::table::{Bound, Flow, Origin, Slot, SlotId};
use crate::types::{Error, REDACTED, Redactor, Secret, SharedValue, secret_parts, wording};

/// One of the three kinds of parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamKind {
    /// The `inputs` block.
    Inputs,
    /// The `traits` block.
    Traits,
    /// The `flags` block.
    Flags,
}

impl ParamKind {
    /// The kind of a slot, if it is a parameter.
    pub fn of(slot: &Slot) -> Option<Self> {
        match slot.origin {
            Origin::Input { .. } => Some(Self::Inputs),
            Origin::Trait { .. } => Some(Self::Traits),
            Origin::Flag => Some(Self::Flags),
            Origin::Key | Origin::Item | Origin::Rounds => None,
        }
    }

    /// What one of its members is called.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Inputs => "input",
            Self::Traits => "trait",
            Self::Flags => "flag",
        }
    }

    /// A flow's parameters of this kind.
    pub fn slots(self, flow: &Flow) -> impl Iterator<Item = (SlotId, &'static Slot)> + use<> {
        (0..).zip(flow.globals()).filter(move |(_, slot)| Self::of(slot) == Some(self))
    }

    /// The member of a name, in either spelling.
    pub fn find(self, flow: &Flow, name: &str) -> Result<SlotId, Error> {
        let spelled = name.strip_prefix("r#").unwrap_or(name).replace('-', "_");
        if let Some((id, _)) = self.slots(flow).find(|(_, slot)| slot.name == spelled) {
            return Ok(id);
        }
        let elsewhere = flow.globals().iter().find(|slot| slot.name == spelled).and_then(Self::of);
        Err(Error::Invalid(match elsewhere {
            Some(other) => {
                format!("unknown {} `{name}`; it is one of the {}s", self.noun(), other.noun())
            }
            None => wording::unknown(self.noun(), name, self.slots(flow).map(|(_, s)| s.name)),
        }))
    }
}

/// The values given so far, by slot. Each has passed its contract.
#[derive(Clone, Debug)]
pub struct Params {
    flow: &'static Flow,
    values: Vec<Option<Arc<SharedValue>>>,
    secrets: Vec<(SlotId, Secret)>,
}

/// The parameters as JSON objects, with a placeholder for each secret.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ParamsJson {
    /// The `inputs` block.
    pub inputs: Map<String, Value>,
    /// The `traits` block.
    pub traits: Map<String, Value>,
    /// The `flags` block.
    pub flags: Map<String, Value>,
}

impl ParamsJson {
    /// Removes secrets from the inputs, since a person may paste one into another input.
    #[must_use]
    pub fn redacted(self, redactor: &Redactor) -> Self {
        let inputs = self.inputs.into_iter().map(|(name, value)| (name, redactor.strings(value)));
        Self { inputs: inputs.collect(), ..self }
    }

    fn of(&self, kind: ParamKind) -> &Map<String, Value> {
        match kind {
            ParamKind::Inputs => &self.inputs,
            ParamKind::Traits => &self.traits,
            ParamKind::Flags => &self.flags,
        }
    }

    /// Refuses to drop a value whose parameter may only have been renamed, since the run would go on with
    /// the new one's default in its place.
    fn require_no_heir(
        &self,
        flow: &Flow,
        kind: ParamKind,
        name: &str,
        value: &Value,
    ) -> Result<(), Error> {
        let heir = (0..).zip(flow.globals()).find(|&(id, slot)| {
            ParamKind::of(slot).is_some_and(|kind| !self.of(kind).contains_key(slot.name))
                && !slot.is_secret()
                && !value.is_null()
                && slot.default.is_none_or(|default| default() != *value)
                && flow.contract(id).accept(slot.name, value).is_ok()
        });
        heir.map_or(Ok(()), |(_, heir)| {
            let (noun, heir) = (kind.noun(), heir.name);
            Err(Error::Invalid(format!(
                "the {noun} `{name}` is gone, and its value may be meant for the new `{heir}`"
            )))
        })
    }

    /// Whether this is a secret input that was given. A resume needs just those again.
    pub fn had_secret(&self, slot: &Slot) -> bool {
        slot.is_secret() && self.inputs.get(slot.name).is_some_and(|value| !value.is_null())
    }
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
            let noun = ParamKind::of(slot).map_or("key", ParamKind::noun);
            let accepted = self.flow.contract(id).accept(slot.name, value);
            let refuse =
                |faults: Vec<String>| Error::Invalid(format!("{noun} {}", faults.join("\n")));
            Some(Arc::new(accepted.map_err(refuse)?))
        };
        Ok(())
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

    /// Fills in the defaults, and refuses if anything required is missing.
    pub fn complete(&mut self) -> Result<(), Error> {
        self.fill_defaults();
        self.secrets().try_for_each(|(name, secret)| self.require_distinct(name, secret))?;
        let describe = |(_, slot): (_, &Slot)| {
            let noun = if slot.is_secret() { "secret input" } else { ParamKind::of(slot)?.noun() };
            Some(format!("`{}` needs the {noun} `{}`", self.flow.name, slot.name))
        };
        let missing: Vec<_> = self
            .missing()
            .filter_map(describe)
            .chain(self.unusable_defaults())
            .chain(self.out_of_bounds())
            .collect();
        if missing.is_empty() { Ok(()) } else { Err(Error::Invalid(missing.join("\n"))) }
    }

    /// Names each member that is left to a default which JSON cannot hold, and which is therefore null.
    fn unusable_defaults(&self) -> impl Iterator<Item = String> {
        let left = self.flow.globals().iter().zip(&self.values).filter(|(slot, value)| {
            value.is_none() && slot.default.is_some() && !slot.is_optional()
        });
        left.filter(|(slot, _)| (slot.codec.decode)(&Value::Null).is_err()).filter_map(|(slot, _)| {
            let (noun, name) = (ParamKind::of(slot)?.noun(), slot.name);
            Some(format!(
                "the default of the {noun} `{name}` does not survive JSON, which has no infinity or NaN; \
                 give it a value, or make it an `Option`"
            ))
        })
    }

    /// Names each default that is outside its own bounds, and each 0 that a block takes its bound from.
    fn out_of_bounds(&self) -> impl Iterator<Item = String> {
        let flow = self.flow;
        let noun = |slot| ParamKind::of(slot).map_or("key", ParamKind::noun);
        let bounded = (0..).zip(flow.globals()).filter(|(_, slot)| slot.codec.is_bounded);
        let defaults = bounded.filter_map(move |(id, slot)| {
            let faults = flow
                .contract(id)
                .accept(slot.name, self.values[id as usize].as_ref()?.json())
                .err()?;
            Some(format!("the default of the {} {}", noun(slot), faults.join("\n")))
        });
        let zeros = flow.nodes.iter().filter_map(move |node| {
            let Bound::Given(id) = node.bound()? else { return None };
            let slot = flow.slot(id);
            (*self.values[id as usize].as_ref()?.json() == 0).then(|| {
                format!(
                    "{} {}: expected at least 1, found 0; it is the bound of `{}`",
                    noun(slot),
                    slot.name,
                    node.name
                )
            })
        });
        defaults.chain(zeros)
    }

    /// A secret is taken out of every value and report, which must leave their names whole.
    fn require_distinct(&self, input: &str, secret: &Secret) -> Result<(), Error> {
        let slots =
            (0..self.flow.slots.len() as SlotId).filter(|&id| !self.flow.slot(id).is_secret());
        let shapes = Vec::from_iter(slots.map(|id| self.flow.contract(id).shape.format1_text()));
        let mut names =
            shapes.iter().map(String::as_str).chain(REPORT_STATUSES).chain(REPORT_FIELDS);
        let whole = secret.expose().trim();
        // A line such as `title:` in a secret that is YAML is no name.
        let parts = secret_parts(whole).filter(|part| !part.contains(':'));
        let patterns = Vec::from_iter(parts.chain([whole]));
        if names.any(|name| patterns.iter().any(|pattern| name.contains(pattern))) {
            return Err(Error::Invalid(format!(
                "the secret input `{input}` is too common a text to be kept out of the run's data; \
                 give a longer one"
            )));
        }
        Ok(())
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
        ParamsJson { inputs, traits, flags }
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
