//! Lowers the top level of a job, where OpenFn's compiler tells operations from other code.

use oxc_ast::ast::{self, Expression, Statement};
use oxc_span::{GetSpan, Span};

use super::Lowering;
use super::tree::Program;

impl Lowering {
    pub(super) fn program(&mut self, program: &ast::Program) -> Program {
        let mut operations = Vec::new();
        let mut others = Vec::new();
        for statement in &program.body {
            match operations_in(statement) {
                Some(calls) => operations.extend(calls.iter().map(|op| (self.expr(op), op.span()))),
                None => others.push(statement),
            }
        }
        let mut setup = self.block(others);
        setup.variables.append(&mut self.function.vars);
        let imports = program.body.iter().filter_map(|statement| match statement {
            Statement::ImportDeclaration(import) => Some(import),
            _ => None,
        });
        let foreign = imports.clone().filter(|it| !it.source.value.starts_with("@openfn/"));
        let specifiers = imports.flat_map(|it| it.specifiers.iter().flatten());
        Program {
            setup,
            operations,
            foreign_imports: foreign.map(|it| it.span).collect(),
            imported: specifiers.map(|it| it.local().name.as_str().into()).collect(),
            joined_calls: program.body.iter().filter_map(joined_calls).collect(),
        }
    }
}

/// The operations of a top-level statement: a call, or the list that compiled code exports.
fn operations_in<'s, 'a>(statement: &'s Statement<'a>) -> Option<Vec<&'s Expression<'a>>> {
    match statement {
        Statement::ExpressionStatement(it) => {
            matches!(it.expression, Expression::CallExpression(_)).then(|| vec![&it.expression])
        }
        Statement::ExportDefaultDeclaration(export) => match export.declaration.as_expression()? {
            Expression::ArrayExpression(list) => {
                Some(list.elements.iter().filter_map(|item| item.as_expression()).collect())
            }
            _ => None,
        },
        _ => None,
    }
}

/// The place of a statement such as `get(…), fn(…)`.
fn joined_calls(statement: &Statement) -> Option<Span> {
    let Statement::ExpressionStatement(statement) = statement else { return None };
    let Expression::SequenceExpression(sequence) = &statement.expression else { return None };
    let may_be_operation = |part: &Expression| {
        let Expression::CallExpression(call) = part else { return false };
        !call.callee.as_member_expression().is_some_and(|it| it.object().is_specific_id("console"))
    };
    sequence.expressions.iter().any(may_be_operation).then_some(sequence.span)
}
