//! Lowers expressions.

use std::mem;
use std::rc::Rc;

use oxc_ast::ast::{self, Expression as E};
use oxc_span::GetSpan;

use super::Lowering;
use super::tree::{Call, Expr, Key, Member, Property};

impl Lowering {
    pub(super) fn expr(&mut self, expression: &E) -> Expr {
        self.nested(expression.span(), |this| match expression {
            E::NullLiteral(_) => Expr::Nothing,
            E::BooleanLiteral(_) | E::NumericLiteral(_) | E::BigIntLiteral(_) => {
                Expr::Plain(Vec::new())
            }
            E::RegExpLiteral(_) => Expr::Regex,
            E::StringLiteral(it) => Expr::Text(it.value.as_str().into(), it.span),
            E::TemplateLiteral(it) => match it.single_quasi() {
                Some(text) => Expr::Text(text.as_str().into(), it.span),
                None => formula(this.each(&it.expressions), &it.quasis[0].value.raw, it.span),
            },
            E::TaggedTemplateExpression(it) => Expr::Unknown(this.each(&it.quasi.expressions)),
            E::Identifier(it) => this.identifier(it),
            E::ArrayExpression(it) => this.list(it),
            E::ObjectExpression(it) => this.object(it),
            E::FunctionExpression(it) => this.function(it),
            E::ArrowFunctionExpression(it) => this.arrow(it),
            E::CallExpression(it) => Expr::Call(this.call(&it.callee, &it.arguments, it.span)),
            E::NewExpression(it) => Expr::New(this.call(&it.callee, &it.arguments, it.span)),
            E::ChainExpression(it) => match &it.expression {
                ast::ChainElement::CallExpression(it) => {
                    Expr::Call(this.call(&it.callee, &it.arguments, it.span))
                }
                link => this.maybe_member(link.as_member_expression()),
            },
            E::AwaitExpression(it) => this.expr(&it.argument),
            E::YieldExpression(it) => Expr::Unknown(this.each(&it.argument)),
            E::SequenceExpression(it) => Expr::Sequence(this.each(&it.expressions)),
            E::ConditionalExpression(it) => {
                Expr::Choice(this.all([&it.test, &it.consequent, &it.alternate]))
            }
            E::LogicalExpression(it) if it.operator.is_and() => {
                Expr::Choice(Box::new([this.expr(&it.left), this.expr(&it.right), Expr::Nothing]))
            }
            E::LogicalExpression(it) => Expr::Fallback(this.all([&it.left, &it.right])),
            E::BinaryExpression(it) => this.binary(it),
            E::UnaryExpression(it) => this.unary(it),
            E::UpdateExpression(it) => this.update(&it.argument, Expr::Plain(Vec::new())),
            E::AssignmentExpression(it) => this.assignment(it),
            _ => this.maybe_member(expression.as_member_expression()),
        })
    }

    pub(super) fn optional(&mut self, expression: Option<&E>) -> Expr {
        expression.map(|expression| self.expr(expression)).unwrap_or_default()
    }

