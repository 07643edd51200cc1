//! Writing, deleting and spreading fields. Writes to the keys of the state are logged.

use super::evaluate::KnownKey;
use super::machine::Machine;
use super::{Atom, Field, Kind, ObjectId, Origin, Value, Write};
use crate::workflow_check::js::tree::Name;
use crate::workflow_check::project::Unit;

impl Machine<'_> {
    pub(super) fn set(&mut self, receiver: &Value, key: &KnownKey, value: Value) {
        if receiver.objects().count() < receiver.atoms.len() {
            // It can now be reached, and changed, through something unknown.
            self.heap.open(&value);
        }
        if let Some((name, span)) = key {
            self.note_write(receiver, name, *span);
            self.log.field_names.insert(name.clone());
        }
        for id in receiver.objects() {
            match key {
                Some((name, span)) => {
                    let field = Field {
                        value: value.clone(),
                        written: Some(self.write_at(*span)),
                        only_after: None,
                    };
                    self.set_field(id, name, field, receiver.atoms.len() == 1);
                }
                None if value.atoms.is_empty() => self.heap.join_others(id, Value::plain()),
                None => self.heap.join_others(id, value.clone()),
            }
        }
    }

    /// Writes a field. `surely` is whether the write can be to no other object.
    pub(super) fn set_field(&mut self, id: ObjectId, name: &Name, mut field: Field, surely: bool) {
        if self.heap[id].kind == Kind::State {
            field.value.path = None;
            self.log_key(name, field.written);
        }
        field.value.read = None;
        if surely && self.heap[id].region == self.here.region {
            self.heap[id].fields.set(name.clone(), field);
        } else {
            field.only_after = (self.heap[id].job != self.heap.job).then_some(self.heap.job);
            self.heap.join_field(id, name, field);
        }
    }

    pub(super) fn log_key(&mut self, name: &Name, written: Option<Write>) {
        if let (Some(write), Unit::Job(_)) = (written, self.unit) {
            self.log.writes.entry(name.clone()).or_default().push(write);
            self.keys_written.0.push(name.clone());
        }
    }

    pub(super) fn delete(&mut self, receiver: &Value, key: &KnownKey) {
        if let (&[Atom::Object(id)], Some((name, _))) = (&receiver.atoms[..], key)
            && self.heap[id].region == self.here.region
        {
            self.heap[id].fields.unset(name);
        }
    }

    /// `{ ...source }` and `Object.assign`: lays the fields of `source` over those of `id`.
    pub(super) fn spread(&mut self, id: ObjectId, source: &Value) {
        for atom in &source.atoms {
            match *atom {
                Atom::Object(from) => self.spread_object(id, from),
                Atom::Traced(record) => {
                    self.heap[id].copies(record);
                    self.spread_unknown(id, self.origin(Some(atom)));
                }
                _ if atom.is_scalar() => {}
                _ => self.spread_unknown(id, self.origin(Some(atom))),
            }
        }
    }

    fn spread_object(&mut self, id: ObjectId, from: ObjectId) {
        let source = self.heap[from].clone();
        if source.kind == Kind::State {
            self.make_state(id);
        }
        let is_state = self.heap[id].kind == Kind::State;
        if self.heap[id].fields.is_empty() && (source.kind == Kind::State || !is_state) {
            self.heap[id].fields = source.fields.clone();
        } else if source.kind == Kind::State {
            self.heap.merge(id, from);
        } else {
            for (name, field) in source.fields.iter() {
                self.step(|this| this.set_field(id, name, field.clone(), false));
            }
        }
        self.heap.share_unknowns(id, from);
    }

    fn spread_unknown(&mut self, id: ObjectId, origin: Origin) {
        self.heap.join_others(id, Atom::Unknown(origin).into());
        // The keys of the state are spared: a payload that is spread over them rarely has the same.
        if self.heap[id].kind != Kind::State {
            for name in self.heap[id].fields.clone().keys() {
                self.step(|this| {
                    this.heap.join_field(id, name, Field::supplied(Atom::Unknown(origin)))
                });
            }
        }
    }
}
