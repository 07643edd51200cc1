//! Stale `state.data`: code that reads an upstream key's data from there, where an adaptor has put
//! its reply or the trigger's payload still is.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{DriftFinder, Explanation, Verdict, names};
use crate::workflow_check::analysis::{DriftKind, Level};
use crate::workflow_check::js::tree::Name;
use crate::workflow_check::project::Unit;
use crate::workflow_check::trace::{
    Access, Atom, Effect, Field, Fields, Origin, Outcome, Read, Site, Source, TracedId, Use, Value,
    Write,
};

/// No more of one job's reads than this are searched for a key.
const MAX_READS_SEARCHED: usize = 200;

/// A read of a field of `state.data`, or of its items.
type DataRead<'a> = (&'a Read, &'a Use);

/// The key that some reads were meant for.
struct Meant<'a> {
    key: &'a Name,
    field: &'a Field,
    reads: Vec<DataRead<'a>>,
    level: Level,
}

/// An operation that has replaced `state.data`.
#[derive(Clone, Copy)]
struct Reply<'a> {
    id: TracedId,
    operation: &'a str,
    site: Site,
    effect: Effect,
    /// The first code to look into it.
    first_user: Option<Unit>,
    /// The state's keys before it did.
    before: &'a Fields,
}

impl<'a> Reply<'a> {
    fn fetches(self) -> bool {
        self.effect == Effect::Fetch
    }

    /// What jobs had written before it. In a loop that leaves out what they make of an earlier reply to the same call.
    fn earlier_keys(self) -> impl Iterator<Item = (&'a Name, &'a Field)> {
        let is_earlier = move |Write { site, .. }| {
            site.unit != self.site.unit || site.span.start < self.site.span.start
        };
        let keys = self.before.searchable().chain(self.before.get_key_value("data"));
        keys.filter(move |(_, field)| field.written.is_some_and(is_earlier))
    }
}

