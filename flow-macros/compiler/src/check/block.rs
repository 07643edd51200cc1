//! The headers of blocks: a `for`'s list, a `repeat`'s `until`, and the bounds of both.

use super::{Checker, Result};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Bound, Domain, Kind, NodeId, Number, Pace, SlotId, Ty};
use crate::syntax;

impl Checker<'_> {
    pub(super) fn resolve_for(
        &mut self,
        id: NodeId,
        written: &syntax::Path,
        written_pace: &Pace<syntax::Path>,
    ) -> Result<()> {
        let resolved = match written_pace {
            Pace::Together => Ok(Pace::Together),
            Pace::InOrder => Ok(Pace::InOrder),
            Pace::Limit(limit) => self.bound(id, limit, "`limit`").map(Pace::Limit),
        };
        let (path, ty) = self.path(id, self.flow.nodes[id].scope, written)?;
        let Ty::List(entry) = ty.present() else {
            let fields = match *ty.present() {
                Ty::Declared(id, _) => self.flow.types[id].fields.as_slice(),
                _ => &[],
            };
            let help = match fields.iter().find(|field| matches!(field.ty, Ty::List(_))) {
                Some(field) => format!("did you mean `{written}.{}`?", field.name),
                None => "name a `Vec`".to_owned(),
            };
            return Err(self.wrong_type(written, &ty, "a `for` needs a list", help));
        };
        if let Kind::For { list, item, pace, .. } = &mut self.flow.nodes[id].kind {
            *list = Some(path);
            self.flow.slots[*item].ty = (**entry).clone();
            *pace = resolved?;
        }
        Ok(())
    }

    pub(super) fn resolve_repeat(
        &mut self,
        id: NodeId,
        written_rounds: &Bound<syntax::Path>,
        written: &syntax::Condition,
    ) -> Result<()> {
        let bound = self.bound(id, written_rounds, "`repeat`");
        let condition = self.condition(id, Some(id), written)?;
        if let Kind::Repeat { rounds, until, .. } = &mut self.flow.nodes[id].kind {
            *until = Some(condition);
            *rounds = bound?;
        }
        Ok(())
    }

    fn bound(
        &mut self,
        id: NodeId,
        bound: &Bound<syntax::Path>,
        of: &str,
    ) -> Result<Bound<SlotId>> {
        let written = match bound {
            &Bound::Fixed(count) => return Ok(Bound::Fixed(count)),
            Bound::Given(written) => written,
        };
        let (path, ty) = self.path(id, self.flow.nodes[id].scope, written)?;
        let slot = &mut self.flow.slots[path.read.slot];
        let one = Number::Integer(1);
        let (problem, help) = match Domain::of(&ty) {
            _ if slot.origin.group().is_none() || !path.steps.is_empty() => (
                "is not one of those".to_owned(),
                "write a number or name an input; a value that a task makes can be tested in a condition".to_owned(),
            ),
            _ if slot.origin.is_optional() => {
                ("may be absent".to_owned(), format!("give it a default, as in `{}: u32 = 3`", slot.name))
            }
            Some(Domain::Integer { signed: false, .. }) if slot.range[1].is_some_and(|most| most < one) => {
                ("can only be 0".to_owned(), "raise the `max` of its `range`".to_owned())
            }
            Some(Domain::Integer { signed: false, .. }) => {
                // A run that is given 0 does not start.
                slot.range[0] = slot.range[0].filter(|&least| least > one).or(Some(one));
                return Ok(Bound::Given(path.read.slot));
            }
            _ => (format!("has type `{ty}`"), "make it a `u32`".to_owned()),
        };
        let message = format!(
            "a {of} takes its bound from an unsigned input, trait or flag, and `{written}` {problem}"
        );
        Err(self.report(Diagnostic::new(Code::BadBlock, written.place(), message).help(help)))
    }
}
