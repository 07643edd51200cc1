//! The calls of the user's functions, and the function that each `template` becomes.
//!
//! A call is written out plainly, at the place of its `run:`, so that rustc's own errors describe a
//! wrong signature.

use std::collections::HashMap;

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};

use super::spans::at;
use super::{generated, number, option, quiet, tools};
use crate::model::{Flow, Mode, NodeId, Read, Task, Ty};
use crate::syntax::{Function, Group};

/// The distinct calls that a flow's tasks make. Those of its tools follow them.
pub(super) struct Functions<'a> {
    calls: Vec<(&'a Task, &'a Function)>,
    /// Of each task's `run` or `check` among those, and of each `call` among the calls.
    positions: HashMap<NodeId, usize>,
}

impl<'a> Functions<'a> {
    pub(super) fn of(flow: &'a Flow) -> Self {
        let mut functions = Self { calls: Vec::new(), positions: HashMap::new() };
        functions.positions.extend(flow.calls().map(|(id, ..)| id).zip(0..));
        let mut known = HashMap::new();
        for (id, task) in flow.tasks() {
            let Some(function) = task.options.run.as_ref().or(task.options.check.as_ref()) else {
                continue;
            };
            let ty = |slot: usize| flow.slots[slot].ty.to_string();
            let reads: Vec<_> =
                task.reads.iter().map(|read| (read.mode.may_be_absent(), ty(read.slot))).collect();
            let kind = (function.blocking, task.options.check.is_some());
            let signature = (function.path.to_string(), kind, reads, task.owns.map(ty));
            let position = *known.entry(signature).or_insert_with(|| {
                functions.calls.push((task, function));
                functions.calls.len() - 1
            });
            functions.positions.insert(id, position);
        }
        functions
    }

    pub(super) fn position(&self, task: NodeId) -> Option<usize> {
        self.positions.get(&task).copied()
    }

    pub(super) fn position_of_tool(&self, tool: usize) -> usize {
        self.calls.len() + tool
    }
}

