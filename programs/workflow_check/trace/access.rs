//! Reading and writing fields and items. Reads of anything that came from the state are logged.

use oxc_span::Span;

use super::evaluate::KnownKey;
use super::log::{ReadId, Use};
use super::machine::Machine;
use super::{
    Atom, Field, Kind, ObjectId, Origin, Outcome, RUNTIME_KEYS, Read, Source, Value, Write,
};
use crate::workflow_check::js::tree::Name;
use crate::workflow_check::project::Unit;

/// Paths stop growing at this length, so that a long chain of reads costs no more than a short one.
const MAX_PATH: usize = 200;
/// What objects and lists have without anyone writing it.
const INHERITED: [&str; 5] = ["length", "constructor", "toString", "hasOwnProperty", "then"];

/// What looking for a name in a value turned up.
#[derive(Default)]
struct Lookup {
    value: Value,
    written: Option<Write>,
    unknown: Option<Origin>,
    /// The objects that surely lack it.
    lacking: Vec<ObjectId>,
}

impl Machine<'_> {
    pub(super) fn get(&mut self, receiver: &Value, key: &KnownKey) -> Value {
        match key {
            Some((name, span)) if !name.bytes().all(|byte| byte.is_ascii_digit()) => {
                self.get_named(receiver, name, *span)
            }
            _ => self.members(receiver),
        }
    }

    fn get_named(&mut self, receiver: &Value, name: &Name, span: Span) -> Value {
        if let [Atom::Global(global)] = &receiver.atoms[..] {
            return Atom::Global(extend(global, &format!(".{name}"))).into();
        }
        let Lookup { mut value, written, unknown, lacking } = self.search(receiver, name);
        if written.is_none() && INHERITED.contains(&&**name) {
            self.mark_iterated(receiver, &**name == "length");
            return Value::unknown();
        }
        let is_key = receiver.objects().any(|id| self.heap[id].kind == Kind::State);
        let path = match (&receiver.path, is_key) {
            (_, true) => Some(Name::from(format!("state.{name}"))),
            (path, false) => path.as_ref().map(|path| extend(path, &format!(".{name}"))),
        };
        let read = path.as_ref().map(|_| self.log.reads.len());
        self.note_use(receiver, name, read);
        let (Some(path), Some(read)) = (path, read) else {
            let is_known = written.is_some() || (lacking.is_empty() && unknown.is_some());
            return if is_known { value } else { Value::unknown() };
        };
        let outcome = match (written, unknown, lacking.first()) {
            (Some(write), ..) => Outcome::Found(write),
            (None, Some(origin), _) => Outcome::Unchecked(origin),
            (None, None, None) => Outcome::Unchecked(Origin::Code),
            (None, None, Some(_)) if !is_key => Outcome::NoField(lacking),
            (None, None, Some(_)) if RUNTIME_KEYS.contains(&&**name) => {
                Outcome::Unchecked(Origin::Runtime)
            }
            (None, None, Some(&state)) => {
                let traced = self.trace(Source::Absent(read));
                value = Atom::Traced { id: traced, is_item: false }.into();
                Outcome::NoKey { present: self.heap[state].fields.clone(), traced }
            }
        };
        if value.atoms.is_empty() && written.is_none() {
            value = Value::unknown();
        }
        value.path = match outcome {
            // Inside `each`, `state.data` is better known as the item that it is.
            Outcome::Found(_) | Outcome::Unchecked(_) if is_key => {
                value.path.or(Some(path.clone()))
            }
            Outcome::Found(_) => Some(path.clone()),
            _ => None,
        };
        self.log_read(name, span, path, is_key, outcome);
        Value { read: Some(read), ..value }
    }

    fn log_read(&mut self, name: &Name, span: Span, path: Name, is_key: bool, outcome: Outcome) {
        self.log.reads.push(Read {
            site: self.site(span),
            operation: self.state.map(|_| self.operation),
            name: name.clone(),
            path,
            is_key,
            outcome,
            guarded: false,
            has_alternative: false,
            discarded: false,
            logged: self.here.logging,
        });
    }

    fn search(&mut self, receiver: &Value, name: &Name) -> Lookup {
        let mut lookup = Lookup::default();
        for atom in &receiver.atoms {
            let (value, origin) = match atom {
                Atom::Object(id) => match self.field(*id, name) {
                    Some(Field { value, written, .. }) => {
                        lookup.written = lookup.written.or(*written);
                        (value.clone(), written.is_none().then(|| self.origin(value.atoms.first())))
                    }
                    None if self.is_closed(*id) => {
                        lookup.lacking.extend((!self.is_placeholder(*id)).then_some(*id));
                        continue;
                    }
                    None => {
                        let others = self.heap[*id].others.clone();
                        let origin = self.origin(others.atoms.first());
                        (self.any_of([others, Atom::Unknown(origin).into()]), Some(origin))
                    }
                },
                // `[...(state.rows ?? []), row]` starts a list. It does not make its items unknown.
                Atom::Traced { id, is_item: true } if self.is_guarded_absence(*id) => continue,
                _ => (Atom::Unknown(self.origin(Some(atom))).into(), Some(self.origin(Some(atom)))),
            };
            lookup.unknown = lookup.unknown.or(origin);
            self.heap.join(&mut lookup.value, value);
        }
        lookup
    }

    pub(super) fn field(&self, id: ObjectId, name: &str) -> Option<&Field> {
        self.heap[id].fields.get(name).filter(|field| field.is_seen_by(self.workflow, self.unit))
    }

    /// An empty `{}` or `[]` is a placeholder, and says nothing of what belongs there.
    fn is_placeholder(&self, id: ObjectId) -> bool {
        let object = &self.heap[id];
        object.kind != Kind::State && object.fields.is_empty() && object.others.atoms.is_empty()
    }

    pub(super) fn is_guarded_absence(&self, traced: usize) -> bool {
        matches!(self.log.traced[traced].source, Source::Absent(read) if self.log.reads[read].guarded)
    }

    fn origin(&self, atom: Option<&Atom>) -> Origin {
        match atom {
            Some(Atom::Unknown(origin)) => *origin,
            Some(Atom::Traced { id, .. }) => self.log.traced[*id].source.origin(),
            _ => Origin::Code,
        }
    }

    fn note_use(&mut self, receiver: &Value, name: &Name, read: Option<ReadId>) {
        for atom in &receiver.atoms {
            if let Atom::Traced { id, is_item } = *atom {
                self.log.traced[id].uses.push(Use {
                    name: name.clone(),
                    of_item: is_item,
                    read,
                    input: self.input,
                });
            }
        }
    }

    fn mark_iterated(&mut self, list: &Value, iterated: bool) {
        for atom in &list.atoms {
            if let Atom::Traced { id, is_item: false } = *atom {
                self.log.traced[id].iterated |= iterated;
            }
        }
    }

    /// Any item of a list.
    pub(super) fn items(&mut self, list: &Value) -> Value {
        self.mark_iterated(list, true);
        self.members(list)
    }

    /// Whatever `value[x]` may be.
    pub(super) fn members(&mut self, value: &Value) -> Value {
        let mut members = Vec::new();
        for atom in &value.atoms {
            match *atom {
                Atom::Object(id) => {
                    let object = &self.heap[id];
                    members.extend(object.fields.values().map(|field| field.value.clone()));
                    members.push(object.others.clone());
                    members
                        .extend(object.has_escaped(self.workflow, self.unit).then(Value::unknown));
                }
                Atom::Traced { id, is_item: false } => {
                    members.push(Atom::Traced { id, is_item: true }.into())
                }
                _ => members.push(Atom::Unknown(self.origin(Some(atom))).into()),
            }
        }
        let member = self.any_of(members);
        let path = value.path.as_ref().map(|path| extend(path, "[*]"));
        Value { path: path.or(member.path), read: None, atoms: member.atoms }
    }

    pub(super) fn set(&mut self, receiver: &Value, key: &KnownKey, value: Value) {
        if receiver.objects().count() < receiver.atoms.len() {
            // It can now be reached, and changed, through something unknown.
            self.heap.open(&value);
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
                Atom::Plain | Atom::Text(..) => {}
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

fn extend(path: &Name, step: &str) -> Name {
    if path.len() < MAX_PATH { format!("{path}{step}").into() } else { path.clone() }
}
