//! Checks a tree against the types in its scope, and turns it into ops.

mod faults;
mod partials;

pub(crate) use self::partials::Partials;
use super::known::Known;
use super::notes::{CURSOR, Notes};
use super::offers::Site;
use super::op::{OneOf, Op, Test};
use super::resolve::Resolved;
use super::scope::Scope;
use super::tree::{Arm, Body, Document, Ending, Node, Span};
use super::{MAX_DEPTH, Template};
use crate::diagnostic::MAX_PER_FILE;
use crate::{Claim, Code, Diagnostic, Type};

/// Room in the output for one value.
const BYTES_PER_VALUE: usize = 64;

pub(crate) struct Checker<'c, 'a, 'f> {
    scope: &'c Scope<'a>,
    partials: Option<&'c mut dyn Partials<'f>>,
    notes: Option<&'c Notes>,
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
        notes: Option<&'c Notes>,
        faults: &'c mut Vec<Diagnostic>,
    ) -> Self {
        Checker {
            scope,
            partials,
            notes,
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
        if let Some(notes) = self.notes.filter(|_| segments == [CURSOR]) {
            let mut partials = self.partials.as_ref().map(|all| all.names()).unwrap_or_default();
            partials.retain(|name| self.including.iter().all(|outer| outer != name));
            notes.reach(&self.site(), &partials);
            return None;
        }
        let resolved = self.resolve(body, segments, &[], span)?;
        if matches!(resolved.ty, Type::Secret) {
            let fault = self.fault(Code::SecretPrinted, body, span, "a secret is printed by");
            let help = format!(
                "test it with `{{{{#if {}}}}}`; the agent finds it in its environment",
                segments[0]
            );
            self.faults.push(fault.with_label("a secret never reaches a prompt").with_help(help));
        } else if let Some(gap) = self.known.gap(&resolved) {
            self.faults.push(self.may_be_absent(body, span, segments, gap));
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
        let Resolved { place, ty, .. } =
            self.resolve(body, &condition.subject, &condition.variants, span)?;
        let one_of = match ty {
            _ if condition.variants.is_empty() => None,
            Type::Enum { data, view, .. } => {
                let mut variants = Vec::new();
                for (at, wanted) in condition.variants.iter().enumerate() {
                    let Some((_, json)) = ty.variant(wanted) else {
                        self.faults.push(self.unknown_variant(body, span, condition, at, ty));
                        return None;
                    };
                    variants.push(json.clone());
                }
                let tag = data.as_ref().map(|data| data.tag.clone());
                Some(OneOf { view: *view, tag, variants })
            }
            _ => return self.wrong_type(body, span, &condition.subject, ty, "an enum"),
        };
        Some((Test { place, one_of, negated: condition.negated }, ty))
    }

    fn each(
        &mut self,
        body: &Body<'_>,
        Arm { condition, span, nodes }: &Arm,
        otherwise: &[Node],
    ) -> Option<Op> {
        let Resolved { place, ty, .. } = self.resolve(body, &condition.subject, &[], span)?;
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

    fn site(&self) -> Site<'_, 'a> {
        Site { scope: self.scope, known: &self.known, items: &self.items }
    }

    /// `variants` are those that the tag compares the value with.
    fn resolve(
        &mut self,
        body: &Body<'_>,
        segments: &[String],
        variants: &[String],
        span: &Span,
    ) -> Option<Resolved<'a>> {
        if let Some(notes) = self.notes {
            notes.add_tag(&self.site(), &body.source, span, segments, variants);
        }
        let resolved = self.scope.resolve(segments, &self.items);
        resolved.map_err(|why| self.faults.push(self.unresolved(body, span, segments, why))).ok()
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