pub(super) fn bindings(flow: &Flow, functions: &Functions<'_>) -> TokenStream {
    let calls = functions.calls.iter().map(|(task, function)| call(flow, task, function));
    let calls = calls.chain(flow.tools.iter().filter_map(tools::function));
    let detect = option(flow.program.detect.as_ref().map(|function| detect(flow, function)));
    let callees = super::calls::bindings(flow);
    let secrets =
        flow.settings(Group::Inputs).filter(|slot| matches!(slot.ty, Ty::Secret(_))).map(|slot| {
            let field = &slot.name.ident;
            if slot.origin.is_optional() {
                quote!(_inputs.#field.as_ref())
            } else {
                quote!(__preflow::Some(&_inputs.#field))
            }
        });
    let values = generated::keys(flow).map(|(id, slot)| {
        let (field, id) = (&slot.name.ident, number(id));
        if slot.sure { quote!(#field: _keys.sure(#id)?) } else { quote!(#field: _keys.maybe(#id)?) }
    });
    let keys = generated::keys(flow).map(|(id, slot)| {
        let (field, id) = (&slot.name.ident, number(id));
        quote!(#field: __preflow::Key::new(#id))
    });
    quote! {
        __preflow::bindings::Bindings {
            functions: &[#(#calls),*],
            callees: &[#(#callees),*],
            detect: #detect,
            secrets: |_inputs| ::std::vec![#(#secrets),*],
            keys: || __Keys { #(#keys),* },
            values: |_keys| ::core::result::Result::Ok(Values { #(#values),* }),
        }
    }
}

fn call(flow: &Flow, task: &Task, function: &Function) -> TokenStream {
    let (path, span) = (&function.path, at(function.place.end));
    let call = Ident::new("__call", span);
    let mut fetched = TokenStream::new();
    let mut arguments = Vec::new();
    // A `check` takes the value first, and finds it after the reads.
    let checked = task.options.check.as_ref().and(task.owns);
    let value =
        checked.map(|slot| Read { slot, mode: Mode::Plain, place: function.place.end.into() });
    let value = value.iter().map(|value| (task.reads.len(), value));
    for (position, read) in value.chain(task.reads.iter().enumerate()) {
        let (ty, span) = (&flow.slots[read.slot].ty, at(read.place.start));
        let value = Ident::new(&format!("__read_{position}"), span);
        let fetch = Ident::new(if read.mode.may_be_absent() { "optional" } else { "plain" }, span);
        fetched.extend(quote_spanned!(span=> let #value = #call.#fetch::<#ty>(#position)?;));
        let parameter = Ident::new(&format!("__parameter_{position}"), span);
        fetched.extend(
            quote_spanned!(span=> let #parameter = __preflow::bindings::Parameter::unknown();),
        );
        let argument = match ty {
            _ if !read.mode.may_be_absent() => {
                quote_spanned!(span=> (#parameter.plain(), #value).1)
            }
            // Taken apart and put together again, so that it can become a `&str` or a slice.
            Ty::Text | Ty::List(_) => quote_spanned! {span=>
                #parameter.optional(match #value { __preflow::Some(#value) => __preflow::Some(#value), _ => __preflow::None })
            },
            _ => quote_spanned!(span=> #parameter.optional(#value)),
        };
        arguments.push(quote_spanned!(span=> if false { #parameter.infer() } else { #argument }));
    }
    let called = quote_spanned!(span=> #path(&#call.context #(, #arguments)*));
    let finish = |result: TokenStream| match task.owns.map(|slot| &flow.slots[slot].ty) {
        _ if checked.is_some() => quote_spanned!(span=> __preflow::bindings::checked(#result)),
        Some(ty) => {
            quote_spanned!(span=> __preflow::bindings::owned::<#ty>(__preflow::bindings::outcome::<#ty, _>(#result)?))
        }
        None => {
            quote_spanned!(span=> __preflow::bindings::outcome::<(), _>(#result).map(|()| __preflow::None))
        }
    };
    wrap(function, &fetched, called, finish)
}

/// The entry for the table of functions that runs `fetched`, then `called`, and gives its result to `finish`.
pub(super) fn wrap(
    function: &Function,
    fetched: &TokenStream,
    called: TokenStream,
    finish: impl Fn(TokenStream) -> TokenStream,
) -> TokenStream {
    let span = at(function.place.end);
    let call = Ident::new("__call", span);
    let variants = quote!(__preflow::bindings::Function::<__Seen>);
    if function.blocking {
        let body = finish(called);
        return quote_spanned!(span=> #variants::Blocking(|#call| { #fetched #body }));
    }
    let body = finish(quote_spanned!(span=> __preflow::bindings::awaited(#called).await));
    quote_spanned!(span=> #variants::Async(|#call| ::std::boxed::Box::pin(async move { #fetched #body })))
}

fn detect(flow: &Flow, function: &Function) -> TokenStream {
    let (path, span) = (&function.path, at(function.place.end));
    let fields = flow.settings(Group::Traits).map(|slot| {
        let (field, span) = (&slot.name.ident, at(slot.name.span()));
        quote_spanned!(span=> #field: _found.#field)
    });
    quote_spanned! {span=>
        |__dir| {
            let _found = __preflow::bindings::detected(#path(__dir))?;
            __preflow::bindings::traits(&Traits { #(#fields),* })
        }
    }
}

pub(super) fn templates(flow: &Flow) -> TokenStream {
    let function = |(position, template): (usize, &crate::model::Template)| {
        let (name, ty, kept, quiet) =
            (&template.name.ident, &template.ty, &template.attributes.kept, quiet());
        let doc =
            format!("Fills in `agent/{}.md`, or the run's override of it.", template.name.dashed());
        quote! {
            #kept
            ///
            #[doc = #doc]
            #quiet
            pub fn #name(cx: &Context, value: &#ty) -> ::core::result::Result<::std::string::String, __preflow::Error> {
                __preflow::bindings::render(cx, #position, value)
            }
        }
    };
    flow.templates.iter().enumerate().map(function).collect()
}
