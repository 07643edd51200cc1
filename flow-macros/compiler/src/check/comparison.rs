//! Comparisons: of an enum with its variants, and of numbers, lengths and texts.

use super::{Checker, Reported, Result};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{
    self, Atom, Comparison, Domain, Literal, NodeId, Number, Operator, Path, Scope, Shape, Target,
    Test, Ty, TypeId,
};
use crate::syntax::{self, Numeral, Operand, Variant};

/// A side of a comparison that is a value of the flow.
struct Side<'a> {
    written: &'a Operand,
    path: Path,
    domain: Domain,
    /// Its type's name. A length has none.
    ty: Option<String>,
}

impl Checker<'_> {
    /// Whether `left` stands in this relation to any of `right`.
    pub(super) fn comparison(
        &mut self,
        node: NodeId,
        scope: Scope,
        left: &Operand,
        operator: Operator,
        right: &[Operand],
    ) -> Result<Test> {
        let written = match (left, right) {
            (Operand::Path(path) | Operand::Length(path), _) => path,
            (_, [value @ (Operand::Path(_) | Operand::Length(_))]) => {
                return self.comparison(
                    node,
                    scope,
                    value,
                    operator.flipped(),
                    std::slice::from_ref(left),
                );
            }
            _ => {
                return Err(self.mismatch(
                    left,
                    "this comparison names no value".into(),
                    "name an input, a flag or a read on its left".into(),
                ));
            }
        };
        let (path, ty) = self.path(node, scope, written)?;
        if let (Operand::Path(_), Some(id)) = (left, self.flow.declared(ty.present(), Shape::Enum))
        {
            if operator != Operator::Equal {
                let help = format!(
                    "list the variants that you mean: `matches!({left}, {} | …)`",
                    right[0]
                );
                return Err(self.wrong_type(
                    written,
                    &ty,
                    &format!("`{}` needs a number", operator.symbol()),
                    help,
                ));
            }
            let variants = right.iter().map(|variant| self.compared_variant(id, variant));
            return Ok(Test::Atom(path, Atom::OneOf(id, variants.collect::<Result<_>>()?)));
        }
        let side = self.side(left, written, path)?;
        if side.domain == Domain::Text && operator != Operator::Equal {
            let need = format!("`{}` needs a number", operator.symbol());
            return Err(self.wrong_test(written, &side.path, &need));
        }
        let tests = right.iter().map(|right| {
            let comparison = Comparison {
                of_length: side.ty.is_none(),
                domain: side.domain,
                operator,
                other: self.other_side(node, scope, &side, right)?,
                text: format!("{left} {} {right}", operator.symbol()),
            };
            Ok(Test::Atom(side.path.clone(), Atom::Compare(Box::new(comparison))))
        });
        let tests = tests.collect::<Result<Vec<_>>>()?;
        Ok(<[Test; 1]>::try_from(tests).map_or_else(Test::Any, |[only]| only))
    }

    fn side<'o>(
        &mut self,
        operand: &'o Operand,
        written: &syntax::Path,
        path: Path,
    ) -> Result<Side<'o>> {
        let ty = self.flow.ty_at(&path).present();
        let need = match (operand, ty, Domain::of(ty)) {
            (Operand::Length(_), Ty::List(_) | Ty::Map(..), _) => {
                return Ok(Side { written: operand, path, domain: Domain::LENGTH, ty: None });
            }
            (Operand::Length(_), ..) => "`len` needs a list or a map",
            (_, _, Some(domain)) => {
                return Ok(Side { written: operand, ty: Some(ty.to_string()), path, domain });
            }
            _ => "a comparison needs an enum, a number or text",
        };
        Err(self.wrong_test(written, &path, need))
    }

    fn other_side(
        &mut self,
        node: NodeId,
        scope: Scope,
        side: &Side<'_>,
        right: &Operand,
    ) -> Result<model::Operand> {
        let is_text = side.domain == Domain::Text;
        let (found, help) = match right {
            Operand::Text(text) if is_text => {
                return Ok(model::Operand::Literal(Literal::Text(text.value.clone())));
            }
            Operand::Number(numeral) if !is_text => {
                return Ok(model::Operand::Literal(Literal::Number(self.number(side, numeral)?)));
            }
            Operand::Text(_) => ("text", "write a number, with no quotes".to_owned()),
            Operand::Number(_) => (
                "a number",
                format!("write `\"{right}\"`, or give `{}` a number's type", side.written),
            ),
            Operand::Path(path) | Operand::Length(path)
                if !self.is_bare_word(scope, path, is_text) =>
            {
                return self.other_value(node, scope, side, right, path);
            }
            _ if is_text => (
                "a name that is no value",
                format!("write `\"{right}\"`, or make `{}` an enum", side.written),
            ),
            _ => (
                "a variant or a constant",
                "write the number itself, or make it an input or a flag".to_owned(),
            ),
        };
        Err(self.mismatch(
            right,
            format!("{}, and cannot be compared with {found}", side.describe()),
            help,
        ))
    }

    /// Whether a name was meant as a variant, a constant or a text, and is no misspelt value.
    fn is_bare_word(&self, scope: Scope, path: &syntax::Path, after_text: bool) -> bool {
        let word = path.first.text.as_str();
        let names = self.flow.slots.iter().map(|slot| slot.name.text.as_str());
        path.rest.is_empty()
            && self.value(scope, word).is_none()
            && !self.source.unparsed.words.contains(word)
            && (word.starts_with(char::is_uppercase)
                || after_text && preflow_prompt::nearest(word, names).is_none())
    }

    fn other_value(
        &mut self,
        node: NodeId,
        scope: Scope,
        side: &Side<'_>,
        right: &Operand,
        written: &syntax::Path,
    ) -> Result<model::Operand> {
        let (path, _) = self.path(node, scope, written)?;
        let other = self.side(right, written, path)?;
        let fits = match (&side.ty, &other.ty) {
            (Some(ours), Some(theirs)) => ours == theirs,
            _ => side.domain.is_integer() && other.domain.is_integer(),
        };
        if !fits {
            let help = match (&side.ty, &other.ty) {
                (Some(_), Some(_)) => "give the two one type",
                _ => "compare a length with an integer",
            };
            let message = format!("{}, and {}", side.describe(), other.describe());
            return Err(self.mismatch(right, message, help.to_owned()));
        }
        Ok(match other.ty {
            Some(_) => model::Operand::Value(other.path),
            None => model::Operand::Length(other.path),
        })
    }

    fn number(&mut self, side: &Side<'_>, numeral: &Numeral) -> Result<Number> {
        side.domain.number(&numeral.digits).ok_or_else(|| {
            let [least, most] = side.domain.ends().map(Literal::Number);
            let help = match side.domain.is_integer() {
                true => format!("write a whole number from {least} to {most}"),
                false => "write a smaller number".to_owned(),
            };
            let message = format!("{}, and {} is not one", side.describe(), numeral.digits);
            self.report(Diagnostic::new(Code::WrongType, numeral.place, message).help(help))
        })
    }

    fn compared_variant(&mut self, id: TypeId, operand: &Operand) -> Result<usize> {
        let declared = &self.flow.types[id];
        let expected = &declared.name;
        let names = declared.variants.iter().map(|variant| variant.name.text.as_str());
        let example = names.clone().next().unwrap_or("A");
        let (found, help) = match operand {
            Operand::Path(path) if path.rest.is_empty() => return self.variant(id, &path.first),
            Operand::Variant(Variant { qualifier, name }) if qualifier.text == expected.text => {
                self.mention(qualifier, Target::Type);
                return self.variant(id, name);
            }
            Operand::Variant(Variant { qualifier, .. }) => (
                format!("one of `{qualifier}`"),
                format!("name a variant of `{expected}`; it needs no prefix"),
            ),
            Operand::Text(text) => {
                let spelt = declared.variants.iter().find(|variant| variant.json == text.value);
                let meant = spelt
                    .map(|it| it.name.text.as_str())
                    .or_else(|| preflow_prompt::nearest(&text.value, names));
                (
                    "text".to_owned(),
                    format!("name it with no quotes, as in `{}`", meant.unwrap_or(example)),
                )
            }
            Operand::Number(_) => ("a number".to_owned(), format!("name one, such as `{example}`")),
            Operand::Path(_) | Operand::Length(_) => (
                "a value".to_owned(),
                "compare each of the two with a variant, or let a Rust task compare them"
                    .to_owned(),
            ),
        };
        Err(self.mismatch(
            operand,
            format!("expected a variant of `{expected}`, found {found}"),
            help,
        ))
    }

    fn mismatch(&mut self, at: &Operand, message: String, help: String) -> Reported {
        self.report(Diagnostic::new(Code::WrongType, at.place(), message).help(help))
    }
}

impl Side<'_> {
    fn describe(&self) -> String {
        match &self.ty {
            Some(ty) => format!("`{}` has type `{ty}`", self.written),
            None => format!("`{}` is a length", self.written),
        }
    }
}
