//! Values from outside: the trigger's payload, replies, and keys that no job wrote. Their fields
//! are not known, so what each job takes them for is recorded, to be compared afterwards.

use std::rc::Rc;

use oxc_span::Span;
use smallvec::SmallVec;

use super::log::{InheritedData, ReadId, TracedId};
use super::machine::Machine;
use super::value::Shared;
use super::{Access, Alias, Atom, Kind, Origin, Outside, Site, Source, Traced, Use, Value, Write};
use crate::workflow_check::js::tree::Name;

/// A longer list of names is a table of data, and no list of fields.
const MAX_NAMES: usize = 200;

impl Machine<'_> {
    pub(super) fn trace(&mut self, source: Source) -> TracedId {
        let id = self.log.traced.len();
        let root =
            if let Source::Part { of, .. } = source { self.log.traced[of.id].root } else { id };
        let (uses, plain_reads) = Default::default();
        self.log.traced.push(Traced { source, root, uses, iterated: false, plain_reads });
        id
    }

    /// What the field `name` of `record` holds, which is the same whichever job reads it.
    pub(super) fn part(&mut self, record: Outside, name: &Name) -> Atom {
        let source = &self.log.traced[record.id].source;
        let origin = source.origin();
        if matches!(source, Source::Absent(_)) {
            return Atom::Unknown(origin);
        }
        let next = self.log.traced.len();
        let id = *self.log.parts.entry((record, name.clone())).or_insert(next);
        if id == next {
            self.trace(Source::Part { name: name.clone(), of: record, origin });
        }
        self.last_part = Some(id);
        Outside::whole(id)
    }

    pub(super) fn note_use(&mut self, receiver: &Value, name: &Name, site: Site, access: Access) {
        let records: SmallVec<[Outside; 2]> = self.heap.records(receiver).collect();
        for Outside { id, is_item: of_item } in records {
            let used = Use { name: name.clone(), of_item, site, access, input: self.input };
            self.log.traced[id].uses.push(used);
        }
    }

    pub(super) fn note_write(&mut self, receiver: &Value, name: &Name, span: Span) {
        let is_absent = |it: Outside| matches!(self.log.traced[it.id].source, Source::Absent(_));
        if !self.heap.records(receiver).any(is_absent) {
            self.note_use(receiver, name, self.site(span), Access::Write);
        }
    }

    /// Notes that the field which was read last has become the field `name` of an object, as `value`.
    pub(super) fn note_alias(&mut self, name: &Name, span: Span, value: &Value) {
        if let Some(part) = self.last_part.take()
            && value.objects().next().is_none()
            && !matches!(&self.log.traced[part].source, Source::Part { name: own, .. } if own == name)
        {
            self.log.aliases.push(Alias { part, name: name.clone(), site: self.site(span) });
        }
    }

    /// Whether an earlier job has left `state.data` as this, which is `{}` or nothing.
    pub(super) fn is_emptied(&self, data: &Value, write: Write) -> bool {
        let is_empty = |id| {
            self.heap[id].kind == Kind::Record && self.is_placeholder(id) && self.is_closed(id)
        };
        write.site.unit != self.unit
            && data.atoms.iter().all(|atom| matches!(atom, Atom::Object(id) if is_empty(*id)))
    }

    /// Notes a read of `state.data` that gave `value`, if that is what the job was given there.
    pub(super) fn note_data(&mut self, read: ReadId, value: &Value) {
        if let ([Atom::Traced(data)], Some(input)) = (&value.atoms[..], self.input)
            && self.field(input, "data").is_some_and(|given| given.value.atoms == value.atoms)
        {
            self.log.inherited_data.push(InheritedData { read, data: data.id, input });
        }
    }

    /// Notes that the code looks in `record` for each name that `key` may be.
    pub(super) fn note_checks(&mut self, record: &Value, key: &Value) {
        for atom in &key.atoms {
            let names = match atom {
                Atom::Names(names) => names.0.to_vec(),
                Atom::Text(name, site) if key.atoms.len() == 1 => vec![(name.clone(), *site)],
                _ => continue,
            };
            for (name, site) in names {
                self.step(|this| this.note_use(record, &name, site, Access::Check));
            }
        }
    }

    /// Any one of `items`, if all of them are texts.
    pub(super) fn one_name_of(items: &[Value]) -> Option<Value> {
        let names = items.iter().map(|item| item.text().map(|(name, site)| (name.clone(), site)));
        let names = names.collect::<Option<Vec<_>>>()?;
        (2..=MAX_NAMES).contains(&names.len()).then(|| Atom::Names(Shared(Rc::new(names))).into())
    }

    /// Any one key of `object`.
    pub(super) fn key_of(&self, object: &Value) -> Value {
        let [Atom::Object(id)] = object.atoms[..] else { return Value::plain() };
        if self.heap[id].kind != Kind::Record {
            return Value::plain();
        }
        let fields = self.heap[id].fields.iter().take(MAX_NAMES);
        let names = fields.filter_map(|(name, field)| Some((name.clone(), field.written?.site)));
        Atom::Names(Shared(Rc::new(names.collect()))).into()
    }

    pub(super) fn mark_iterated(&mut self, list: &Value, iterated: bool) {
        for atom in &list.atoms {
            if let Atom::Traced(Outside { id, is_item: false }) = *atom {
                self.log.traced[id].iterated |= iterated;
            }
        }
    }

    pub(super) fn is_guarded_absence(&self, traced: TracedId) -> bool {
        matches!(self.log.traced[traced].source, Source::Absent(read) if self.log.reads[read].guarded)
    }

    pub(super) fn origin(&self, atom: Option<&Atom>) -> Origin {
        match atom {
            Some(Atom::Unknown(origin)) => *origin,
            Some(Atom::Traced(it)) => self.log.traced[it.id].source.origin(),
            _ => Origin::Code,
        }
    }
}
