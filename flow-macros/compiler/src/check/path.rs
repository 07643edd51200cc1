//! Paths: what the first name means where it stands, and the fields that follow it.

use super::{Checker, Reported, Result};
use crate::diagnostic::{Code, Diagnostic, Edit, Place};
use crate::model::{
    Mode, Name, NodeId, Path, Read, Scope, Shape, Slot, SlotId, Target, Ty, TypeId,
};
use crate::syntax::{self, Group};

impl Checker<'_> {
    /// A path, and the type that it leads to.
    pub(super) fn path(
        &mut self,
        node: NodeId,
        scope: Scope,
        written: &syntax::Path,
    ) -> Result<(Path, Ty)> {
        let (read, fields) = self.root(node, scope, written)?;
        let mut ty = self.flow.slots[read.slot].ty.clone();
        let mut steps = Vec::new();
        for field in fields {
            let id = match ty.present() {
                &Ty::Declared(id, _) if self.may_have_fields(id) => id,
                Ty::Broken => return Err(Reported),
                ty if self.is_already_reported(ty) => return Err(Reported),
                ty => return Err(self.no_fields(ty, field)),
            };
            let position = self.field(id, field)?;
            ty = self.flow.field((id, position)).ty.clone();
            steps.push((id, position));
        }
        if matches!(ty.present(), Ty::Broken) {
            return Err(Reported);
        }
        Ok((Path { read, steps, text: written.to_string() }, ty))
    }

    fn may_have_fields(&self, id: TypeId) -> bool {
        let declared = &self.flow.types[id];
        declared.shape == Shape::Struct || declared.tag.is_some() || declared.external
    }

    fn no_fields(&mut self, ty: &Ty, field: &Name) -> Reported {
        let message = format!("`{ty}` has no field `{field}` that the flow knows of");
        let unknown = Diagnostic::new(Code::UnknownField, field, message);
        let help = match ty {
            _ if field.text == "is_empty" => return self.report(unknown.write("is_empty()")),
            Ty::List(_) | Ty::Map(..)
                if matches!(&*field.text, "len" | "length" | "count" | "size") =>
            {
                return self.report(unknown.write("len()"));
            }
            Ty::Outside(..) => self.how_to_restate(ty, "struct", &format!("{field}: Type")),
            Ty::List(_) => {
                "a list has no fields; test each item inside a `for`, or let a Rust task sum it up"
                    .to_owned()
            }
            _ => "only a struct or an enum's variant has fields".to_owned(),
        };
        self.report(unknown.help(help))
    }

    /// Where a path starts, and the fields that follow.
    fn root<'p>(
        &mut self,
        node: NodeId,
        scope: Scope,
        path: &'p syntax::Path,
    ) -> Result<(Read, &'p [Name])> {
        let (first, place) = (&path.first, path.place());
        let is_value = self.value(scope, &first.text).is_some();
        let group = Group::ALL.into_iter().find(|group| group.keyword() == first.text && !is_value);
        let (name, fields, mode) = match (group, path.rest.split_first()) {
            (Some(group), Some((name, fields))) => {
                let slot = self.known_setting(group, name, Place::from(first).to(name))?;
                return Ok((Read { slot, mode: Mode::Plain, place }, fields));
            }
            (None, Some((name, fields))) if first.text == "prev" => (name, fields, Mode::Prev),
            (None, Some((name, fields)))
                if first.text == "rounds" && self.means_rounds(node, scope, name) =>
            {
                (name, fields, Mode::Rounds)
            }
            _ => (first, path.rest.as_slice(), Mode::Plain),
        };
        let keyword = mode.keyword();
        let is_it = |read: &Name, mode: Mode| read.text == name.text && mode.keyword() == keyword;
        let reads =
            self.flow.nodes[node].task().map(|task| task.reads.as_slice()).unwrap_or_default();
        if let Some(&read) = reads.iter().find(|read| {
            let slot = &self.flow.slots[read.slot];
            slot.origin.group() != Some(Group::Traits) && is_it(&slot.name, read.mode)
        }) {
            self.mention(name, Target::Slot(read.slot));
            return Ok((Read { place, ..read }, fields));
        }
        let task = match &self.source.nodes[node].kind {
            syntax::Kind::Task(task)
                if task.reads.iter().any(|read| !read.is_trait && is_it(&read.name, read.mode)) =>
            {
                return Err(Reported);
            }
            syntax::Kind::Task(task) => Some(task),
            _ => None,
        };
        let slot = self.tested_value(scope, path, name)?;
        let needs_read = keyword.is_some() || self.flow.slots[slot].origin.group().is_none();
        let refusal = match (task, keyword) {
            (Some(_), _) if needs_read && !self.names.unread.insert((node, slot)) => {
                return Err(Reported);
            }
            (Some(task), _) if needs_read => {
                let mut settings =
                    self.flow.slots.iter().filter(|slot| slot.origin.group().is_some());
                let namesake =
                    settings.find(|slot| slot.name.text == name.text && keyword.is_none());
                not_read(task, name, keyword, namesake)
            }
            (None, Some(keyword)) => {
                let work = if mode == Mode::Prev {
                    "in the block compare the two rounds"
                } else {
                    "read it, and own what the block needs"
                };
                Diagnostic::new(Code::BadPrev, place, format!("only a task can read `{keyword}`"))
                    .help(format!("test `{name}`, or let a task {work}"))
            }
            _ => return Ok((Read { slot, mode: Mode::Plain, place }, fields)),
        };
        Err(self.report(refusal))
    }

    /// Whether `rounds.key` is a read of a key's rounds, and no field of a value that is called `rounds`.
    fn means_rounds(&self, node: NodeId, scope: Scope, key: &Name) -> bool {
        let Some(value) = self.value(scope, "rounds") else { return true };
        let syntax::Kind::Task(task) = &self.source.nodes[node].kind else { return false };
        let reads = |name: &str, keyword| {
            task.reads.iter().any(|read| read.name.text == name && read.mode.keyword() == keyword)
        };
        self.flow.slots[value].origin.group().is_none()
            && !reads("rounds", None)
            && reads(&key.text, Some("rounds"))
    }

    /// An input, key or item, with a word for those who forgot or misspelt `flags.` or `traits.`.
    fn tested_value(&mut self, scope: Scope, path: &syntax::Path, name: &Name) -> Result<SlotId> {
        if self.value(scope, &name.text).is_none() {
            let misspelt =
                preflow_prompt::nearest(&name.text, ["flags", "traits"]).and(path.rest.first());
            let meant = misspelt.unwrap_or(name);
            let is_in = |&group: &Group| self.setting(group, &meant.text).is_some();
            if let Some(group) = [Group::Flags, Group::Traits].into_iter().find(is_in) {
                let unknown = Diagnostic::new(
                    Code::UnknownKey,
                    name,
                    format!("no key or input is called `{name}`"),
                );
                let label = format!("{}.{meant}", group.keyword());
                let edit = Edit::Replace(Place::from(name).to(meant), label.clone());
                let unknown = unknown.help(format!("write `{label}`"));
                return Err(self.report(unknown.fix(format!("Write `{label}`"), edit)));
            }
        }
        self.known_value(scope, name)
    }

    /// `whole` is where the name is, with the group before it.
    pub(super) fn known_setting(
        &mut self,
        group: Group,
        name: &Name,
        whole: Place,
    ) -> Result<SlotId> {
        let write = |error: Diagnostic, label: String| {
            error.fix(format!("Write `{label}`"), Edit::Replace(whole, label))
        };
        if group == Group::Inputs {
            let message = "an input is named by itself, with no `inputs.` before it";
            return Err(self.report(write(
                Diagnostic::new(Code::UnknownKey, name, message).help(format!("write `{name}`")),
                name.to_string(),
            )));
        }
        let slot = self.setting(group, &name.text).ok_or_else(|| {
            self.unknown(name, |this| {
                let message = format!("no {} is called `{name}`", group.member());
                let unknown = Diagnostic::new(Code::UnknownFlagOrTrait, name, message);
                match Group::ALL
                    .into_iter()
                    .find_map(|other| Some((other, this.setting(other, &name.text)?)))
                {
                    Some((other, slot)) => {
                        write(unknown, this.flow.slots[slot].label()).help(format!(
                            "it is among the {}; write `{}`",
                            other.keyword(),
                            this.flow.slots[slot].label()
                        ))
                    }
                    None => unknown
                        .suggest(
                            &name.text,
                            this.flow.settings(group).map(|slot| slot.name.text.as_str()),
                        )
                        .or_help(format!(
                            "declare it: `{} {{ {name}: bool = false }}`",
                            group.keyword()
                        )),
                }
            })
        })?;
        self.mention(name, Target::Slot(slot));
        Ok(slot)
    }
}

