//! Checks a tree against the types in its scope, and turns it into ops.

mod partials;

pub(crate) use self::partials::Partials;
use super::known::Known;
use super::op::{OneOf, Op, Test};
use super::resolve::{Gap, Resolved, suggestion};
use super::scope::Scope;
use super::tree::{Arm, Body, Document, Ending, Node, Span};
use super::{MAX_DEPTH, Template};
use crate::diagnostic::{MAX_PER_FILE, clip, listing};
use crate::{Claim, Code, Diagnostic, Type};

/// Room in the output for one value.
const BYTES_PER_VALUE: usize = 64;

pub(crate) struct Checker<'c, 'a, 'f> {
    scope: &'c Scope<'a>,
    partials: Option<&'c mut dyn Partials<'f>>,
    faults: &'c mut Vec<Diagnostic>,
    /// What holds at the current tag.
    known: Known,
    /// The item type of each `#each` around it.
    items: Vec<&'a Type>,
    /// The partials that lead to it.
    including: Vec<String>,
    depth: usize,
    included_nodes: usize,
    text_bytes: usize,
    values: usize,
    stopped: bool,
}

impl<'c, 'a, 'f> Checker<'c, 'a, 'f> {
    pub(crate) fn new(
        scope: &'c Scope<'a>,
        partials: Option<&'c mut dyn Partials<'f>>,
        faults: &'c mut Vec<Diagnostic>,
    ) -> Self {
        Checker {
            scope,
            partials,
            faults,
            known: scope.known.clone(),
            items: Vec::new(),
            including: Vec::new(),
            depth: 0,
            included_nodes: 0,
            text_bytes: 0,
            values: 0,
            stopped: false,
        }
    }

    /// The template is sound only if no fault was added.
    pub(crate) fn check(mut self, document: &Document<'_>) -> Template {
        let mut ops = Vec::new();
        self.nodes(&document.body, &document.nodes, &mut ops);
        if document.ending == Ending::Break {
            ops.push(Op::Text("\n".into()));
        }
        Template { ops, capacity: self.text_bytes + 1 + self.values * BYTES_PER_VALUE }
    }

    fn nodes(&mut self, body: &Body<'_>, nodes: &[Node], ops: &mut Vec<Op>) {
        for node in nodes {
            if self.has_too_many_errors() {
                return;
            }
            self.included_nodes += usize::from(!self.including.is_empty());
            match node {
                Node::Text(text) => {
                    self.text_bytes += text.len();
                    ops.push(Op::Text(text.clone()));
                }
                Node::Print(segments, span) => ops.extend(self.print(body, segments, span)),
                Node::Dollar { head, segments, span } => {
                    ops.extend(self.dollar(body, head, segments.as_deref(), span))
                }
                Node::Partial { name, span, alone } => self.include(body, name, span, *alone, ops),
                Node::If { arms, otherwise } => ops.push(self.branch(body, arms, otherwise)),
                Node::Each { arm, otherwise } => ops.extend(self.each(body, arm, otherwise)),
            }
        }
    }

    fn print(&mut self, body: &Body<'_>, segments: &[String], span: &Span) -> Option<Op> {
        let resolved = self.resolve(body, segments, span)?;
        if matches!(resolved.ty, Type::Secret) {
            let fault = self.fault(Code::SecretPrinted, body, span, "a secret is printed by");
            let help = format!(
                "test it with `{{{{#if {}}}}}`; the agent finds it in its environment",
                segments[0]
            );
            self.faults.push(fault.with_label("a secret never reaches a prompt").with_help(help));
        } else if let Some(gap) = self.known.gap(&resolved) {
            let fault = self.fault(Code::MayBeAbsent, body, span, "there may be no value for");
            let (label, test) = explain(gap, segments);
            let help = format!("put it inside `{{{{#if {test}}}}}…{{{{/if}}}}`");
            self.faults.push(fault.with_label(label).with_help(help));
        }
        self.values += 1;
        Some(Op::Print(resolved.place))
    }

    fn dollar(
        &mut self,
        body: &Body<'_>,
        head: &str,
        segments: Option<&[String]>,
        span: &Span,
    ) -> Option<Op> {
        match (self.scope.claims(head, !self.items.is_empty()), segments) {
            (true, Some(segments)) => self.print(body, segments, span),
            (true, None) if !body.is_code(span.start) => {
                self.faults.push(body.malformed(span.start));
                None
            }
            _ => {
                self.text_bytes += span.len();
                Some(Op::Text(body.source.text[span.clone()].into()))
            }
        }
    }

    fn branch(&mut self, body: &Body<'_>, arms: &[Arm], otherwise: &[Node]) -> Op {
        let outside = self.known.len();
        let mut checked = Vec::new();
        for arm in arms {
            // After a faulty test, what its block may rely on is unknown.
            let Some((test, ty)) = self.test(body, arm) else {
                self.known.truncate(outside);
                return Op::If { arms: checked.into(), otherwise: Box::default() };
            };
            let before = self.known.len();
            self.assume(&test, ty, true);
            let ops = self.block(body, &arm.span, &arm.nodes);
            self.known.truncate(before);
            self.assume(&test, ty, false);
            checked.push((test, ops));
        }
        let otherwise = self.block(body, &arms[0].span, otherwise).into();
        self.known.truncate(outside);
        Op::If { arms: checked.into(), otherwise }
    }

