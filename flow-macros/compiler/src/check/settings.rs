//! What a run starts from: inputs, traits and flags, and their defaults.

use proc_macro2::{Delimiter, TokenStream};
use quote::quote;

use super::{Checker, Result};
use crate::diagnostic::{Code, Diagnostic, Edit, Fix, Place};
use crate::model::{Domain, Name, Number, Origin, Shape, Slot, Ty, TypeId};
use crate::syntax::{Cursor, Field, Group, Hint};

impl<'a> Checker<'a> {
    pub(super) fn declare_settings(&mut self) {
        for group in Group::ALL {
            let blocks = self.source.settings.iter().filter(|block| block.group == group);
            for (position, block) in blocks.enumerate() {
                if position > 0 {
                    let message = format!("this flow already has a block of `{}`", group.keyword());
                    let again = Diagnostic::new(Code::DeclaredTwice, block.keyword, message);
                    self.report(again.help("put them all in one block"));
                }
                block.fields.iter().for_each(|field| self.declare_setting(group, field));
            }
        }
    }

    fn declare_setting(&mut self, group: Group, field: &'a Field) {
        let name = &field.name;
        if self.setting(group, &name.text).is_some() {
            self.twice(&format!("the {}", group.member()), name);
            return;
        }
        let id = self.flow.slots.len();
        let ty = if group == Group::Inputs { self.input_ty(&field.ty) } else { self.ty(&field.ty) };
        let optional = ty.is_nullable();
        let origin = match group {
            Group::Inputs => {
                self.refuse_reserved("an input", name);
                self.names.values.insert((None, &name.text), id);
                Origin::Input { optional }
            }
            Group::Traits => {
                self.names.traits.insert(&name.text, id);
                Origin::Trait { optional }
            }
            Group::Flags => {
                self.names.flags.insert(&name.text, id);
                Origin::Flag
            }
        };
        // A default that is refused gives way to one that fits any type, so that `Default` is still there.
        let default = self.default(group, field, &ty).unwrap_or(Some(quote!(loop {})));
        let slot = Slot::new(name.clone(), origin, None, ty.present().clone());
        let untrusted = field.attributes.untrusted.is_some()
            || group == Group::Traits && self.flow.program.untrusted && self.flow.holds_text(&ty);
        let mut slot = Slot { attributes: field.attributes.clone(), default, untrusted, ..slot };
        for hint in &field.attributes.hints {
            match self.hint(hint, &slot.ty) {
                Ok(range) if hint.name.text == "range" => slot.range = range,
                Ok(_) => {}
                Err(_) => slot.attributes.schemars = TokenStream::new(),
            }
        }
        self.flow.slots.push(slot);
    }

    /// Refuses a bound that would never be checked, and gives the ends of a `range`.
    fn hint(&mut self, Hint { name, ends }: &Hint, ty: &Ty) -> Result<[Option<Number>; 2]> {
        let bad = |message: String| Diagnostic::new(Code::UnsupportedAttribute, name, message);
        let misfit = |fits: &str| bad(format!("`{name}` bounds {fits}, and this is a `{ty}`"));
        let refusal = match (name.text.as_str(), ty) {
            (_, Ty::Secret(_)) => bad("a secret takes no `#[schemars]`".into()).help("remove it"),
            ("range", Ty::Number(_)) => {
                let range =
                    ends.each_ref().map(|end| Domain::of(ty)?.number(&end.as_ref()?.digits));
                if !matches!(range, [Some(least), Some(most)] if least > most) {
                    return Ok(range);
                }
                bad("no number is in this `range`".into()).help("swap its `min` and `max`")
            }
            (_, Ty::Outside(..) | Ty::Broken)
            | ("title" | "description" | "example", _)
            | ("length" | "regex" | "email" | "url", Ty::Text)
            | ("length" | "inner", Ty::List(_)) => return Ok([None; 2]),
            ("range", Ty::Text | Ty::List(_)) => {
                misfit("a number").help("write `length` in its place").or_write("length")
            }
            ("length", Ty::Number(_)) => {
                misfit("text or a list").help("write `range` in its place").or_write("range")
            }
            ("range", _) => misfit("a number").help("remove it"),
            ("length", _) => misfit("text or a list").help("remove it"),
            ("inner", _) => misfit("the items of a list").help("remove it"),
            _ => misfit("text").help("remove it"),
        };
        Err(self.report(refusal))
    }

