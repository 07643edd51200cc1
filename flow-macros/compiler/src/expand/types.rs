//! A flow's types as Rust, and as the table that prompts are checked against at run time.

use preflow_prompt::{EnumData, Type};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::{declared, option};
use crate::interface::Catalog;
use crate::model::{Flow, Slot, Ty};

impl ToTokens for Ty {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self {
            Self::Text => tokens.extend(quote!(::std::string::String)),
            Self::Bool => tokens.extend(quote!(bool)),
            Self::Number(name) | Self::Declared(_, name) => name.to_tokens(tokens),
            Self::Secret(None) => tokens.extend(quote!(__preflow::Secret)),
            Self::Secret(Some(path)) | Self::Map(path, _) | Self::Outside(path, _) => {
                path.to_tokens(tokens)
            }
            Self::Option(_) => tokens.extend(quote!(::core::option::Option)),
            Self::List(_) => tokens.extend(quote!(::std::vec::Vec)),
            Self::Entry(..) | Self::Broken => return tokens.extend(quote!(__Broken)),
        }
        if let parts @ [_, ..] = self.parts() {
            tokens.extend(quote!(<#(#parts),*>));
        }
    }
}

/// The type of a slot's field in `Inputs`, `Traits`, `Flags` or `Values`.
pub(super) fn field_type(slot: &Slot, may_be_absent: bool) -> Ty {
    if may_be_absent { Ty::Option(Box::new(slot.ty.clone())) } else { slot.ty.clone() }
}

/// A function that gives the catalog's types, with a view on each that is `extern`.
pub(super) fn table(flow: &Flow, catalog: &Catalog) -> TokenStream {
    let id = |id: &preflow_prompt::TypeId| {
        let id = id.0;
        quote!(__preflow::table::TypeId(#id))
    };
    let fields = |all: &[(String, preflow_prompt::TypeId)]| {
        let (names, ids): (Vec<_>, Vec<_>) = all.iter().map(|(name, ty)| (name, id(ty))).unzip();
        quote!(::std::vec![#((#names.into(), #ids)),*])
    };
    let types = catalog.types.iter().enumerate().map(|(position, ty)| {
        let view = || option(flow.types[position].external.then(|| declared::view_name(flow, position)));
        let variant = match ty {
            Type::Text => quote!(Text),
            Type::Bool => quote!(Bool),
            Type::Number => quote!(Number),
            Type::Secret => quote!(Secret),
            Type::Option(inner) => call(quote!(Option), id(inner)),
            Type::List(item) => call(quote!(List), id(item)),
            Type::Map(value) => call(quote!(Map), id(value)),
            Type::Opaque(name) => quote!(Opaque(#name.into())),
            Type::Struct { name, fields: all, .. } => {
                let (fields, view) = (fields(all), view());
                quote!(Struct { name: #name.into(), fields: #fields, view: #view })
            }
            Type::Enum { name, variants, data, .. } => {
                let (rust, json): (Vec<_>, Vec<_>) = variants.iter().cloned().unzip();
                let data = option(data.as_ref().map(|EnumData { tag, fields: all, holders, open }| {
                    let (fields, holders) = (fields(all), holders.iter().map(|all| quote!(::std::vec![#(#all),*])));
                    quote!(__preflow::table::EnumData { tag: #tag.into(), fields: #fields, holders: ::std::vec![#(#holders),*], open: #open })
                }));
                let view = view();
                quote!(Enum { name: #name.into(), variants: ::std::vec![#((#rust.into(), #json.into())),*], data: #data, view: #view })
            }
        };
        quote!(__preflow::table::Type::#variant)
    });
    quote!(|| ::std::vec![#(#types),*])
}

fn call(variant: TokenStream, argument: TokenStream) -> TokenStream {
    quote!(#variant(#argument))
}