/// `namesake` is a flag or trait that has the name of the key.
fn not_read(
    task: &syntax::Task,
    name: &Name,
    keyword: Option<&str>,
    namesake: Option<&Slot>,
) -> Diagnostic {
    let wanted = keyword.map_or_else(|| name.to_string(), |keyword| format!("{keyword} {name}"));
    let message = format!("`{}` uses `{wanted}`, which it does not read", task.name);
    let reads =
        |mode| task.reads.iter().any(|read| read.name.text == name.text && read.mode == mode);
    let help = if keyword.is_some() {
        format!("add `{wanted}` to its reads")
    } else if reads(Mode::Prev) {
        format!(
            "for the round before, write `prev.{name}`; for this one, add `{name}` to its reads"
        )
    } else if reads(Mode::Rounds) {
        format!("for the list, write `rounds.{name}`; for one value, add `{name}` to its reads")
    } else {
        let others = if task.reads.is_empty() { "" } else { "…, " };
        format!("write `task {}({others}{name})`, or `{name}?` if it may be absent", task.name)
    };
    let help = match namesake {
        Some(slot) => format!("did you mean `{}`? Otherwise, {help}", slot.label()),
        None => help,
    };
    let add = Edit::SetRead((&task.name).into(), wanted.clone());
    let unread = Diagnostic::new(Code::NotRead, name, message).help(help);
    let others =
        [Mode::Prev, Mode::Rounds].into_iter().filter(|&mode| keyword.is_none() && reads(mode));
    let meant =
        namesake.map(Slot::label).into_iter().chain(others.map(|mode| mode.spell(&name.text)));
    let unread = meant.fold(unread, Diagnostic::or_write);
    let is_own =
        keyword.is_none() && task.owns.as_ref().is_some_and(|(key, _)| key.text == name.text);
    if is_own { unread } else { unread.fix(format!("Add `{wanted}` to the reads"), add) }
}
