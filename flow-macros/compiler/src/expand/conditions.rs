//! Conditions, facts and paths, as they stand in the runtime's table.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::{declared, number};
use crate::model::{
    Atom, Condition, Fact, Flow, Literal, Mode, Number, Operand, Path, Read, Test, TypeId,
};

pub(super) fn read(read: &Read) -> TokenStream {
    let slot = number(read.slot);
    match read.mode {
        Mode::Plain | Mode::Rounds => quote!(__preflow::table::Read::Plain(#slot)),
        Mode::Optional => quote!(__preflow::table::Read::Optional(#slot)),
        Mode::Prev => quote!(__preflow::table::Read::Prev(#slot)),
    }
}

pub(super) fn condition(flow: &Flow, condition: &Condition) -> TokenStream {
    let (text, test) = (&condition.text, test(flow, &condition.test));
    quote!(__preflow::table::Condition { text: #text, test: #test })
}

pub(super) fn fact(flow: &Flow, fact: &Fact) -> TokenStream {
    match fact {
        Fact::Has(present) => {
            let path = path(flow, present);
            quote!(__preflow::table::Fact::Has(#path))
        }
        Fact::IsNot(tested, ty, cases) => {
            let arguments = variants(flow, tested, *ty, cases);
            quote!(__preflow::table::Fact::IsNot(#arguments))
        }
    }
}

fn test(flow: &Flow, whole: &Test) -> TokenStream {
    let each = |parts: &[Test]| {
        let parts = parts.iter().map(|part| test(flow, part));
        quote!(&[#(#parts),*])
    };
    let (variant, arguments) = match whole {
        Test::Not(inner) => {
            let inner = test(flow, inner);
            (quote!(Not), quote!(&#inner))
        }
        Test::All(parts) => (quote!(All), each(parts)),
        Test::Any(parts) => (quote!(Any), each(parts)),
        Test::Atom(tested, Atom::OneOf(ty, cases)) => {
            (quote!(OneOf), variants(flow, tested, *ty, cases))
        }
        Test::Atom(tested, Atom::Has) => (quote!(Has), path(flow, tested)),
        Test::Atom(tested, Atom::Empty) => (quote!(Empty), path(flow, tested)),
        Test::Atom(tested, Atom::True) => (quote!(True), path(flow, tested)),
        Test::Atom(tested, Atom::Compare(comparison)) => {
            let left = measured(flow, tested, comparison.of_length);
            let operator = format_ident!("{}", format!("{:?}", comparison.operator));
            let right = match &comparison.other {
                Operand::Value(other) => measured(flow, other, false),
                Operand::Length(other) => measured(flow, other, true),
                Operand::Literal(Literal::Text(text)) => quote!(Text(#text)),
                Operand::Literal(Literal::Number(Number::Integer(it))) => quote!(Integer(#it)),
                Operand::Literal(Literal::Number(Number::Float(it))) => quote!(Float(#it)),
            };
            let table = quote!(__preflow::table);
            (
                quote!(Compare),
                quote!(&#table::Operand::#left, #table::Operator::#operator, &#table::Operand::#right),
            )
        }
    };
    quote!(__preflow::table::Test::#variant(#arguments))
}

fn measured(flow: &Flow, of: &Path, length: bool) -> TokenStream {
    let path = path(flow, of);
    if length { quote!(Length(#path)) } else { quote!(Value(#path)) }
}

/// The path to the name of an enum's variant, and the names of these.
fn variants(flow: &Flow, tested: &Path, ty: TypeId, cases: &[usize]) -> TokenStream {
    let declared = &flow.types[ty];
    let (view, tag) = (view(flow, ty), declared.tag.iter());
    let path = path_and(flow, tested, quote!(#view #(__preflow::table::Step::Field(#tag))*));
    let names = cases.iter().map(|&case| declared.case_name(case));
    quote!(#path, &[#(#names),*])
}

pub(super) fn path(flow: &Flow, path: &Path) -> TokenStream {
    path_and(flow, path, TokenStream::new())
}

fn path_and(flow: &Flow, path: &Path, last: TokenStream) -> TokenStream {
    let steps = path.steps.iter().map(|&step| {
        let (view, name) = (view(flow, step.0), &flow.field(step).json);
        quote!(#view __preflow::table::Step::Field(#name),)
    });
    // A step drops a null. An item that is `None` needs that, while a key that holds a null is still there.
    let first = (path.steps.is_empty() && flow.slots[path.read.slot].ty.is_nullable())
        .then(|| quote!(__preflow::table::Step::View(|item| item.clone()),));
    let read = read(&path.read);
    quote!(__preflow::table::Path { read: #read, steps: &[#first #(#steps)* #last] })
}

fn view(flow: &Flow, ty: TypeId) -> Option<TokenStream> {
    let view = flow.types[ty].external.then(|| declared::view_name(flow, ty))?;
    Some(quote!(__preflow::table::Step::View(#view),))
}