/// The reads of a workflow, arranged for looking up.
#[derive(Default)]
struct Index<'a> {
    unknown: FxHashSet<(Site, &'a Name)>,
    found: FxHashSet<(Unit, &'a Name)>,
    /// The fields that code names in the trigger's payload.
    of_payload: FxHashSet<&'a Name>,
    /// The reads of keys in each piece of code.
    keys: FxHashMap<Unit, Vec<&'a Read>>,
}

impl<'a> DriftFinder<'a> {
    pub(super) fn stale_data(&self) -> Vec<(&'a Read, Verdict)> {
        let index = self.index();
        // Straight from `state.data`, and not a field that a reply is likely to have anyway.
        let is_telling = |read: &Read| {
            read.path.starts_with("state.data")
                && !read.has_fallback
                && index.unknown.contains(&(read.site, &read.name))
                && !names::is_commonplace(&read.name)
        };
        let mut verdicts = Vec::new();
        for data in &self.log.traced {
            let reply = match &data.source {
                Source::Reply { operation, site, effect, before } => {
                    let first_user = data.uses.first().map(|it| it.site.unit);
                    Some(Reply {
                        id: data.root,
                        operation,
                        site: *site,
                        effect: *effect,
                        first_user,
                        before,
                    })
                }
                Source::Payload => None,
                _ => continue,
            };
            let reads = data.uses.iter().filter_map(|it| Some((&self.log.reads[it.read()?], it)));
            let reads: Vec<DataRead> = reads
                .filter(|&(read, used)| is_telling(read) && !is_precaution(read, used))
                .collect();
            let named: FxHashSet<(Unit, &Name)> =
                data.uses.iter().map(|it| (it.site.unit, &it.name)).collect();
            for own in reads.chunk_by(|(a, _), (b, _)| a.site.unit == b.site.unit) {
                let meant = match reply {
                    Some(reply) => self.meant_for_reply(own, &named, reply, &index),
                    None => self
                        .meant_later(own, &named, data.root)
                        .map(|it| Meant { level: Level::Likely, ..it }),
                };
                let Some(meant) = meant else { continue };
                let stale = meant.reads.iter().map(|&(read, _)| {
                    (read, Verdict::Drift(self.explain_stale(read, reply, &meant)))
                });
                verdicts.extend(stale);
            }
        }
        verdicts
    }

    fn index(&self) -> Index<'a> {
        let mut index = Index::default();
        for &read in &self.reads {
            match read.outcome {
                Outcome::Found(_) => index.found.insert((read.site.unit, &read.name)),
                _ => {
                    read.path.starts_with("state.data")
                        && index.unknown.insert((read.site, &read.name))
                }
            };
            if read.is_key {
                index.keys.entry(read.site.unit).or_default().push(read);
            }
        }
        let payloads = self.log.traced.iter().filter(|it| it.source.origin() == Origin::Trigger);
        index.of_payload = payloads.flat_map(|it| &it.uses).map(|it| &it.name).collect();
        index
    }

    fn meant_for_reply(
        &self,
        reads: &[DataRead<'a>],
        named: &FxHashSet<(Unit, &Name)>,
        reply: Reply<'a>,
        index: &Index,
    ) -> Option<Meant<'a>> {
        let unit = reads[0].0.site.unit;
        // A job's own fetch is taken only for what jobs built, or for the payload.
        let is_new =
            |name| !self.log.field_names.contains(name) && !index.of_payload.contains(name);
        if reply.fetches()
            && unit == reply.site.unit
            && reads.iter().any(|(read, _)| is_new(&read.name))
        {
            return None;
        }
        // A job that is the first to look into a fetched record, and reads a field of it and of its own, compares them.
        if reply.fetches()
            && (unit == reply.site.unit || reply.first_user == Some(unit))
            && reads.iter().any(|(read, _)| index.found.contains(&(unit, &read.name)))
        {
            return None;
        }
        (self.meant_earlier(reads, reply))
            .or_else(|| {
                self.meant_later(reads, named, reply.id).filter(|_| unit != reply.site.unit)
            })
            .or_else(|| self.partly_meant_earlier(reads, reply, index))
    }

    /// What was on the state before the reply came, and has every field that is read. A reply often
    /// echoes what was sent, but one field that only it can have shows that the author meant it.
    fn meant_earlier(&self, reads: &[DataRead<'a>], reply: Reply<'a>) -> Option<Meant<'a>> {
        let is_handed_on = !reply.fetches() && reads[0].0.site.unit != reply.site.unit;
        let (key, field) = reply.earlier_keys().find(|(_, field)| {
            reads.iter().all(|(_, used)| {
                self.held_before(&field.value, used)
                    || (is_handed_on && self.held_when_fetched(&field.value, used))
            })
        })?;
        let is_payload = |atom: &Atom| matches!(atom, Atom::Traced(it) if matches!(self.log.traced[it.id].source, Source::Payload));
        let is_shown = field.value.atoms.iter().any(is_payload)
            || reads.iter().all(|(_, used)| self.may_hold(&field.value, &used.name, used.of_item));
        Some(Meant {
            key,
            field,
            reads: reads.to_vec(),
            level: if is_shown { Level::Certain } else { Level::Likely },
        })
    }

    /// The same, when only some of the fields are known to be the key's, and the reply can hardly have them.
    fn partly_meant_earlier(
        &self,
        reads: &[DataRead<'a>],
        reply: Reply<'a>,
        index: &Index,
    ) -> Option<Meant<'a>> {
        let unit = reads[0].0.site.unit;
        if reply.fetches() && unit == reply.site.unit {
            return None;
        }
        let keys_read = |unit| index.keys.get(&unit).into_iter().flatten().take(MAX_READS_SEARCHED);
        let sent: Vec<&Field> = keys_read(reply.site.unit)
            .filter(|read| reply.site.span.contains_inclusive(read.site.span))
            .filter_map(|read| reply.before.get(&read.name))
            .collect();
        let holds = |field: &Field, used: &Use| {
            self.may_hold(&field.value, &used.name, used.of_item)
                || self.is_taken_to_hold(&field.value, &used.name, used.of_item)
        };
        reply.earlier_keys().find_map(|(key, field)| {
            let held: Vec<DataRead> =
                reads.iter().copied().filter(|(_, used)| holds(field, used)).collect();
            let cannot_echo = !reply.fetches()
                && held.iter().all(|(_, used)| {
                    self.held_before(&field.value, used)
                        && !sent.iter().any(|sent| holds(sent, used))
                });
            let is_passed_over = unit != reply.site.unit
                && held.len() * 2 >= reads.len()
                && held.iter().any(|(read, _)| read.name != held[0].0.name || !reply.fetches())
                && !keys_read(unit).any(|read| read.name == *key);
            (!held.is_empty() && (cannot_echo || is_passed_over)).then_some(Meant {
                key,
                field,
                reads: held,
                level: Level::Likely,
            })
        })
    }

    /// The key that an upstream job made of the data, and the reads that took the data for it. The
    /// fields which that job `named` to make it are the data's own.
    fn meant_later(
        &self,
        reads: &[DataRead<'a>],
        named: &FxHashSet<(Unit, &Name)>,
        data: TracedId,
    ) -> Option<Meant<'a>> {
        let (first, used) = reads.first()?;
        self.heap[used.input?].fields.searchable().find_map(|(key, field)| {
            let writer =
                field.written.filter(|write| write.site.unit != first.site.unit)?.site.unit;
            let mut stale = reads.to_vec();
            stale.retain(|(read, _)| !named.contains(&(writer, &read.name)));
            let is_held =
                |(_, used): &DataRead| self.may_hold(&field.value, &used.name, used.of_item);
            // A key that holds the data itself, or a part of it, may share any field with it.
            let is_taken = |(_, used): &DataRead| {
                let mut records = self.heap.records_in(&field.value, used.of_item);
                records.all(|it| self.log.traced[it.id].root != data)
                    && self.held_before(&field.value, used)
            };
            let level = match stale.iter().all(is_held) {
                true => Level::Certain,
                false => stale.iter().all(is_taken).then_some(Level::Likely)?,
            };
            (!stale.is_empty()).then_some(Meant { key, field, reads: stale, level })
        })
    }

    /// Whether `value` was fetched, and is taken to have the field. Another fetch may well have it too.
    fn held_when_fetched(&self, value: &Value, used: &Use) -> bool {
        let is_fetched = |id: TracedId| {
            let root = &self.log.traced[self.log.traced[id].root];
            matches!(root.source, Source::Reply { effect: Effect::Fetch, .. })
        };
        self.heap.records_in(value, used.of_item).any(|it| is_fetched(it.id))
            && self.is_taken_to_hold(value, &used.name, used.of_item)
    }

    /// The trigger's payload has no known fields, but those that are named elsewhere will do.
    fn held_before(&self, value: &Value, used: &Use) -> bool {
        let is_payload = |id: usize| self.log.traced[id].source.origin() == Origin::Trigger;
        self.may_hold(value, &used.name, used.of_item)
            || (self.heap.records_in(value, used.of_item).any(|it| is_payload(it.id))
                && self.is_taken_to_hold(value, &used.name, used.of_item))
    }

    fn explain_stale(
        &self,
        read: &Read,
        reply: Option<Reply>,
        Meant { key, field, level, .. }: &Meant,
    ) -> Explanation {
        let fault = match reply {
            Some(Reply { operation, .. }) => {
                format!("but `{operation}` has replaced `state.data` with its reply")
            }
            None => "but `state.data` is still the trigger's payload".to_owned(),
        };
        let written = field.written.map(|write| {
            (
                write.site,
                format!(
                    "`{}` puts `{}` in `state.{key}` here",
                    self.step(write.site.unit),
                    read.name
                ),
            )
        });
        let explanation =
            Explanation { level: *level, ..Explanation::certain(DriftKind::Key, fault) }
                .relate(written)
                .relate(reply.map(|it| (it.site, "this replaces `state.data`".to_owned())));
        match &***key {
            "data" => {
                explanation.help("keep the value under a key of its own, and read it from there")
            }
            key => explanation.suggest(key, &read.path.replacen("data", key, 1)),
        }
    }
}

/// After a failure `state.data` may be anything, so an error handler tries it for what it needs.
fn is_precaution(read: &Read, used: &Use) -> bool {
    read.guarded && matches!(used.access, Access::Read { may_be_other: true, .. })
}