    fn default(&mut self, group: Group, field: &Field, ty: &Ty) -> Result<Option<TokenStream>> {
        let name = &field.name;
        let bad = |place: Place, message: String| Diagnostic::new(Code::BadDefault, place, message);
        let refusal = match (&field.default, ty) {
            (_, Ty::Option(inner)) if group == Group::Flags => {
                bad(field.ty.place, "a flag always has a value, so it cannot be an `Option`".into())
                    .help(format!("write `{name}: {inner}` with a default, or make it an input"))
            }
            (None, _) if group == Group::Flags => {
                let example = match (ty, self.flow.declared(ty, Shape::Enum)) {
                    (Ty::Bool, _) => "false",
                    (_, Some(id)) => {
                        let mut variants = self.flow.types[id].variants.iter();
                        variants.find(|it| it.fields.is_empty()).map_or("…", |it| &it.name.text)
                    }
                    _ => "…",
                };
                let append = Edit::Append(field.ty.place, format!(" = {example}"));
                bad(name.into(), format!("the flag `{name}` has no default"))
                    .help(format!("write `{name}: {ty} = {example}`"))
                    .fixes(
                        (example != "…").then(|| Fix::new(format!("Add `= {example}`"), [append])),
                    )
            }
            (None, _) => return Ok(None),
            (Some((tokens, _)), Ty::Option(_)) if tokens.to_string() == "None" => return Ok(None),
            (Some((_, place)), Ty::Option(inner)) => {
                bad(*place, format!("with this default, `{name}` would never be absent"))
                    .help(format!("make it a `{inner}`, or remove the default"))
            }
            (Some((_, place)), Ty::Secret(_)) => {
                Diagnostic::new(Code::MisusedSecret, *place, "a secret cannot have a default")
                    .help("remove it; write `Option<Secret>` if a run can do without")
            }
            (Some((tokens, place)), _) => return self.value_of(ty, tokens, *place).map(Some),
        };
        Err(self.report(refusal))
    }

    /// Turns the short forms of a default into Rust. rustc checks the rest.
    fn value_of(&mut self, ty: &Ty, tokens: &TokenStream, place: Place) -> Result<TokenStream> {
        let whole = || Cursor::of(tokens.clone());
        if let (Ty::List(item), Some(entries)) = (ty, only(whole(), list_entries)) {
            let entries = entries.iter().map(|(entry, place)| self.value_of(item, entry, *place));
            let entries = entries.collect::<Result<Vec<_>>>()?;
            return Ok(quote!(::std::vec![#(#entries),*]));
        }
        let word = only(whole(), |input| input.word("").ok());
        if let (Some(id), Some((word, fields))) =
            (self.flow.declared(ty, Shape::Enum), only(whole(), variant))
        {
            return self.variant_value(id, &word, fields);
        }
        let literal = only(whole(), Cursor::literal);
        let is_bool = word.is_some_and(|word| matches!(&*word.text, "true" | "false"));
        let help = match (ty, &literal) {
            (Ty::Text, Some(syn::Lit::Str(text))) => {
                return Ok(quote!(::std::string::String::from(#text)));
            }
            (Ty::Outside(..), Some(syn::Lit::Str(text))) => {
                return Ok(quote!(::core::convert::From::from(#text)));
            }
            (Ty::Broken, _) => return Ok(quote!(loop {})),
            _ if literal.is_none() && !is_bool => return Ok(tokens.clone()),
            (Ty::Bool, None)
            | (Ty::Outside(..), _)
            | (Ty::Number(_), Some(syn::Lit::Int(_) | syn::Lit::Float(_))) => {
                return Ok(tokens.clone());
            }
            (Ty::Bool, _) => "write `true` or `false`",
            (Ty::Text, _) => "put it in double quotes",
            (Ty::Number(_), _) => "write a number, with no quotes",
            (Ty::List(_), _) => "write a list in `[` and `]`",
            _ if self.flow.declared(ty, Shape::Enum).is_some() => "name a variant, with no quotes",
            _ => "write a Rust expression of that type",
        };
        let wrong =
            Diagnostic::new(Code::BadDefault, place, format!("this default is not a `{ty}`"));
        Err(self.report(wrong.help(help)))
    }

    fn variant_value(
        &mut self,
        id: TypeId,
        word: &Name,
        fields: TokenStream,
    ) -> Result<TokenStream> {
        if !self.flow.types[id].open {
            let position = self.variant(id, word)?;
            if let Some(field) =
                self.flow.types[id].variants[position].fields.first().filter(|_| fields.is_empty())
            {
                let bare = Diagnostic::new(Code::BadDefault, word, format!("`{word}` has fields"));
                return Err(
                    self.report(bare.help(format!("write `{word} {{ {}: … }}`", field.name)))
                );
            }
        }
        let (name, variant) = (&self.flow.types[id].name.ident, &word.ident);
        Ok(quote!(#name::#variant #fields))
    }
}

/// What `read` finds, if that is all that there is.
fn only<T>(mut input: Cursor, read: impl FnOnce(&mut Cursor) -> Option<T>) -> Option<T> {
    read(&mut input).filter(|_| input.is_empty())
}

/// A bare variant, and the braces after it if there are any.
fn variant(input: &mut Cursor) -> Option<(Name, TokenStream)> {
    let name = input.word("").ok()?;
    let fields = input.group_at(0, Delimiter::Brace).then(|| input.rust("").ok()).flatten();
    Some((name, fields.map(|(tokens, _)| tokens).unwrap_or_default()))
}

/// The entries of `[a, b]` or `vec![a, b]`.
fn list_entries(input: &mut Cursor) -> Option<Vec<(TokenStream, Place)>> {
    if input.eat_word("vec") {
        input.eat("!");
    }
    input.enter(Delimiter::Bracket)?.list(|input| input.rust("a value")).ok()
}
