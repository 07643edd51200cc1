//! Conditions, and the other places where a path is followed: `dir` and a `for`'s list.

use super::{Checker, Reported, Result};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{
    Atom, Condition, Kind, Name, NodeId, Origin, Path, Scope, Shape, Test, Ty, TypeId,
};
use crate::syntax::{self, Expression, Variant};

impl Checker<'_> {
    pub(super) fn resolve_for(&mut self, id: NodeId, written: &syntax::Path) -> Result<()> {
        let (path, ty) = self.path(id, self.flow.nodes[id].scope, written)?;
        let Ty::List(entry) = ty.present() else {
            let members = self
                .flow
                .declared(ty.present(), Shape::Struct)
                .map_or(&[][..], |id| &self.flow.types[id].members);
            let help = match members.iter().find(|field| matches!(field.ty, Some(Ty::List(_)))) {
                Some(field) => format!("did you mean `{written}.{}`?", field.name),
                None => "name a `Vec`".to_owned(),
            };
            return Err(self.wrong_type(written, &ty, "a `for` needs a list", help));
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
        let ty = if path.steps.is_empty() && origin.is_optional() {
            Ty::Option(Box::new(ty))
        } else {
            ty
        };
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
        let mut ways = Vec::from_iter(may_be_absent.then(|| format!("`has({path})`")));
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

        if ways.is_empty() {
            return "let a Rust task work it out and own a `bool`, then test that".to_owned();
        }
        format!("it can be tested like {}", ways.join(" or "))
    }

    pub(super) fn how_to_restate(&self, ty: &Ty, keyword: &str, member: &str) -> String {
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
        if self.is_already_reported(ty.present()) {
            return Reported;
        }
        let message = format!("{need}, and `{path}` has type `{ty}`");
        self.report(Diagnostic::new(Code::WrongType, path.place(), message).help(help))
    }

    /// However often the flow looks inside one outside type, that is one mistake.
    pub(super) fn is_already_reported(&mut self, ty: &Ty) -> bool {
        matches!(ty, Ty::Outside(..)) && !self.names.unrestated.insert(ty.to_string())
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

    pub(super) fn member(
        &mut self,
        id: TypeId,
        name: &Name,
        code: Code,
        what: &str,
    ) -> Result<usize> {
        let declared = &self.flow.types[id];
        if let Some(position) = declared.member(name) {
            return Ok(position);
        }
        let unknown =
            Diagnostic::new(code, name, format!("`{}` has no {what} `{name}`", declared.name));
        let unknown = match preflow_prompt::nearest(&name.text, declared.member_names()) {
            None if declared.open => unknown.help(format!(
                "if the real type has it, add it to the `extern` of `{}`",
                declared.name
            )),
            _ => unknown.suggest(&name.text, declared.member_names()),
        };
        Err(self.report(unknown))
    }
}