    /// Notes what follows if a test of a value of this type comes out so.
    fn assume(&mut self, test: &Test, ty: &Type, outcome: bool) {
        let matches = outcome != test.negated;
        if matches {
            self.known.add(&test.place, Claim::Present);
        }
        if let Some(OneOf { variants, .. }) = &test.one_of {
            let tags = ty.cases("").into_iter().map(|(tag, _)| tag.to_owned());
            let ruled_out = tags.filter(|tag| variants.contains(tag) != matches);
            self.known.add(&test.place, Claim::IsNot(ruled_out.collect()));
        }
    }

    fn test(
        &mut self,
        body: &Body<'_>,
        Arm { condition, span, .. }: &Arm,
    ) -> Option<(Test, &'a Type)> {
        self.included_nodes += usize::from(!self.including.is_empty());
        let Resolved { place, ty, .. } = self.resolve(body, &condition.subject, span)?;
        let one_of = match ty {
            _ if condition.variants.is_empty() => None,
            Type::Enum { name, variants, data, view } => {
                let spelt = condition
                    .variants
                    .iter()
                    .map(|wanted| self.variant(body, span, name, variants, wanted));
                let tag = data.as_ref().map(|data| data.tag.clone());
                Some(OneOf { view: *view, tag, variants: spelt.collect::<Option<_>>()? })
            }
            _ => return self.wrong_type(body, span, &condition.subject, ty, "an enum"),
        };
        Some((Test { place, one_of, negated: condition.negated }, ty))
    }

    /// The JSON text of the variant that `wanted` names, in either of its spellings.
    fn variant(
        &mut self,
        body: &Body<'_>,
        span: &Span,
        name: &str,
        variants: &[(String, String)],
        wanted: &str,
    ) -> Option<String> {
        let by_rust_name = variants.iter().find(|(rust, _)| rust == wanted);
        let found = by_rust_name.or_else(|| variants.iter().find(|(_, json)| json == wanted));
        if found.is_none() {
            let names = variants.iter().map(|(rust, _)| rust.as_str());
            let label =
                format!("`{name}` has {}{}", listing(names.clone()), suggestion(wanted, names));
            let fault = self.fault(
                Code::UnknownVariant,
                body,
                span,
                &format!("unknown variant `{}` of", clip(wanted)),
            );
            self.faults.push(fault.with_label(label));
        }
        found.map(|(_, json)| json.clone())
    }

    fn each(
        &mut self,
        body: &Body<'_>,
        Arm { condition, span, nodes }: &Arm,
        otherwise: &[Node],
    ) -> Option<Op> {
        let Resolved { place, ty, .. } = self.resolve(body, &condition.subject, span)?;
        let Type::List(item) = ty else {
            return self.wrong_type(body, span, &condition.subject, ty, "a list");
        };
        self.items.push(self.scope.interface.ty(*item));
        let outside = self.known.len();
        self.known.add(&place, Claim::Present);
        let ops = self.block(body, span, nodes);
        self.known.truncate(outside);
        self.items.pop();
        self.values += 8;
        Some(Op::Each {
            list: place,
            body: ops.into(),
            otherwise: self.block(body, span, otherwise).into(),
        })
    }

    fn block(&mut self, body: &Body<'_>, span: &Span, nodes: &[Node]) -> Vec<Op> {
        let mut ops = Vec::new();
        self.deeper(body, span, |this| this.nodes(body, nodes, &mut ops));
        ops
    }

    fn deeper(&mut self, body: &Body<'_>, span: &Span, check: impl FnOnce(&mut Self)) {
        if self.depth == MAX_DEPTH {
            return self.stop(body.too_deep(span.clone()));
        }
        self.depth += 1;
        check(self);
        self.depth -= 1;
    }

    fn resolve(
        &mut self,
        body: &Body<'_>,
        segments: &[String],
        span: &Span,
    ) -> Option<Resolved<'a>> {
        let unresolved = match self.scope.resolve(segments, &self.items) {
            Ok(resolved) => return Some(resolved),
            Err(unresolved) => unresolved,
        };
        let what =
            if unresolved.code == Code::UnreadKey { "unread key" } else { "unknown placeholder" };
        let fault = self.fault(unresolved.code, body, span, what).with_label(unresolved.label);
        self.faults.push(match unresolved.help {
            Some(help) => fault.with_help(help),
            None => body.offer_literal(fault, span.start, &segments.join(".")),
        });
        None
    }

    fn wrong_type<T>(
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

    fn fault(&self, code: Code, body: &Body<'_>, span: &Span, what: &str) -> Diagnostic {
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

    /// Warnings alone never end the check, since the template would then be used half built.
    fn has_too_many_errors(&self) -> bool {
        self.stopped
            || (self.faults.len() >= MAX_PER_FILE && self.faults.iter().any(Diagnostic::is_error))
    }

    fn stop(&mut self, fault: Diagnostic) {
        if !self.stopped {
            self.faults.push(fault);
        }
        self.stopped = true;
    }
}

/// Why a placeholder may be absent, and the test that would make sure of it.
fn explain(gap: &Gap<'_>, segments: &[String]) -> (String, String) {
    let (Some(ty @ Type::Enum { variants, .. }), [owner @ .., field]) =
        (gap.within, &segments[..gap.segments])
    else {
        let name = segments[..gap.segments].join(".");
        return (format!("`{name}` may be absent here"), name);
    };
    let holders = variants.iter().zip(ty.cases(field)).filter(|(_, (_, has))| *has);
    let holders: Vec<_> = holders.map(|((rust, _), _)| rust.as_str()).collect();
    let owner = owner.join(".");
    let label = format!(
        "`{field}` is a field only of {}, and `{owner}` may be another variant here",
        listing(holders.iter().copied())
    );
    (label, format!("{owner} == {}", holders.join(" | ")))
}
