//! Conditions, and the path of a `dir`.

use super::{Checker, Reported, Result};
use crate::diagnostic::{Code, Diagnostic, join};
use crate::model::{
    Atom, Condition, Name, NodeId, Operator, Origin, Path, Scope, Target, Test, Ty, TypeId,
};
use crate::syntax::{self, Expression};

impl Checker<'_> {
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
            Expression::OneOf(left, right) => {
                return self.comparison(node, scope, left, Operator::Equal, right);
            }
            Expression::Order(left, operator, right) => {
                return self.comparison(node, scope, left, *operator, std::slice::from_ref(right));
            }
            Expression::True(path) | Expression::Has(path) | Expression::Empty(path) => path,
        };
        let (path, ty) = self.path(node, scope, written)?;
        let need = match (expression, ty.present()) {
            (Expression::True(_), Ty::Bool) => return Ok(Test::Atom(path, Atom::True)),
            (Expression::Has(_), _) if self.may_be_absent(&path) => {
                return Ok(Test::Atom(path, Atom::Has));
            }
            (Expression::Empty(_), Ty::Text | Ty::List(_) | Ty::Map(..)) => {
                return Ok(Test::Atom(path, Atom::Empty));
            }
            (Expression::Has(_), _) => "`has` needs a read or an `Option`",
            (Expression::Empty(_), _) => "`is_empty` needs a list or text",
            _ => "a condition needs a `bool`",
        };
        Err(self.wrong_test(written, &path, need))
    }

    fn may_be_absent(&self, path: &Path) -> bool {
        let slot = &self.flow.slots[path.read.slot];
        match path.steps.last() {
            Some(&step) => self.flow.may_lack(step),
            None => {
                slot.ty.is_nullable() || slot.origin == Origin::Key || slot.origin.is_optional()
            }
        }
    }

    /// Reports a test that does not suit the type, with one that does.
    pub(super) fn wrong_test(
        &mut self,
        written: &syntax::Path,
        path: &Path,
        need: &str,
    ) -> Reported {
        let mut ty = self.flow.ty_at(path).clone();
        if path.steps.is_empty() && self.flow.slots[path.read.slot].origin.is_optional() {
            ty = Ty::Option(Box::new(ty));
        }
        self.wrong_type(
            written,
            &ty,
            need,
            self.how_to_test(written, &ty, self.may_be_absent(path)),
        )
    }

    fn how_to_test(&self, path: &syntax::Path, ty: &Ty, may_be_absent: bool) -> String {
        let mut ways = Vec::from_iter(may_be_absent.then(|| format!("`has({path})`")));
        match ty.present() {
            Ty::Bool => ways.push(format!("`{path}`")),
            Ty::Number(_) => ways.push(format!("`{path} > 0`")),
            Ty::Text => {
                ways.extend([format!("`!{path}.is_empty()`"), format!("`{path} == \"text\"`")])
            }
            Ty::List(_) | Ty::Map(..) => {
                ways.extend([format!("`!{path}.is_empty()`"), format!("`{path}.len() > 1`")])
            }
            &Ty::Declared(id, _) => {
                let declared = &self.flow.types[id];
                let variants =
                    declared.variants.iter().map(|it| format!("`{path} == {}`", it.name));
                let fields = |wanted: fn(&Ty) -> bool| {
                    declared.fields.iter().filter(move |it| wanted(&it.ty))
                };
                let bools =
                    fields(|ty| matches!(ty, Ty::Bool)).map(|it| format!("`{path}.{}`", it.name));
                let numbers = fields(|ty| matches!(ty, Ty::Number(_)))
                    .map(|it| format!("`{path}.{} > 0`", it.name));
                ways.extend(variants.chain(bools).chain(numbers).next());
            }
            Ty::Outside(..) => return self.how_to_restate(ty.present(), "enum", "Variant"),
            _ => {}
        }

        if ways.is_empty() {
            return "let a Rust task work it out and own a `bool`, then test that".to_owned();
        }
        format!("it can be tested like {}", join(ways, "or"))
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

    pub(super) fn wrong_type(
        &mut self,
        path: &syntax::Path,
        ty: &Ty,
        need: &str,
        help: String,
    ) -> Reported {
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

    pub(super) fn variant(&mut self, id: TypeId, name: &Name) -> Result<usize> {
        let names = self.flow.types[id].variants.iter().map(|variant| &variant.name);
        let found = self.find_part(id, names, name, Code::UnknownVariant, "variant");
        let position = found.map_err(|unknown| self.report(unknown))?;
        self.mention(name, Target::Variant(id));
        Ok(position)
    }

    pub(super) fn field(&mut self, id: TypeId, name: &Name) -> Result<usize> {
        let names = self.flow.types[id].fields.iter().map(|field| &field.name);
        let found = self.find_part(id, names, name, Code::UnknownField, "field");
        let position = found.map_err(|unknown| self.report(unknown))?;
        self.mention(name, Target::Field(id, position));
        Ok(position)
    }

    fn find_part<'n>(
        &self,
        id: TypeId,
        names: impl Iterator<Item = &'n Name> + Clone,
        name: &Name,
        code: Code,
        what: &str,
    ) -> std::result::Result<usize, Diagnostic> {
        let (declared, names) = (&self.flow.types[id], names.map(|name| name.text.as_str()));
        if let Some(position) = names.clone().position(|known| known == name.text) {
            return Ok(position);
        }
        let owner = &declared.name;
        let unknown = Diagnostic::new(code, name, format!("`{owner}` has no {what} `{name}`"));
        let is_field = code == Code::UnknownField;
        let is_open = declared.open || is_field && declared.variants.iter().any(|it| it.open);
        Err(match (preflow_prompt::nearest(&name.text, names.clone()), declared.variants.first()) {
            (_, Some(first)) if is_field && declared.tag.as_ref() == Some(&name.text) => {
                unknown.help(format!("that is its tag in JSON; leave it out, and compare with a variant, as in `== {}`", first.name))
            }
            (None, _) if is_open => {
                unknown.help(format!("if the real type has it, add it to the `extern` of `{owner}`"))
            }
            _ => unknown.suggest(&name.text, names),
        })
    }
}
