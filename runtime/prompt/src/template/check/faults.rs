//! Words the faults of a tag, and finds the edits that mend them.

use super::Checker;
use crate::diagnostic::{clip, listing};
use crate::template::resolve::{Gap, Remedy, Unresolved, suggestion};
use crate::template::tag::{Condition, locate, spell};
use crate::template::tree::{Body, Span};
use crate::{Change, Code, Diagnostic, Fix, TaskChange, Type, nearest};

impl Checker<'_, '_, '_> {
    pub(super) fn unresolved(
        &self,
        body: &Body<'_>,
        span: &Span,
        segments: &[String],
        Unresolved { code, label, help, remedy }: Unresolved,
    ) -> Diagnostic {
        let what = if code == Code::UnreadKey { "unread key" } else { "unknown placeholder" };
        let fix = remedy.and_then(|remedy| match remedy {
            Remedy::Read(read) => Some(Fix::task(self.scope.task?, TaskChange::AddRead(read))),
            Remedy::Respell(wrong, meant) => {
                let (text, words) = (&body.source.text, locate(&body.source.text, span, segments));
                let (start, end) = (words.get(wrong.start)?.start, words.get(wrong.end - 1)?.end);
                let start = start - usize::from(text[..start].ends_with('['));
                Some(Fix::write(start..end + usize::from(text[end..].starts_with(']')), &meant))
            }
        });
        let fault = self.fault(code, body, span, what).with_label(label).with_fixes(fix);
        match help {
            Some(help) => fault.with_help(help),
            None => body.offer_literal(fault, span.start, &segments.join(".")),
        }
    }

    pub(super) fn may_be_absent(
        &self,
        body: &Body<'_>,
        span: &Span,
        segments: &[String],
        gap: &Gap<'_>,
    ) -> Diagnostic {
        let (label, test) = explain(gap, segments);
        let (open, close) = (format!("{{{{#if {test}}}}}"), "{{/if}}".to_owned());
        let help = format!("put it inside `{open}…{close}`");
        let title = format!("Put it inside `{open}`");
        // After a `$`, the new tag could be taken for a CI expression.
        let start = span.start - usize::from(body.source.text[..span.start].ends_with('$'));
        let edits = vec![(start..start, open), (span.end..span.end, close)];
        self.fault(Code::MayBeAbsent, body, span, "there may be no value for")
            .with_label(label)
            .with_help(help)
            .with_fixes([Fix { title, change: Change::Edit(edits) }])
    }

    /// The fault of the variant at position `at` of a test of the enum `ty`.
    pub(super) fn unknown_variant(
        &self,
        body: &Body<'_>,
        span: &Span,
        Condition { subject, variants, .. }: &Condition,
        at: usize,
        ty: &Type,
    ) -> Diagnostic {
        let (wanted, name) = (&variants[at], self.scope.interface.type_name(ty));
        let names = ty.variants().iter().map(|(rust, _)| rust.as_str());
        let meant = nearest(wanted, names.clone());
        let written = locate(&body.source.text, span, subject.iter().chain(&variants[..=at])).pop();
        let what = format!("unknown variant `{}` of", clip(wanted));
        self.fault(Code::UnknownVariant, body, span, &what)
            .with_label(format!("`{name}` has {}{}", listing(names), suggestion(meant)))
            .with_fixes(written.zip(meant).map(|(written, meant)| Fix::write(written, meant)))
    }

    pub(super) fn wrong_type<T>(
        &mut self,
        body: &Body<'_>,
        span: &Span,
        path: &[String],
        ty: &Type,
        wanted: &str,
    ) -> Option<T> {
        let label = format!(
            "`{}` is a `{}`, not {wanted}",
            path.join("."),
            self.scope.interface.type_name(ty)
        );
        let fault = self.fault(Code::WrongType, body, span, &format!("{wanted} is needed by"));
        self.faults.push(fault.with_label(label));
        None
    }

    pub(super) fn fault(&self, code: Code, body: &Body<'_>, span: &Span, what: &str) -> Diagnostic {
        let fault = body.source.fault(
            code,
            span.clone(),
            format!("{what} {} in {}", body.quote(span), self.scope.title),
        );
        if self.including.is_empty() {
            return fault;
        }
        fault.with_note(format!(
            "the {} includes {}",
            self.scope.title,
            self.including.join(", which includes ")
        ))
    }
}

/// Why a placeholder may be absent, and the test that would make sure of it.
fn explain(gap: &Gap<'_>, segments: &[String]) -> (String, String) {
    let (Some(ty @ Type::Enum { variants, .. }), [owner @ .., field]) =
        (gap.within, &segments[..gap.segments])
    else {
        let name = spell(&segments[..gap.segments]);
        return (format!("`{name}` may be absent here"), name);
    };
    let holders = variants.iter().zip(ty.cases(field)).filter(|(_, (_, has))| *has);
    let holders: Vec<_> = holders.map(|((rust, _), _)| rust.as_str()).collect();
    let owner = spell(owner);
    let label = format!(
        "`{field}` is a field only of {}, and `{owner}` may be another variant here",
        listing(holders.iter().copied())
    );
    (label, format!("{owner} == {}", holders.join(" | ")))
}
