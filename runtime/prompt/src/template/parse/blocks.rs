//! Pairs each block's opening tag with its `else` and its end.

use std::mem;

use super::{Parser, Stop};
use crate::template::MAX_DEPTH;
use crate::template::tag::{BlockKind, Condition};
use crate::template::tree::{Arm, Node, Span};
use crate::{Code, Fix};

pub(super) struct Open {
    pub(super) kind: BlockKind,
    pub(super) span: Span,
    /// Absent for a block that `literal` keeps as text, together with its `else` and its end.
    pub(super) active: Option<ActiveBlock>,
}

pub(super) struct ActiveBlock {
    outer: Vec<Node>,
    arms: Vec<Arm>,
    in_else: bool,
}

impl Parser<'_> {
    pub(super) fn open(
        &mut self,
        kind: BlockKind,
        condition: Condition,
        span: Span,
    ) -> Result<(), Stop> {
        if self.open.len() >= MAX_DEPTH {
            self.faults.push(self.body.too_deep(span));
            return Err(Stop);
        }
        let arms = vec![Arm { condition, span: span.clone(), nodes: Vec::new() }];
        let active = ActiveBlock { outer: mem::take(&mut self.nodes), arms, in_else: false };
        self.open.push(Open { kind, span, active: Some(active) });
        Ok(())
    }

    pub(super) fn next_arm(
        &mut self,
        condition: Option<Condition>,
        span: Span,
    ) -> Result<(), Stop> {
        let Some(Open { kind, active: Some(active), .. }) = self.open.last_mut() else {
            let fix = Some(self.removal(&span));
            return Err(self.unbalanced(
                span,
                "is outside any block",
                "no block is open here",
                fix,
            ));
        };
        if active.in_else {
            return Err(self.unbalanced(
                span,
                "follows another `else`",
                "this block has had its `else`",
                None,
            ));
        }
        if *kind == BlockKind::Each && condition.is_some() {
            return Err(self.unbalanced(
                span,
                "is in an `#each`",
                "an `#each` takes only a plain `else`",
                None,
            ));
        }
        active.end_arm(mem::take(&mut self.nodes));
        active.in_else = condition.is_none();
        active.arms.extend(condition.map(|condition| Arm { condition, span, nodes: Vec::new() }));
        Ok(())
    }

    pub(super) fn close(&mut self, kind: BlockKind, span: Span) -> Result<(), Stop> {
        let mut active = match self.open.pop() {
            Some(Open { kind: opened, active: Some(active), .. }) if opened == kind => active,
            Some(open) => {
                let line = self.text[..open.span.start].matches('\n').count() + 1;
                let label = format!("{} of line {line} is still open", self.body.quote(&open.span));
                let fix = Fix::write(span.clone(), &format!("{{{{/{}}}}}", open.kind.keyword()));
                return Err(self.unbalanced(span, "closes the wrong block", label, Some(fix)));
            }
            None => {
                let fix = Some(self.removal(&span));
                return Err(self.unbalanced(span, "closes nothing", "no block is open here", fix));
            }
        };
        let mut otherwise = mem::replace(&mut self.nodes, mem::take(&mut active.outer));
        if !active.in_else {
            active.end_arm(mem::take(&mut otherwise));
        }
        self.nodes.push(match active.arms.pop_if(|_| kind == BlockKind::Each) {
            Some(arm) => Node::Each { arm, otherwise },
            None => Node::If { arms: active.arms, otherwise },
        });
        Ok(())
    }

    fn removal(&self, span: &Span) -> Fix {
        Fix::edit("Remove the tag", self.line_of_its_own(span).unwrap_or(span.clone()), "")
    }

    /// Ends a block with the file, if its tag has a line of its own, and else with that line.
    pub(super) fn closing(&self, open: &Open) -> Fix {
        let (tag, rest) =
            (format!("{{{{/{}}}}}", open.kind.keyword()), &self.text[open.span.end..]);
        let (end, text) = match self.line_of_its_own(&open.span) {
            Some(_) if self.text.ends_with('\n') => (self.text.len(), format!("{tag}\n")),
            Some(_) => (self.text.len(), format!("\n{tag}")),
            None => (open.span.end + rest.find('\n').unwrap_or(rest.len()), tag.clone()),
        };
        Fix::edit(format!("Add `{tag}`"), end..end, &text)
    }

    pub(super) fn unbalanced(
        &mut self,
        span: Span,
        what: &str,
        label: impl AsRef<str>,
        fix: Option<Fix>,
    ) -> Stop {
        let message = format!("{} {what}", self.body.quote(&span));
        let mut fault = self
            .body
            .source
            .fault(Code::Unbalanced, span.clone(), message)
            .with_label(label)
            .with_fixes(fix);
        if self.body.is_code(span.start) {
            fault = fault
                .with_help(
                    "to keep it as text, write `\\{{`, or put `literal: code` in the frontmatter",
                )
                .with_fixes([Fix::escape(span.start)]);
        }
        self.faults.push(fault);
        Stop
    }
}

impl ActiveBlock {
    fn end_arm(&mut self, nodes: Vec<Node>) {
        if let Some(arm) = self.arms.last_mut() {
            arm.nodes = nodes;
        }
    }
}
