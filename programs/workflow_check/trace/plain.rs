//! Code that takes a value for a number or a text, which is evidence of what the value is.

use super::machine::Machine;
use super::{Atom, Kind, Outside, Value};
use crate::workflow_check::js::tree::Expr;

impl Machine<'_> {
    pub(super) fn take_for_plain(&mut self, value: &Value) {
        let Some(read) = value.read else { return };
        let is_record = |atom: &Atom| {
            matches!(*atom, Atom::Object(id) if self.heap[id].kind == Kind::Record
                && !self.is_placeholder(id)
                && !self.heap[id].fields.contains_key("toString"))
        };
        match value.atoms[..] {
            [] => {}
            [Atom::Traced(Outside { id, is_item: false })] => {
                self.log.traced[id].plain_reads.push(read);
            }
            _ => self.log.reads[read].is_record_as_plain |= value.atoms.iter().all(is_record),
        }
    }

    /// `left === right`.
    pub(super) fn compare(&mut self, left: &Expr, right: &Expr) -> Value {
        if let (Expr::TypeOf(operand), Expr::Text(name, _)) = (left, right) {
            let value = self.type_of(operand);
            if matches!(&**name, "boolean" | "number" | "string") {
                self.take_for_plain(&value);
            }
            return Value::plain();
        }
        let value = self.evaluate(left);
        self.evaluate(right);
        if matches!(right, Expr::Text(..)) {
            self.take_for_plain(&value);
        }
        if let Some(read) = value.read {
            self.log.reads[read].is_flag |= right.is_flag_value();
        }
        Value::plain()
    }

    /// Follows `typeof operand`, and returns the operand.
    pub(super) fn type_of(&mut self, operand: &Expr) -> Value {
        // It is the one way to ask for a name that may not be declared.
        let value = match operand {
            Expr::Variable(name, span) => self.look_up(name, *span),
            operand => self.evaluate(operand),
        };
        self.allow_either_shape(&value);
        value
    }
}
