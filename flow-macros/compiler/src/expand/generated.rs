//! The types that every program has: `Inputs`, `Traits`, `Flags`, `Values`, `Context` and its signature.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::types::field_type;
use super::{derives, quiet};
use crate::model::{Flow, Kind, Origin, Slot, SlotId, Ty};
use crate::syntax::Group;

pub(super) fn settings(flow: &Flow) -> TokenStream {
    let whole = Group::ALL.into_iter().filter(|group| !is_unparsed(flow, group.type_name()));
    whole.map(|group| group_struct(flow, group)).collect()
}

pub(super) fn is_unparsed(flow: &Flow, name: &str) -> bool {
    flow.unparsed.types.iter().any(|unparsed| unparsed.text == name)
}

/// The associated function that gives a setting's default.
pub(super) fn default_name(slot: &Slot) -> Ident {
    format_ident!("__default_{}", slot.name.text)
}

fn group_struct(flow: &Flow, group: Group) -> TokenStream {
    let name = format_ident!("{}", group.type_name());
    let slots: Vec<_> = flow.settings(group).collect();
    let (typed, fields) = (typed(&slots), fields(group, &slots));
    let defaults = slots.iter().filter_map(|slot| {
        let (function, ty, value) = (default_name(slot), &slot.ty, slot.default.as_ref()?);
        Some(quote!(fn #function() -> #ty { #value }))
    });
    let (derived, written) = derives::for_struct(flow, &name, &typed);
    let constructor = constructor(&name, group, &slots);
    let bounds = slots.iter().map(|slot| bounds(slot));
    let (doc, quiet) = (format!("The {} of `{}`.", group.keyword(), flow.name()), quiet());
    quote! {
        #[doc = #doc]
        #derived
        #[derive(__preflow::serde::Serialize, __preflow::serde::Deserialize)]
        #[serde(crate = "__preflow::serde", deny_unknown_fields)]
        #quiet
        pub struct #name { #(#fields),* }

        #quiet
        impl #name { #(#defaults)* }

        #written
        #constructor
        #(#bounds)*
    }
}

fn typed<'a>(slots: &[&'a Slot]) -> Vec<(&'a Ident, Ty)> {
    slots.iter().map(|it| (&it.name.ident, field_type(it, it.origin.is_optional()))).collect()
}

