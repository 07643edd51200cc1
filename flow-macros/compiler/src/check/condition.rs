//! Conditions, and the other places where a path is followed: `dir` and a `for`'s list.

use super::{Checker, Reported, Result};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{
    Atom, Condition, Kind, Mode, Name, NodeId, Origin, Path, Read, Scope, Shape, Test, Ty, TypeId,
};
use crate::syntax::{self, Expression, Group, Variant};

impl Checker<'_> {
    pub(super) fn resolve_for(&mut self, id: NodeId, written: &syntax::Path) -> Result<()> {
        let (path, ty) = self.path(id, self.flow.nodes[id].scope, written)?;
        let Ty::List(entry) = ty.present() else {
            return Err(self.wrong_type(
                written,
                &ty,
                "a `for` needs a list",
                "name a `Vec`".into(),
            ));
        };
        if let Kind::For { list, item, .. } = &mut self.flow.nodes[id].kind {
            *list = Some(path);
            self.flow.slots[*item].ty = (**entry).clone();
        }
        Ok(())
    }

    pub(super) fn resolve_until(&mut self, id: NodeId, written: &syntax::Condition) -> Result<()> {
        let condition = self.condition(id, Some(id), written)?;
        if let Kind::Repeat { until, .. } = &mut self.flow.nodes[id].kind {
            *until = Some(condition);
        }
        Ok(())
    }

    pub(super) fn dir(&mut self, id: NodeId, written: &syntax::Path) -> Result<Path> {
        let (path, ty) = self.path(id, self.flow.nodes[id].scope, written)?;
        match ty.present() {
            Ty::Text | Ty::Outside(..) => Ok(path),
            _ => Err(self.wrong_type(
                written,
                &ty,
                "`dir` needs a path",
                "name a `String` or a `PathBuf`".into(),
            )),
        }
    }

    /// A condition of `node`, whose names are looked up in `scope`.
    pub(super) fn condition(
        &mut self,
        node: NodeId,
        scope: Scope,
        written: &syntax::Condition,
    ) -> Result<Condition> {
        let test = self.test(node, scope, &written.expression)?;
        Ok(Condition { text: written.expression.to_string(), test, place: written.place })
    }

    fn test(&mut self, node: NodeId, scope: Scope, expression: &Expression) -> Result<Test> {
        let mut each = |parts: &[Expression]| {
            // Collected first, so that one bad part does not hide the next.
            let tests: Vec<_> = parts.iter().map(|part| self.test(node, scope, part)).collect();
            tests.into_iter().collect::<Result<Vec<_>>>()
        };
        let written = match expression {
            Expression::All(parts) => return each(parts).map(Test::All),
            Expression::Any(parts) => return each(parts).map(Test::Any),
            Expression::Not(inner) => {
                return self.test(node, scope, inner).map(Box::new).map(Test::Not);
            }
            Expression::True(path)
            | Expression::OneOf(path, _)
            | Expression::Has(path)
            | Expression::Empty(path) => path,
        };
        let (path, ty) = self.path(node, scope, written)?;
        let origin = self.flow.slots[path.read.slot].origin;
        let may_be_absent = ty.is_nullable()
            || path.steps.is_empty() && (origin == Origin::Key || origin.is_optional());
        let variants_of = self.flow.declared(ty.present(), Shape::Enum);
        let atom = match (expression, ty.present(), variants_of) {
            (Expression::True(_), Ty::Bool, _) => Ok(Atom::True),
            (Expression::OneOf(_, variants), _, Some(id)) => Ok(self.one_of(id, variants)?),
            (Expression::Has(_), ..) if may_be_absent => Ok(Atom::Has),
            (Expression::Empty(_), Ty::Text | Ty::List(_) | Ty::Map(..), _) => Ok(Atom::Empty),
            (Expression::OneOf(..), ..) => Err("only an enum is compared with a variant"),
            (Expression::Has(_), ..) => Err("`has` needs a read or an `Option`"),
            (Expression::Empty(_), ..) => Err("`is_empty` needs a list or text"),
            _ => Err("a condition needs a `bool`"),
        };
        match atom {
            Ok(atom) => Ok(Test::Atom(path, atom)),
            Err(need) => Err(self.wrong_type(
                written,
                &ty,
                need,
                self.how_to_test(written, &ty, may_be_absent),
            )),
        }
    }

    fn how_to_test(&self, path: &syntax::Path, ty: &Ty, may_be_absent: bool) -> String {
        let mut ways = Vec::new();
        match ty.present() {
            Ty::Bool => ways.push(format!("`{path}`")),
            Ty::Text | Ty::List(_) | Ty::Map(..) => ways.push(format!("`!{path}.is_empty()`")),
            &Ty::Declared(id, _) => {
                ways.extend(self.flow.types[id].members.iter().find_map(
                    |member| match member.ty {
                        None => Some(format!("`{path} == {}`", member.name)),
                        Some(Ty::Bool) => Some(format!("`{path}.{}`", member.name)),
                        Some(_) => None,
                    },
                ));
            }
            Ty::Outside(..) => return self.how_to_restate(ty.present(), "enum", "Variant"),
            _ => {}
        }
        ways.extend(may_be_absent.then(|| format!("`has({path})`")));
        if ways.is_empty() {
            return "let a Rust task work it out and own a `bool`, then test that".to_owned();
        }
        format!("it can be tested like {}", ways.join(" or "))
    }

    fn how_to_restate(&self, ty: &Ty, keyword: &str, member: &str) -> String {
        let name = ty.to_string();
        let declared = self.flow.types.iter().map(|declared| declared.name.text.as_str());
        let bare = name.rsplit("::").next().unwrap_or(&name);
        match preflow_prompt::nearest(&name, declared) {
            Some(nearest) => format!("the flow declares no `{name}`; did you mean `{nearest}`?"),
            None => format!(
                "the flow cannot see inside `{name}` until it says `extern {keyword} {bare} {{ {member}, .. }}`"
            ),
        }
    }

    fn wrong_type(&mut self, path: &syntax::Path, ty: &Ty, need: &str, help: String) -> Reported {
        let message = format!("{need}, and `{path}` has type `{ty}`");
        self.report(Diagnostic::new(Code::WrongType, path.place(), message).help(help))
    }

    fn one_of(&mut self, id: TypeId, variants: &[Variant]) -> Result<Atom> {
        let positions = variants.iter().map(|Variant { qualifier, name }| {
            let expected = &self.flow.types[id].name;
            let Some(other) =
                qualifier.as_ref().filter(|qualifier| qualifier.text != expected.text)
            else {
                return self.variant(id, name);
            };
            let message = format!("expected a variant of `{expected}`, found one of `{other}`");
            let help = format!("name a variant of `{expected}`; it needs no prefix");
            Err(self.report(Diagnostic::new(Code::WrongType, other, message).help(help)))
        });
        Ok(Atom::OneOf(id, positions.collect::<Result<_>>()?))
    }

    pub(super) fn variant(&mut self, id: TypeId, name: &Name) -> Result<usize> {
        self.member(id, name, Code::UnknownVariant, "variant")
    }

    fn member(&mut self, id: TypeId, name: &Name, code: Code, what: &str) -> Result<usize> {
        let declared = &self.flow.types[id];
        if let Some(position) = declared.member(name) {
            return Ok(position);
        }
        let unknown =
            Diagnostic::new(code, name, format!("`{}` has no {what} `{name}`", declared.name))
                .notes(
                    declared.open.then(|| {
                        format!("the flow knows only the {what}s that its `extern` restates")
                    }),
                )
                .suggest(&name.text, declared.member_names());
        Err(self.report(unknown))
    }

    /// A path, and the type that it leads to.
    fn path(&mut self, node: NodeId, scope: Scope, written: &syntax::Path) -> Result<(Path, Ty)> {
        let (read, fields) = self.root(node, scope, written)?;
        let mut ty = self.flow.slots[read.slot].ty.clone();
        let mut steps = Vec::new();
        for field in fields {
            let id = match (ty.present(), self.flow.declared(ty.present(), Shape::Struct)) {
                (_, Some(id)) => id,
                (Ty::Broken, _) => return Err(Reported),
                (ty, None) => return Err(self.no_fields(ty, field)),
            };
            let position = self.member(id, field, Code::UnknownField, "field")?;
            ty = self.flow.types[id].members[position].ty.clone().ok_or(Reported)?;
            steps.push((id, position));
        }
        if matches!(ty.present(), Ty::Broken) {
            return Err(Reported);
        }
        Ok((Path { read, steps, text: written.to_string() }, ty))
    }

    fn no_fields(&mut self, ty: &Ty, field: &Name) -> Reported {
        let help = match ty {
            _ if field.text == "is_empty" => "write `is_empty()`".to_owned(),
            Ty::Outside(..) => self.how_to_restate(ty, "struct", &format!("{field}: Type")),
            Ty::List(_) => {
                "a list has no fields; test each item inside a `for`, or let a Rust task sum it up"
                    .to_owned()
            }
            _ => "only a struct has fields".to_owned(),
        };
        let message = format!("`{ty}` has no field `{field}` that the flow knows of");
        self.report(Diagnostic::new(Code::UnknownField, field, message).help(help))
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
        let (name, fields, prev) = match (group, path.rest.split_first()) {
            (Some(group), Some((name, fields))) => {
                let slot = self.known_setting(group, name)?;
                return Ok((Read { slot, mode: Mode::Plain, place }, fields));
            }
            (None, Some((name, fields))) if first.text == "prev" => (name, fields, true),
            _ => (first, path.rest.as_slice(), false),
        };
        let is_it = |read: &Name, mode| read.text == name.text && (mode == Mode::Prev) == prev;
        let reads =
            self.flow.nodes[node].task().map(|task| task.reads.as_slice()).unwrap_or_default();
        if let Some(read) =
            reads.iter().find(|read| is_it(&self.flow.slots[read.slot].name, read.mode))
        {
            return Ok((Read { place, ..*read }, fields));
        }
        let task = match &self.source.nodes[node].kind {
            syntax::Kind::Task(task)
                if task.reads.iter().any(|read| is_it(&read.name, read.mode)) =>
            {
                return Err(Reported);
            }
            syntax::Kind::Task(task) => Some(task),
            _ => None,
        };
        let slot = self.tested_value(scope, path, name)?;
        let is_input = self.flow.slots[slot].origin.group().is_some();
        let refusal = match task {
            Some(task) if prev || !is_input => not_read(task, name, prev),
            None if prev => Diagnostic::new(Code::BadPrev, place, "only a task can read `prev`")
                .help(format!("test `{name}`, or let a task in the block compare the two rounds")),
            _ => return Ok((Read { slot, mode: Mode::Plain, place }, fields)),
        };
        Err(self.report(refusal))
    }

    /// An input, key or item, with a word for those who forgot or misspelt `flags.` or `traits.`.
    fn tested_value(&mut self, scope: Scope, path: &syntax::Path, name: &Name) -> Result<usize> {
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
                return Err(
                    self.report(unknown.help(format!("write `{}.{meant}`", group.keyword())))
                );
            }
        }
        self.known_value(scope, name)
    }

    fn known_setting(&mut self, group: Group, name: &Name) -> Result<usize> {
        if group == Group::Inputs {
            let message = "an input is named by itself, with no `inputs.` before it";
            return Err(self.report(
                Diagnostic::new(Code::UnknownKey, name, message).help(format!("write `{name}`")),
            ));
        }
        self.setting(group, &name.text).ok_or_else(|| {
            self.unknown(name, |this| {
                let message = format!("no {} is called `{name}`", group.member());
                let unknown = Diagnostic::new(Code::UnknownFlagOrTrait, name, message);
                match Group::ALL
                    .into_iter()
                    .find_map(|other| Some((other, this.setting(other, &name.text)?)))
                {
                    Some((other, slot)) => unknown.help(format!(
                        "it is among the {}; write `{}`",
                        other.keyword(),
                        this.flow.slots[slot].label()
                    )),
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
        })
    }
}

fn not_read(task: &syntax::Task, name: &Name, prev: bool) -> Diagnostic {
    let wanted = if prev { format!("prev {name}") } else { name.to_string() };
    let message = format!("`{}` uses `{wanted}`, which it does not read", task.name);
    let help =
        if task.reads.iter().any(|read| read.name.text == name.text && read.mode == Mode::Prev) {
            format!(
                "for the round before, write `prev.{name}`; for this one, add `{name}` to its reads"
            )
        } else if prev {
            format!("add `{wanted}` to its reads")
        } else {
            format!(
                "add `{name}` to its reads, or `{name}?` if it may be absent: `task {}({name})`",
                task.name
            )
        };
    Diagnostic::new(Code::NotRead, name, message).help(help)
}
