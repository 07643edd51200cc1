//! Both ends of a call. The macro cannot see the callee, so it writes what makes rustc check the call, each
//! part at the user's own tokens.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::conditions::path;
use super::spans::{at, core_macro, written_at};
use super::{option, quiet};
use crate::diagnostic::{Diagnostic, Place};
use crate::model::{Argument, Call, Flow, Origin, Passed, Slot, Task};

/// The names under which a call imports its callee's `PROGRAM` and `ProgramSignature`.
fn imported(position: usize, span: Span) -> (Ident, Ident) {
    (
        format_ident!("__CALLEE_{position}", span = span),
        format_ident!("__Callee{position}", span = span),
    )
}

fn info(position: usize, span: Span) -> TokenStream {
    let (_, signature) = imported(position, span);
    quote_spanned!(span=> <__preflow::bindings::Link<ProgramSignature, #signature>>::INFO)
}

/// What other flows need in order to call this one.
pub(super) fn as_callee(flow: &Flow) -> TokenStream {
    let parameters = flow.slots.iter().filter(|slot| slot.origin.group().is_some()).map(|slot| {
        let is_detected =
            matches!(slot.origin, Origin::Trait { .. }) && flow.program.detect.is_some();
        let need = match slot.origin.is_optional() {
            true => quote!(Optional),
            false if is_detected || slot.default.is_some() => quote!(Defaulted),
            false => quote!(Required),
        };
        let label = slot.label();
        quote!((#label, __preflow::bindings::Need::#need))
    });
    let editor = flow.tasks().find(|(_, task)| task.options.edits);
    let editor = option(editor.map(|(id, _)| &flow.nodes[id].name));
    let (name, returns, tasks) = (flow.name(), flow.returns.is_some(), flow.tasks().count());
    let callees = (0..flow.calls().count()).map(|position| info(position, Span::call_site()));
    let (guarded, is_untrusted) = (flow.program.guarded, flow.program.untrusted);
    let untrusted = flow.untrusted().map(Slot::label);
    let marked = option(marked(flow));
    let info = callee_impl(quote! {
        use __preflow::bindings::Callee as _;
        __preflow::bindings::CalleeInfo {
            name: #name,
            parameters: &[#(#parameters),*],
            returns: #returns,
            editor: #editor,
            guarded: #guarded,
            is_untrusted: #is_untrusted,
            untrusted: &[#(#untrusted),*],
            marked: #marked,
            depth: 0,
            tasks: #tasks,
        }
        .calling(&[#(#callees),*])
    });
    // A method, since an associated type could not name one that is private.
    let (ty, value) = match flow.returns.map(|key| &flow.slots[key]) {
        Some(key) => {
            let (ty, field) = (&key.ty, &key.name.ident);
            (quote!(Returns<#ty>), quote!(Returns::of(&self.#field)))
        }
        None => (quote!(NoResult), quote!(NoResult)),
    };
    let quiet = quiet();
    quote! {
        #info

        #quiet
        impl Values {
            #[doc(hidden)]
            pub fn __returns(&self) -> __preflow::bindings::#ty { __preflow::bindings::#value }
        }
    }
}

/// The first thing by which a stranger's text comes into a program.
fn marked(flow: &Flow) -> Option<String> {
    let folder = flow.program.untrusted.then(|| "its folder".to_owned());
    let inputs = flow.untrusted().map(|slot| format!("its input `{}`", slot.name));
    let tasks = flow.nodes.iter().filter(|node| node.is(|it| it.untrusted));
    folder.into_iter().chain(inputs).chain(tasks.map(|it| format!("its task `{}`", it.name))).next()
}

fn callee_impl(info: TokenStream) -> TokenStream {
    let quiet = quiet();
    quote! {
        #[doc(hidden)]
        #[allow(unused_imports)]
        #quiet
        impl<__State> __preflow::bindings::Callee for ProgramSignature<__State> {
            const INFO: __preflow::bindings::CalleeInfo = { #info };
        }
    }
}

/// For a flow with errors. Its callers say nothing more, and the imports of its callees count as used.
pub(super) fn stubs(flow: &Flow) -> TokenStream {
    let info = callee_impl(quote!(__preflow::bindings::CalleeInfo::BROKEN));
    let named = flow.calls().flat_map(|(.., call)| &call.arguments);
    let literals = named.filter_map(|argument| match &argument.value {
        Passed::Literal(literal) => Some(literal),
        Passed::Path(_) => None,
    });
    let modules = flow.calls().map(|(.., call)| &call.module);
    let quiet = quiet();
    quote! {
        #info
        const _: () = { #(let _ = &#modules::PROGRAM;)* #(let _ = || #literals;)* };
        #quiet
        impl Values { #[doc(hidden)] pub fn __returns(&self) -> __Broken {} }
    }
}

/// The imports of the callees, and all the checks but those of literals and of the state.
pub(super) fn checks(flow: &Flow) -> TokenStream {
    let mut checks = TokenStream::new();
    // This comes first, so that rustc reports a cycle of calls at the user's flow.
    if let Some((.., last)) = flow.calls().last() {
        checks.extend(refuse(last.place, &quote!(<ProgramSignature>::INFO.size())));
    }
    for (position, (id, task, call)) in flow.calls().enumerate() {
        let (module, span) = (&call.module, written_at(call.place.end));
        let (program, signature) = imported(position, at(span));
        checks.extend(quote_spanned!(span=> use #module::{PROGRAM as #program, ProgramSignature as #signature};));
        checks.extend(of_call(flow, &flow.nodes[id].name, task, call, position));
    }
    checks
}

fn of_call(flow: &Flow, name: &str, task: &Task, call: &Call, position: usize) -> TokenStream {
    let info = info(position, Span::call_site());
    let labels = call.arguments.iter().map(Argument::label);
    let mut checks = refuse(call.place, &quote!(#info.arguments(#name, &[#(#labels),*])));
    if !task.options.edits {
        checks.extend(refuse(call.place, &quote!(#info.read_only(#name))));
    }
    let says_untrusted = task.options.untrusted;
    if flow.program.guarded {
        checks.extend(refuse(call.place, &quote!(#info.in_guarded(#name, #says_untrusted))));
    }
    if let Some(how) = &call.tainted_files {
        checks.extend(refuse(call.place, &quote!(#info.tainted_files(#name, #how))));
    }
    for argument in &call.arguments {
        if let Some(how) = &argument.tainted {
            let label = argument.label();
            checks.extend(refuse(argument.place, &quote!(#info.tainted_argument(#label, #how))));
        }
        let Passed::Path(path) = &argument.value else { continue };
        let (ty, span) = (flow.ty_at(path).present(), at(argument.place.end));
        let (block, field) = parameter(argument, position);
        checks.extend(quote_spanned! {span=>
            const _: () = __preflow::bindings::argument::<#ty, #block, _>(#field);
        });
        if let Some((why, help)) = argument.absent.clone().map(Diagnostic::split_help) {
            let label = argument.label();
            checks.extend(refuse(argument.place, &quote!(#info.absent(#label, #why, #help))));
        }
    }
    if let Some(key) = task.owns.map(|key| &flow.slots[key]) {
        let is_own = |owner: &&crate::model::Owner| flow.nodes[owner.task].name == name;
        let place = key.owners.iter().find(is_own).map_or(call.place, |owner| owner.place);
        let (ty, text, span) = (&key.ty, &key.name.text, at(place.end));
        let (_, signature) = imported(position, span);
        checks.extend(refuse(place, &quote!(#info.result(#text))));
        checks.extend(quote_spanned! {span=>
            const _: fn(&<#signature as __preflow::Types>::Values) = |values| {
                values.__returns().into_key::<#ty>();
            };
        });
    }
    checks
}

/// Fails the build at `place` if a check finds a fault.
fn refuse(place: Place, check: &TokenStream) -> TokenStream {
    let text = Ident::new("__text", Span::call_site());
    let panic = core_macro("panic", place, quote!("{}", #text));
    let quiet = quiet();
    quote! {
        #[allow(unused_imports)]
        #quiet
        const _: () = {
            use __preflow::bindings::Callee as _;
            if let __preflow::Some(#text) = #check.text() { #panic }
        };
    }
}

/// The callee's struct that an argument goes to, and a function that picks its field.
fn parameter(argument: &Argument, position: usize) -> (TokenStream, TokenStream) {
    let span = at(argument.place.end);
    let (_, signature) = imported(position, span);
    let (block, field) = (Ident::new(argument.group.type_name(), span), &argument.name.ident);
    (
        quote_spanned!(span=> <#signature as __preflow::Types>::#block),
        quote_spanned!(span=> |__given| &__given.#field),
    )
}

/// A call as it stands in the runtime's table.
pub(super) fn table(flow: &Flow, call: &Call, position: usize) -> TokenStream {
    let arguments = call.arguments.iter().map(|argument| {
        let (text, source) = match &argument.value {
            Passed::Path(passed) => {
                let table = path(flow, passed);
                (passed.text.clone(), quote!(Path(#table)))
            }
            Passed::Literal(literal) => {
                let ((block, field), span) =
                    (parameter(argument, position), at(argument.place.end));
                let function = match syn::parse2::<syn::LitStr>(literal.clone()) {
                    Ok(_) => quote_spanned!(span=> text::<#block, _>),
                    Err(_) => quote_spanned!(span=> literal::<_, #block, _>),
                };
                let json = quote_spanned!(span=> __preflow::bindings::#function(#literal, #field));
                (
                    literal.clone().into_iter().map(|token| token.to_string()).collect(),
                    quote!(Literal(|| #json)),
                )
            }
        };
        let (kind, name) = (format_ident!("{}", argument.group.type_name()), &argument.name.text);
        let holds_text =
            matches!(&argument.value, Passed::Path(path) if flow.holds_text(flow.ty_at(path)));
        quote! {
            __preflow::table::Argument {
                kind: __preflow::table::ParamKind::#kind,
                name: #name,
                text: #text,
                source: __preflow::table::Source::#source,
                holds_text: #holds_text,
            }
        }
    });
    let ((program, _), position) = (imported(position, Span::call_site()), position as u32);
    quote! {
        &__preflow::table::Call {
            callee: || __preflow::bindings::flow_of(&#program),
            position: #position,
            arguments: &[#(#arguments),*],
        }
    }
}

/// For each call, the function that gives the callee its state.
pub(super) fn bindings(flow: &Flow) -> impl Iterator<Item = TokenStream> {
    flow.calls().enumerate().map(|(position, (.., call))| {
        let span = at(call.place.end);
        let (program, signature) = imported(position, span);
        let state =
            |signature: TokenStream| quote_spanned!(span=> <#signature as __preflow::Types>::State);
        let (ours, theirs) = (state(quote!(ProgramSignature)), state(quote!(#signature)));
        quote_spanned! {span=>
            |__caller| {
                #[allow(unused_imports)]
                use __preflow::bindings::{ForNoState as _, FromPart as _};
                __caller.bind(&#program, __preflow::bindings::States::<#ours, #theirs>::BOTH.get())
            }
        }
    })
}
