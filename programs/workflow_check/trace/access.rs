//! Reading fields and items. Reads of anything that came from the state are logged.

use oxc_span::Span;

use super::evaluate::KnownKey;
use super::heap::Object;
use super::machine::Machine;
use super::{
    Access, Atom, Class, Field, Kind, ObjectId, Origin, Outcome, Outside, RUNTIME_KEYS, Read,
    Source, Value, Write,
};
use crate::workflow_check::js::tree::Name;

/// Paths stop growing at this length, so that a long chain of reads costs no more than a short one.
const MAX_PATH: usize = 200;
/// What objects, lists and promises have without anyone writing it.
pub(super) const INHERITED: [&str; 7] =
    ["length", "constructor", "toString", "hasOwnProperty", "then", "catch", "finally"];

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
            return Atom::Global(self.extend(global, ".", name)).into();
        }
        let is_written = |id| self.field(id, name).is_some_and(|field| field.written.is_some());
        if INHERITED.contains(&&**name) && !receiver.objects().any(is_written) {
            let is_length = &**name == "length";
            self.mark_iterated(receiver, is_length);
            return if is_length { Value::plain() } else { Value::unknown() };
        }
        let Lookup { mut value, written, unknown, lacking } = self.search(receiver, name);
        let is_key = receiver.objects().any(|id| self.heap[id].kind == Kind::State);
        let path = match (&receiver.path, is_key) {
            (_, true) => Some(self.extend("state", ".", name)),
            (path, false) => path.as_ref().map(|path| self.extend(path, ".", name)),
        };
        let read = path.as_ref().map(|_| self.log.reads.len());
        let may_be_other =
            !receiver.atoms.iter().all(|it| it.is_scalar() || matches!(it, Atom::Traced(_)));
        self.note_use(receiver, name, self.site(span), Access::Read { read, may_be_other });
        let (Some(path), Some(read)) = (path, read) else {
            let is_known = written.is_some() || (lacking.is_empty() && unknown.is_some());
            return if is_known { value } else { Value::unknown() };
        };
        let outcome = match (written, unknown, lacking.first()) {
            (Some(write), ..) => self.found(write, &value),
            _ if receiver.is_scalar() => Outcome::NoFields,
            (None, Some(origin), _) => Outcome::Unchecked(origin),
            (None, None, None) => Outcome::Unchecked(Origin::Code),
            (None, None, Some(_)) if !is_key => Outcome::NoField(lacking),
            (None, None, Some(_)) if RUNTIME_KEYS.contains(&&**name) => {
                Outcome::Unchecked(Origin::Runtime)
            }
            (None, None, Some(&state)) => {
                let traced = self.trace(Source::Absent(read));
                value = Outside::whole(traced).into();
                let Object { fields, has_initial_keys, .. } = &self.heap[state];
                Outcome::NoKey { present: fields.clone(), traced, is_rebuilt: !has_initial_keys }
            }
        };
        let is_data = is_key && &**name == "data";
        if is_data && written.map_or(unknown.is_none(), |write| self.is_emptied(&value, write)) {
            value.atoms.push(Outside::whole(self.trace(Source::Dropped(read))));
        }
        if value.atoms.is_empty() && written.is_none() {
            value = Value::unknown();
        }
        value.path = match outcome {
            // Inside `each`, `state.data` is better known as the item that it is.
            Outcome::Found(_) | Outcome::Unchecked(_) if is_key => {
                value.path.or(Some(path.clone()))
            }
            Outcome::Found(_) => Some(path.clone()),
            Outcome::Unchecked(_) if self.heap.records(&value).next().is_some() => {
                Some(path.clone())
            }
            _ => None,
        };
        if is_data {
            self.note_data(read, &value);
        }
        let holder = receiver.read.and_then(|read| match self.log.reads[read].outcome {
            Outcome::Found(write) => Some(write),
            _ => None,
        });
        self.log.reads.push(Read {
            site: self.site(span),
            operation: self.state.map(|_| self.operation),
            name: name.clone(),
            path,
            is_key,
            outcome,
            holder,
            guarded: false,
            in_condition: self.here.testing,
            is_flag: false,
            is_record_as_plain: false,
            has_alternative: false,
            has_fallback: false,
            type_tested: false,
            called: false,
            discarded: false,
            logged: self.here.logging,
        });
        Value { read: Some(read), ..value }
    }

    /// The state passes between jobs as JSON, which drops a function and empties a `Map`.
    fn found(&self, write: Write, value: &Value) -> Outcome {
        match value.atoms[..] {
            [Atom::Function(_, scope)] if !self.scopes.is_live(scope) => {
                Outcome::NotKept(write, None)
            }
            [Atom::Instance(class, made_in)] if class != Class::Date && made_in != self.unit => {
                Outcome::NotKept(write, Some(class))
            }
            _ => Outcome::Found(write),
        }
    }

    fn search(&mut self, receiver: &Value, name: &Name) -> Lookup {
        let mut lookup = Lookup::default();
        for atom in &receiver.atoms {
            let (value, origin) = match atom {
                Atom::Object(id) => match self.field(*id, name) {
                    Some(Field { value, written, .. }) => {
                        lookup.written = lookup.written.or(*written);
                        let origin = written.is_none().then(|| self.origin(value.atoms.first()));
                        let mut value = value.clone();
                        // Code that is not followed may have put a record in its place.
                        if value.is_scalar() && self.heap[*id].has_escaped(self.workflow, self.unit)
                        {
                            value.atoms.push(Atom::Unknown(Origin::Code));
                        }
                        (value, origin)
                    }
                    None if self.is_closed(*id) => {
                        lookup.lacking.extend((!self.is_placeholder(*id)).then_some(*id));
                        continue;
                    }
                    None => {
                        let others = self.heap[*id].others.clone();
                        let origin = self.origin(others.atoms.first());
                        let mut value = self.any_of([others, Atom::Unknown(origin).into()]);
                        for record in self.heap[*id].copy_of.clone() {
                            let part = self.part(record, name);
                            self.heap.join(&mut value, part.into());
                        }
                        (value, Some(origin))
                    }
                },
                // `[...(state.rows ?? []), row]` starts a list. It does not make its items unknown.
                Atom::Traced(it) if it.is_item && self.is_guarded_absence(it.id) => continue,
                Atom::Traced(it) => (self.part(*it, name).into(), Some(self.origin(Some(atom)))),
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
    pub(super) fn is_placeholder(&self, id: ObjectId) -> bool {
        let object = &self.heap[id];
        object.kind != Kind::State && object.fields.is_empty() && object.others.atoms.is_empty()
    }

    /// Any item of a list.
    pub(super) fn items(&mut self, list: &Value) -> Value {
        self.mark_iterated(list, true);
        self.members(list)
    }

    /// Whatever `value[x]` may be.
    pub(super) fn members(&mut self, value: &Value) -> Value {
        let mut member = Value::default();
        for atom in &value.atoms {
            let next = match *atom {
                Atom::Object(id) => {
                    for field in self.heap[id].fields.clone().values() {
                        self.heap.join(&mut member, field.value.clone());
                    }
                    if self.heap[id].has_escaped(self.workflow, self.unit) {
                        self.heap.join(&mut member, Value::unknown());
                    }
                    self.heap[id].others.clone()
                }
                Atom::Traced(Outside { id, is_item: false }) => {
                    Atom::Traced(Outside { id, is_item: true }).into()
                }
                _ => Atom::Unknown(self.origin(Some(atom))).into(),
            };
            self.heap.join(&mut member, next);
        }
        let path = value.path.as_ref().map(|path| self.extend(path, "[*]", ""));
        Value { path: path.or(member.path), read: None, atoms: member.atoms }
    }

    fn extend(&mut self, path: &str, sign: &str, name: &str) -> Name {
        self.path.clear();
        self.path.push_str(path);
        if path.len() < MAX_PATH {
            self.path.extend([sign, name]);
        }
        self.parser.name(&self.path)
    }
}
