//! Shows that the conditions of two edges cannot both hold, from what each says of the same value.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use oxc_allocator::Allocator;
use oxc_ast::ast::{BinaryOperator, Expression, LogicalOperator, UnaryOperator};
use oxc_parser::Parser;
use oxc_span::{GetSpan, SourceType};

/// `false` means only that it could not be shown.
pub(super) fn exclude_each_other(a: &str, b: &str) -> bool {
    let (Some((a, _)), Some((b, not_b))) = (Test::parse(a), Test::parse(b)) else { return false };
    a == not_b || a.excludes(&b) || b.excludes(&a)
}

/// A condition, with each `!` moved inwards.
#[derive(PartialEq)]
enum Test {
    Both(Box<[Test; 2]>),
    Either(Box<[Test; 2]>),
    Of { subject: String, claim: Claim },
}

#[derive(PartialEq)]
enum Claim {
    Truthy(bool),
    /// The subject stands in one of these orders to the operand.
    Compares(Vec<Ordering>, Operand),
}

#[derive(PartialEq)]
enum Operand {
    Number(f64),
    /// Any other literal.
    Literal {
        text: String,
        is_truthy: bool,
    },
    Code(String),
}

impl Test {
    /// The test, and its opposite.
    fn parse(code: &str) -> Option<(Self, Self)> {
        let arena = Allocator::default();
        let expression = Parser::new(&arena, code, SourceType::mjs()).parse_expression().ok()?;
        Some((Self::of(&expression, true, code), Self::of(&expression, false, code)))
    }

    /// The test that `expression` holds, or that it does not.
    fn of(expression: &Expression, holds: bool, code: &str) -> Self {
        match expression.without_parentheses() {
            Expression::UnaryExpression(not) if not.operator == UnaryOperator::LogicalNot => {
                Self::of(&not.argument, !holds, code)
            }
            Expression::LogicalExpression(it) if it.operator != LogicalOperator::Coalesce => {
                let sides = Box::new([&it.left, &it.right].map(|side| Self::of(side, holds, code)));
                if (it.operator == LogicalOperator::And) == holds {
                    Self::Both(sides)
                } else {
                    Self::Either(sides)
                }
            }
            Expression::BinaryExpression(it) if let Some(wanted) = orders(it.operator) => {
                let orders = [Less, Equal, Greater]
                    .into_iter()
                    .filter(|order| wanted.contains(order) == holds);
                let claim = Claim::Compares(orders.collect(), Operand::of(&it.right, code));
                Self::Of { subject: spelling(&it.left, code), claim }
            }
            other => Self::Of { subject: spelling(other, code), claim: Claim::Truthy(holds) },
        }
    }

    fn excludes(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Either(sides), test) | (test, Self::Either(sides)) => {
                sides.iter().all(|side| side.excludes(test))
            }
            (Self::Both(sides), test) | (test, Self::Both(sides)) => {
                sides.iter().any(|side| side.excludes(test))
            }
            (Self::Of { subject: a, claim: of_a }, Self::Of { subject: b, claim: of_b }) => {
                a == b && of_a.excludes(of_b)
            }
        }
    }
}

impl Claim {
    fn excludes(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Compares(a, to_a), Self::Compares(b, to_b)) => match (to_a, to_b) {
                _ if to_a == to_b => !a.iter().any(|order| b.contains(order)),
                (Operand::Number(to_a), Operand::Number(to_b)) => {
                    let (low, high) = if to_a < to_b { (a, b) } else { (b, a) };
                    !low.contains(&Greater) && !high.contains(&Less)
                }
                (Operand::Code(_), _) | (_, Operand::Code(_)) => false,
                _ => *a == [Equal] && *b == [Equal],
            },
            _ => self.truth().zip(other.truth()).is_some_and(|(a, b)| a != b),
        }
    }

    /// Whether the subject is truthy, if the claim settles that.
    fn truth(&self) -> Option<bool> {
        match self {
            Self::Truthy(truth) => Some(*truth),
            Self::Compares(orders, operand) => match (&orders[..], operand) {
                ([Equal], Operand::Literal { is_truthy, .. }) => Some(*is_truthy),
                ([Equal], Operand::Number(number)) => Some(*number != 0.0),
                ([Greater], Operand::Number(number)) if *number >= 0.0 => Some(true),
                ([Equal, Greater], Operand::Number(number)) if *number > 0.0 => Some(true),
                _ => None,
            },
        }
    }
}

impl Operand {
    fn of(expression: &Expression, code: &str) -> Self {
        let literal = |text: String, is_truthy| Self::Literal { text, is_truthy };
        match expression.without_parentheses() {
            Expression::NumericLiteral(number) => Self::Number(number.value),
            Expression::StringLiteral(it) => {
                literal(format!("'{}'", it.value), !it.value.is_empty())
            }
            Expression::BooleanLiteral(it) => literal(it.value.to_string(), it.value),
            Expression::NullLiteral(_) => literal("null".to_owned(), false),
            other => Self::Code(spelling(other, code)),
        }
    }
}

fn orders(operator: BinaryOperator) -> Option<&'static [Ordering]> {
    Some(match operator {
        BinaryOperator::Equality | BinaryOperator::StrictEquality => &[Equal],
        BinaryOperator::Inequality | BinaryOperator::StrictInequality => &[Less, Greater],
        BinaryOperator::LessThan => &[Less],
        BinaryOperator::LessEqualThan => &[Less, Equal],
        BinaryOperator::GreaterThan => &[Greater],
        BinaryOperator::GreaterEqualThan => &[Equal, Greater],
        _ => return None,
    })
}

/// The same for `a?.b` as for `a.b`.
fn spelling(expression: &Expression, code: &str) -> String {
    expression.without_parentheses().span().source_text(code).replace("?.", ".")
}
