//! What a run starts from: inputs, traits and flags, and their defaults.

use proc_macro2::{Delimiter, TokenStream};
use quote::quote;

use super::{Checker, Result};
use crate::diagnostic::{Code, Diagnostic, Place};
use crate::model::{Origin, Shape, Slot, Ty};
use crate::syntax::{Cursor, Field, Group};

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
        self.flow.slots.push(Slot { attributes: field.attributes.clone(), default, ..slot });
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
                    (_, Some(id)) => self.flow.types[id].member_names().next().unwrap_or("…"),
                    _ => "…",
                };
                bad(name.into(), format!("the flag `{name}` has no default"))
                    .help(format!("write `{name}: {ty} = {example}`"))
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
        if let (Some(id), Some(word)) = (self.flow.declared(ty, Shape::Enum), &word) {
            let declared = &self.flow.types[id];
            let (name, variant) = (declared.name.ident.clone(), &word.ident);
            if !declared.open {
                self.variant(id, word)?;
            }
            return Ok(quote!(#name::#variant));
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
}

/// What `read` finds, if that is all that there is.
fn only<T>(mut input: Cursor, read: impl FnOnce(&mut Cursor) -> Option<T>) -> Option<T> {
    read(&mut input).filter(|_| input.is_empty())
}

/// The entries of `[a, b]` or `vec![a, b]`.
fn list_entries(input: &mut Cursor) -> Option<Vec<(TokenStream, Place)>> {
    if input.eat_word("vec") {
        input.eat("!");
    }
    input.enter(Delimiter::Bracket)?.list(|input| input.rust("a value")).ok()
}
