//! Checks a partial in the place that includes it, and takes its ops in.

use std::rc::Rc;

use super::Checker;
use crate::diagnostic::clip;
use crate::template::MAX_RENDERED_BYTES;
use crate::template::notes::Target;
use crate::template::op::Op;
use crate::template::resolve::suggestion;
use crate::template::tag::locate;
use crate::template::tree::{Body, Document, Ending, Span};
use crate::{Code, Diagnostic, File, Fix, nearest};

/// The most pieces of text and tags that partials may add to one template. A few small partials that each
/// include the next twice would otherwise make billions.
const MAX_INCLUDED_NODES: usize = 250_000;

/// Where a template's partials come from.
pub(crate) trait Partials<'f> {
    /// The partial of that name, if there is one. It is `Some(None)` if it is too broken to check.
    fn load(
        &mut self,
        name: &str,
        faults: &mut Vec<Diagnostic>,
    ) -> Option<Option<Rc<Document<'f>>>>;
    /// The name of every partial.
    fn names(&self) -> Vec<&str>;
}

impl Checker<'_, '_, '_> {
    pub(super) fn include(
        &mut self,
        body: &Body<'_>,
        name: &str,
        span: &Span,
        alone: bool,
        ops: &mut Vec<Op>,
    ) {
        let written = || locate(&body.source.text, span, [&name.to_owned()]).remove(0);
        let name = File::canonical_name(name);
        if let Some(notes) = self.notes {
            notes.add(body.source.path, written(), Target::Partial(name.clone()));
        }
        if let Some(first) = self.including.iter().position(|outer| *outer == name) {
            let label = format!("{} → {name}", self.including[first..].join(" → "));
            let message = format!("the partial `{name}` includes itself");
            let fault =
                body.source.fault(Code::PartialCycle, span.clone(), message).with_label(label);
            return self.stop(fault.with_fixes([Fix::edit("Remove the tag", span.clone(), "")]));
        }
        let Some(found) =
            self.partials.as_mut().and_then(|partials| partials.load(&name, self.faults))
        else {
            return self.unknown_partial(body, &name, span, written());
        };
        let Some(partial) = found else {
            // Its fault is reported already. The tag stands in for it, so that the prompt doesn't seem empty too.
            return ops.push(Op::Text(body.source.text[span.clone()].into()));
        };
        self.including.push(name);
        self.deeper(body, span, |this| this.nodes(&partial.body, &partial.nodes, ops));
        self.including.pop();
        if alone && partial.ending != Ending::NoLine {
            ops.push(Op::Text("\n".into()));
        }
        if self.included_nodes > MAX_INCLUDED_NODES || self.text_bytes > MAX_RENDERED_BYTES {
            let message = format!("partials make the {} too large", self.scope.title);
            let label = format!(
                "the limits are 64 MiB, and {MAX_INCLUDED_NODES} included tags and pieces of text"
            );
            self.stop(body.source.fault(Code::Limit, span.clone(), message).with_label(label));
        }
    }

    fn unknown_partial(&mut self, body: &Body<'_>, name: &str, span: &Span, written: Span) {
        let bare =
            name.trim_start_matches("./").trim_start_matches("partials/").trim_end_matches(".md");
        let (label, meant) = match self.partials.as_ref().map(|partials| partials.names()) {
            Some(names) if names.contains(&bare) => {
                (format!("a partial goes by its name alone; did you mean `{bare}`?"), Some(bare))
            }
            Some(names) => {
                let meant = nearest(name, names);
                (format!("there is no partials/{}.md{}", clip(name), suggestion(meant)), meant)
            }
            None => ("only a prompt file can include a partial".to_owned(), None),
        };
        let is_file_name = name.split('/').all(|part| !part.is_empty() && !part.contains('.'));
        let may_create = self.partials.is_some() && name == bare && is_file_name;
        let fault = self
            .fault(Code::UnknownPartial, body, span, "unknown partial")
            .with_label(label)
            .with_fixes(meant.map(|meant| Fix::write(written, meant)))
            .with_fixes(may_create.then(|| Fix::create(&format!("partials/{name}"))));
        self.faults.push(body.offer_literal(fault, span.start, name));
    }
}