    pub(super) fn each<'e, 'a: 'e>(
        &mut self,
        all: impl IntoIterator<Item = &'e E<'a>>,
    ) -> Vec<Expr> {
        all.into_iter().map(|expression| self.expr(expression)).collect()
    }

    fn all<const N: usize>(&mut self, operands: [&E; N]) -> Box<[Expr; N]> {
        Box::new(operands.map(|operand| self.expr(operand)))
    }

    fn identifier(&mut self, identifier: &ast::IdentifierReference) -> Expr {
        match identifier.name.as_str() {
            "undefined" => Expr::Nothing,
            "arguments" => Expr::Unknown(Vec::new()),
            "$" => {
                self.lazy_reads += 1;
                Expr::LazyState { span: identifier.span, well_placed: self.in_argument }
            }
            name => Expr::Variable(self.names.get(name), identifier.span),
        }
    }

    fn list(&mut self, list: &ast::ArrayExpression) -> Expr {
        let items = list.elements.iter().map(|item| match item {
            ast::ArrayExpressionElement::SpreadElement(it) => self.spread(it),
            _ => self.optional(item.as_expression()),
        });
        Expr::List(items.collect())
    }

    fn spread(&mut self, spread: &ast::SpreadElement) -> Expr {
        Expr::Spread(Box::new(self.expr(&spread.argument)))
    }

    fn object(&mut self, object: &ast::ObjectExpression) -> Expr {
        let properties = object.properties.iter().map(|property| match property {
            ast::ObjectPropertyKind::SpreadProperty(it) => {
                Property::Spread(self.expr(&it.argument))
            }
            ast::ObjectPropertyKind::ObjectProperty(it) => {
                let (key, value) = (self.key(&it.key), self.expr(&it.value));
                let accessor = it.kind != ast::PropertyKind::Init;
                Property::Field(key, if accessor { Expr::Unknown(vec![value]) } else { value })
            }
        });
        Expr::Object(properties.collect())
    }

    pub(super) fn key(&mut self, key: &ast::PropertyKey) -> Key {
        match key.static_name() {
            Some(name) => Key::Named(self.names.get(&name), key.span()),
            None => Key::Computed(self.optional(key.as_expression())),
        }
    }

    pub(super) fn member(&mut self, member: &ast::MemberExpression) -> Box<Member> {
        let object = self.expr(member.object());
        let key = match member {
            ast::MemberExpression::StaticMemberExpression(it) => {
                Key::Named(self.names.get(&it.property.name), it.property.span)
            }
            ast::MemberExpression::ComputedMemberExpression(it) => {
                Key::Computed(self.expr(&it.expression))
            }
            ast::MemberExpression::PrivateFieldExpression(_) => Key::Computed(Expr::Nothing),
        };
        Box::new(Member { object, key, optional: member.optional() })
    }

    /// What is no member at this point is `this`, a class, `import()` or the like.
    fn maybe_member(&mut self, member: Option<&ast::MemberExpression>) -> Expr {
        member.map_or(Expr::Unknown(Vec::new()), |member| Expr::Member(self.member(member)))
    }

    fn call(&mut self, callee: &E, arguments: &[ast::Argument], span: oxc_span::Span) -> Box<Call> {
        let callee = self.expr(callee);
        let outer = mem::replace(&mut self.in_argument, true);
        let arguments = arguments.iter().map(|argument| self.argument(argument)).collect();
        self.in_argument = outer;
        Box::new(Call { callee, arguments, span })
    }

    fn argument(&mut self, argument: &ast::Argument) -> Expr {
        if let ast::Argument::SpreadElement(it) = argument {
            return self.spread(it);
        }
        let before = self.lazy_reads;
        let lowered = self.optional(argument.as_expression());
        let lazy = self.lazy_reads > before && !matches!(lowered, Expr::Function(_));
        if lazy { Expr::Lazy(Rc::new(lowered)) } else { lowered }
    }

    fn binary(&mut self, mut binary: &ast::BinaryExpression) -> Expr {
        if binary.operator.is_equality() && binary.right.is_null_or_undefined() {
            return Expr::Probe(Box::new(self.expr(&binary.left)));
        }
        if binary.operator.is_in() {
            return Expr::Has(self.all([&binary.left, &binary.right]));
        }
        if binary.operator.is_equality() {
            return Expr::Equality(self.all([&binary.left, &binary.right]));
        }
        if binary.operator.is_instance_of() {
            return Expr::Plain(self.each([&binary.left, &binary.right]));
        }
        // A long `a + b + c` leans to the left, and is flattened so that it does not count as deep.
        let (span, mut operands) = (binary.span, vec![&binary.right]);
        while let E::BinaryExpression(inner) = &binary.left
            && !(inner.operator.is_equality() || inner.operator.is_relational())
        {
            binary = inner;
            operands.push(&binary.right);
        }
        operands.push(&binary.left);
        let operands = self.each(operands.into_iter().rev());
        let texts = operands.iter().map_while(|operand| match operand {
            Expr::Text(text, _) => Some(&**text),
            _ => None,
        });
        let start: String = texts.collect();
        formula(operands, &start, span)
    }

    fn unary(&mut self, unary: &ast::UnaryExpression) -> Expr {
        match (unary.operator, self.expr(&unary.argument)) {
            (ast::UnaryOperator::Delete, Expr::Member(member)) => Expr::Delete(member),
            (ast::UnaryOperator::LogicalNot, operand) => Expr::Probe(Box::new(operand)),
            (ast::UnaryOperator::Typeof, operand) => Expr::TypeOf(Box::new(operand)),
            (_, operand) => Expr::Plain(vec![operand]),
        }
    }

    fn assignment(&mut self, assignment: &ast::AssignmentExpression) -> Expr {
        let value = self.expr(&assignment.right);
        match assignment.left.as_simple_assignment_target() {
            Some(target) if assignment.operator.is_logical() => self.update(target, value),
            Some(target) if !assignment.operator.is_assign() => {
                self.update(target, Expr::Plain(vec![value]))
            }
            _ => Expr::Assign(Box::new((self.target(&assignment.left), value))),
        }
    }

    fn update(&mut self, target: &ast::SimpleAssignmentTarget, value: Expr) -> Expr {
        let target = match target {
            ast::SimpleAssignmentTarget::AssignmentTargetIdentifier(it) => self.identifier(it),
            _ => self.maybe_member(target.as_member_expression()),
        };
        Expr::Update(Box::new([target, value]))
    }
}

/// Text that is put together from `operands`, and begins with `start`. A query is taken for its
/// start, since that names its columns.
fn formula(operands: Vec<Expr>, start: &str, span: oxc_span::Span) -> Expr {
    let formula = Expr::Formula(operands);
    match start.trim_start().get(.."select".len()) {
        Some(word) if word.eq_ignore_ascii_case("select") => {
            Expr::Sequence(vec![formula, Expr::Text(start.into(), span)])
        }
        _ => formula,
    }
}