fn fields(group: Group, slots: &[&Slot]) -> Vec<TokenStream> {
    let field = |(slot, (field, ty)): (&&Slot, (&Ident, Ty))| {
        let (kept, whole) = (&slot.attributes.kept, group.type_name());
        let default = slot.default.iter().map(|_| format!("{whole}::{}", default_name(slot)));
        quote!(#kept #(#[serde(default = #default)])* pub #field: #ty)
    };
    slots.iter().zip(typed(slots)).map(field).collect()
}

/// The struct whose one field has a setting's `#[schemars]`, if it has any.
pub(super) fn bounds_name(slot: &Slot) -> Option<Ident> {
    let group = slot.origin.group().filter(|_| !slot.attributes.schemars.is_empty())?;
    Some(format_ident!("__{}_{}", group.type_name(), slot.name.text))
}

fn bounds(slot: &Slot) -> Option<TokenStream> {
    let (name, schemars, ty, quiet) =
        (bounds_name(slot)?, &slot.attributes.schemars, &slot.ty, quiet());
    Some(quote! {
        #[derive(__preflow::schemars::JsonSchema)]
        #[schemars(crate = "__preflow::schemars")]
        #[allow(non_camel_case_types)]
        #quiet
        struct #name { #schemars value: #ty }
    })
}

/// `Default` if nothing is required, and otherwise `new`, which takes what is.
fn constructor(name: &Ident, group: Group, slots: &[&Slot]) -> TokenStream {
    let mut parameters = Vec::new();
    let mut fields = Vec::new();
    for (position, slot) in slots.iter().enumerate() {
        let (field, ty, default) = (&slot.name.ident, &slot.ty, default_name(slot));
        // A parameter cannot shadow a constant or a unit struct of the user's.
        let lowercase = slot.name.text.starts_with(char::is_lowercase);
        let parameter = if lowercase { field.clone() } else { format_ident!("__{position}") };
        fields.push(if slot.default.is_some() {
            quote!(#field: Self::#default())
        } else if slot.origin.is_optional() {
            quote!(#field: __preflow::None)
        } else if matches!(ty, Ty::Text | Ty::Secret(_)) {
            parameters.push(quote!(#parameter: impl ::core::convert::Into<#ty>));
            quote!(#field: #parameter.into())
        } else {
            parameters.push(quote!(#parameter: #ty));
            quote!(#field: #parameter)
        });
    }
    let quiet = quiet();
    if parameters.is_empty() {
        return quote!(#quiet impl ::core::default::Default for #name { fn default() -> Self { Self { #(#fields),* } } });
    }
    let doc =
        format!("Takes the required {}, and gives the others their defaults.", group.keyword());
    quote!(#quiet impl #name { #[doc = #doc] pub fn new(#(#parameters),*) -> Self { Self { #(#fields),* } } })
}

/// The keys that a finished run has.
pub(super) fn keys(flow: &Flow) -> impl Iterator<Item = (SlotId, &Slot)> {
    flow.slots
        .iter()
        .enumerate()
        .filter(|(_, slot)| slot.origin == Origin::Key && slot.scope.is_none())
}

/// A key as a field of `Values`.
pub(super) struct KeyField<'a> {
    name: &'a Ident,
    /// An editor shows this wherever the flow names the key.
    doc: String,
    ty: Ty,
    /// Its type when it is there.
    present: Ty,
}

impl<'a> KeyField<'a> {
    pub(super) fn unknown(name: &'a Ident) -> Self {
        Self { name, doc: String::new(), ty: Ty::Broken, present: Ty::Broken }
    }
}

pub(super) fn key_fields(flow: &Flow, ty: impl Fn(&Slot) -> Ty) -> Vec<KeyField<'_>> {
    let doc = |slot: &Slot| {
        let owners = slot.owners.iter().map(|owner| &flow.nodes[owner.task].name);
        let mut blocks = slot.owners.iter().map(|owner| &flow.nodes[owner.node]);
        let inside = match blocks.find(|block| matches!(block.kind, Kind::For { .. })) {
            Some(block) => format!(" A task inside `{}` reads its own item's entry.", block.name),
            None => String::new(),
        };
        format!("From {}.{inside}", crate::diagnostic::list(owners, "or"))
    };
    Vec::from_iter(keys(flow).map(|(_, slot)| KeyField {
        name: &slot.name.ident,
        doc: doc(slot),
        ty: ty(slot),
        present: slot.ty.clone(),
    }))
}

pub(super) fn values(flow: &Flow, keys: &[KeyField<'_>]) -> TokenStream {
    let typed = Vec::from_iter(keys.iter().map(|key| (key.name, key.ty.clone())));
    let fields =
        keys.iter().map(|KeyField { name, doc, ty, .. }| quote!(#[doc = #doc] pub #name: #ty));
    let (derived, written) = derives::for_struct(flow, &format_ident!("Values"), &typed);
    let doc = format!(
        "The keys of a finished run of `{}`. One that can be absent is an `Option`.",
        flow.name()
    );
    let handles = keys
        .iter()
        .map(|KeyField { name, present, .. }| quote!(pub #name: __preflow::Key<#present>));
    let quiet = quiet();
    quote! {
        #[doc(hidden)]
        #quiet
        pub struct __Keys { #(#handles),* }

        #[doc = #doc]
        #derived
        #[derive(__preflow::serde::Serialize)]
        #[serde(crate = "__preflow::serde")]
        #quiet
        pub struct Values { #(#fields),* }

        #written
    }
}

/// The state is a parameter, since an associated type could not name one that is private.
pub(super) fn signature(flow: &Flow) -> TokenStream {
    let state = flow.program.state.clone().unwrap_or_else(|| quote!(()));
    let doc = format!(
        "The types of `{}`, for naming those that are generic over a program.",
        flow.name()
    );
    let quiet = quiet();
    let context = (!is_unparsed(flow, "Context")).then(|| {
        quote! {
            /// What this program's Rust tasks get as their first argument.
            #quiet
            pub type Context = __preflow::Context<__Seen>;
        }
    });
    let declare = |name: TokenStream, [inputs, traits]: [Ident; 2], seen: &TokenStream| {
        quote! {
            #quiet
            pub struct #name<State = #state>(::core::marker::PhantomData<fn() -> State>);

            impl<__State> __preflow::Types for #name<__State>
            where
                __State: ::core::marker::Send + ::core::marker::Sync,
            {
                type Inputs = #inputs;
                type Traits = #traits;
                type Flags = Flags;
                type Values = Values;
                #[doc(hidden)]
                type Keys = __Keys;
                #[doc(hidden)]
                type Seen = #seen<__State>;
                type State = __State;
            }
        }
    };
    let groups = [Group::Inputs, Group::Traits];
    let hides = flow.untrusted().next().is_some();
    let seen = if hides { quote!(__TrustedSignature) } else { quote!(ProgramSignature) };
    let whole = declare(
        quote!(ProgramSignature),
        groups.map(|it| format_ident!("{}", it.type_name())),
        &seen,
    );
    let trusted = hides.then(|| {
        let signature = declare(seen.clone(), groups.map(trusted_name), &seen);
        let structs = groups.map(|group| trusted_struct(flow, group));
        quote!(#[doc(hidden)] #signature #(#structs)*)
    });
    quote! {
        #[doc = #doc]
        #whole
        #trusted

        #quiet
        type __Seen = #seen;

        #context
    }
}

fn trusted_name(group: Group) -> Ident {
    format_ident!("Trusted{}", group.type_name())
}

/// What a `Context` has in the place of `Inputs` or `Traits`, if the program has anything untrusted there.
fn trusted_struct(flow: &Flow, group: Group) -> TokenStream {
    let (name, whole, quiet) = (trusted_name(group), group.type_name(), quiet());
    let doc = format!("The {} that every task sees. An untrusted one is a read.", group.keyword());
    let slots = Vec::from_iter(flow.settings(group).filter(|slot| !slot.untrusted));
    if slots.len() == flow.settings(group).count() {
        let whole = format_ident!("{whole}");
        return quote!(#[doc = #doc] #quiet pub type #name = #whole;);
    }
    let typed = typed(&slots);
    let (fields, (derived, written)) =
        (fields(group, &slots), derives::for_struct(flow, &name, &typed));
    quote! {
        #[doc = #doc]
        #derived
        #[derive(__preflow::serde::Serialize, __preflow::serde::Deserialize)]
        #[serde(crate = "__preflow::serde")]
        #quiet
        pub struct #name { #(#fields),* }

        #written
    }
}
