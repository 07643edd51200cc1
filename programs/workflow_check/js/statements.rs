//! Lowers functions and statements, and hoists what they declare.

use std::mem;
use std::rc::Rc;

use oxc_ast::ast;
use oxc_span::{GetSpan, Span};
use rustc_hash::FxHashSet;

use super::tree::{Block, Expr, Function, Name, Pattern, Property, Statement};
use super::{Enclosing, Lowering};

impl Lowering {
    pub(super) fn function(&mut self, function: &ast::Function) -> Expr {
        let statements = function.body.as_ref().map_or(&[][..], |body| &body.statements);
        let mut lowered =
            self.callable(&function.params, function.span, |this| this.block(statements));
        if function.generator {
            lowered.body.statements.push(Statement::Return(Expr::Unknown(Vec::new())));
        }
        Expr::Function(Rc::new(Function { is_arrow: false, ..lowered }))
    }

    pub(super) fn arrow(&mut self, arrow: &ast::ArrowFunctionExpression) -> Expr {
        Expr::Function(Rc::new(self.callable(
            &arrow.params,
            arrow.span,
            |this| match &arrow.body {
                ast::ArrowFunctionBody::FunctionBody(body) => this.block(&body.statements),
                body => Block {
                    variables: Vec::new(),
                    statements: vec![this.returned(body.as_expression())],
                },
            },
        )))
    }

    fn callable(
        &mut self,
        declared: &ast::FormalParameters,
        span: Span,
        body: impl FnOnce(&mut Self) -> Block,
    ) -> Function {
        let parameters: Vec<Pattern> = (declared.items.iter())
            .map(|item| {
                let pattern = self.binding(&item.pattern);
                self.with_default(pattern, item.initializer.as_deref())
            })
            .collect();
        let rest = self.rest(declared.rest.as_ref().map(|rest| &rest.rest));
        let mut vars = Vec::new();
        parameters.iter().chain([&rest]).for_each(|pattern| pattern.variables(&mut vars));
        let state = parameters.first().and_then(Pattern::remainder);
        let outer =
            mem::replace(&mut self.function, Enclosing { vars, state, ..Enclosing::default() });
        let mut body = body(self);
        let mut own = mem::replace(&mut self.function, outer);
        body.variables.append(&mut own.vars);
        let is_callback = own.returns_state || !own.returns_value;
        Function { parameters, rest, body, is_arrow: true, is_callback, span }
    }

    fn returned(&mut self, value: Option<&ast::Expression>) -> Statement {
        let value = self.optional(value);
        let state = self.function.state.as_ref();
        self.function.returns_state |= state.is_some_and(|state| passes_on(&value, state));
        self.function.returns_value |= !matches!(value, Expr::Nothing);
        Statement::Return(value)
    }

    pub(super) fn block<'s, 'a: 's>(
        &mut self,
        body: impl IntoIterator<Item = &'s ast::Statement<'a>>,
    ) -> Block {
        let (mut variables, mut functions, mut statements) = (Vec::new(), Vec::new(), Vec::new());
        let mut lexical = FxHashSet::default();
        for statement in body {
            let declaration = match statement {
                ast::Statement::ExportDeclaration(export) => Some(&export.declaration),
                _ => statement.as_declaration(),
            };
            let Some(declaration) = declaration else {
                statements.push(self.statement(statement));
                continue;
            };
            let known = variables.len();
            let lowered = self
                .nested(declaration.span(), |this| this.declaration(declaration, &mut variables));
            if let ast::Declaration::FunctionDeclaration(_) = declaration {
                functions.push(lowered);
                continue;
            }
            statements.push(lowered);
            if let Some(name) =
                variables[known..].iter().find(|&name| !lexical.insert(name.clone()))
            {
                self.refuse(declaration.span(), format!("`{name}` has already been declared"));
            }
        }
        functions.append(&mut statements);
        Block { variables, statements: functions }
    }

    /// The assignments that a declaration makes. Names that belong to its block go to `names`.
    fn declaration(&mut self, declaration: &ast::Declaration, names: &mut Vec<Name>) -> Statement {
        let (id, value) = match declaration {
            ast::Declaration::VariableDeclaration(variables) => {
                return self.variables(variables, names);
            }
            ast::Declaration::FunctionDeclaration(function) => {
                (&function.id, self.function(function))
            }
            ast::Declaration::ClassDeclaration(class) => (&class.id, Expr::Unknown(Vec::new())),
            _ => return Statement::Empty,
        };
        let Some(id) = id else { return Statement::Empty };
        let name = Name::from(id.name.as_str());
        names.push(name.clone());
        Statement::Expr(Expr::Assign(Box::new((Pattern::Variable(name), value))))
    }

    fn variables(
        &mut self,
        declaration: &ast::VariableDeclaration,
        names: &mut Vec<Name>,
    ) -> Statement {
        let outer = mem::replace(&mut self.in_argument, false);
        let mut assignments = Vec::new();
        for declarator in &declaration.declarations {
            let pattern = self.declare(declaration, &declarator.id, names);
            if let Some(value) = &declarator.init {
                assignments.push(Expr::Assign(Box::new((pattern, self.expr(value)))));
            }
        }
        self.in_argument = outer;
        Statement::Expr(Expr::Sequence(assignments))
    }

    fn declare(
        &mut self,
        declaration: &ast::VariableDeclaration,
        id: &ast::BindingPattern,
        names: &mut Vec<Name>,
    ) -> Pattern {
        let pattern = self.binding(id);
        pattern.variables(if declaration.kind.is_var() { &mut self.function.vars } else { names });
        pattern
    }

    fn statement(&mut self, statement: &ast::Statement) -> Statement {
        use ast::Statement as S;
        let outer = mem::replace(&mut self.in_argument, false);
        let lowered = self.nested(statement.span(), |this| match statement {
            S::ExpressionStatement(it) => Statement::Expr(this.expr(&it.expression)),
            S::BlockStatement(it) => Statement::Block(this.block(&it.body)),
            S::VariableDeclaration(it) => this.variables(it, &mut Vec::new()),
            S::ReturnStatement(it) => this.returned(it.argument.as_ref()),
            S::ThrowStatement(it) => Statement::Throw(this.expr(&it.argument)),
            S::BreakStatement(_) | S::ContinueStatement(_) => Statement::Jump,
            S::LabeledStatement(it) => this.statement(&it.body),
            S::IfStatement(it) => this.if_chain(it),
            S::SwitchStatement(it) => this.switch(it),
            S::TryStatement(it) => this.attempt(it),
            S::WhileStatement(it) => this.repeat(Some(&it.test), &it.body, None),
            S::DoWhileStatement(it) => this.repeat(Some(&it.test), &it.body, None),
            S::ForStatement(it) => this.counted(it),
            S::ForOfStatement(it) => {
                let list = this.expr(&it.right);
                this.for_each(&it.left, list, &it.body)
            }
            S::ForInStatement(it) => {
                let keys = Expr::List(vec![Expr::Plain(vec![this.expr(&it.right)])]);
                this.for_each(&it.left, keys, &it.body)
            }
            _ => Statement::Empty,
        });
        self.in_argument = outer;
        lowered
    }

    fn if_chain(&mut self, mut link: &ast::IfStatement) -> Statement {
        let (mut tests, mut arms) = (Vec::new(), Vec::new());
        loop {
            tests.push(self.expr(&link.test));
            arms.push(self.statement(&link.consequent));
            match &link.alternate {
                Some(ast::Statement::IfStatement(next)) => link = next,
                last => {
                    arms.extend(last.as_ref().map(|last| self.statement(last)));
                    return Statement::Branch { tests, arms };
                }
            }
        }
    }

    fn switch(&mut self, switch: &ast::SwitchStatement) -> Statement {
        let tests = switch.cases.iter().filter_map(|case| case.test.as_ref());
        let operands = self.each([&switch.discriminant].into_iter().chain(tests));
        let arms = switch.cases.iter().map(|case| Statement::Block(self.block(&case.consequent)));
        Statement::Branch { tests: vec![Expr::Plain(operands)], arms: arms.collect() }
    }

    fn attempt(&mut self, attempt: &ast::TryStatement) -> Statement {
        let mut arms = vec![Statement::Block(self.block(&attempt.block.body))];
        if let Some(handler) = &attempt.handler {
            let mut block = self.block(&handler.body.body);
            if let Some(parameter) = &handler.param {
                let pattern = self.binding(&parameter.pattern);
                pattern.variables(&mut block.variables);
                let caught = Expr::Assign(Box::new((pattern, Expr::Unknown(Vec::new()))));
                block.statements.insert(0, Statement::Expr(caught));
            }
            arms.push(Statement::Block(block));
        }
        arms.extend(
            attempt.finalizer.as_ref().map(|last| Statement::Block(self.block(&last.body))),
        );
        Statement::Branch { tests: Vec::new(), arms }
    }

    fn repeat(
        &mut self,
        test: Option<&ast::Expression>,
        body: &ast::Statement,
        step: Option<&ast::Expression>,
    ) -> Statement {
        let test = Statement::Expr(Expr::Probe(Box::new(self.optional(test))));
        let body = vec![test, self.statement(body), Statement::Expr(self.optional(step))];
        Statement::Loop { item: None, body }
    }

    fn counted(&mut self, it: &ast::ForStatement) -> Statement {
        let mut variables = Vec::new();
        let first = match &it.init {
            Some(ast::ForStatementInit::VariableDeclaration(init)) => {
                self.variables(init, &mut variables)
            }
            init => {
                Statement::Expr(self.optional(init.as_ref().and_then(|init| init.as_expression())))
            }
        };
        let rounds = self.repeat(it.test.as_ref(), &it.body, it.update.as_ref());
        Statement::Block(Block { variables, statements: vec![first, rounds] })
    }

    fn for_each(
        &mut self,
        left: &ast::ForStatementLeft,
        list: Expr,
        body: &ast::Statement,
    ) -> Statement {
        let mut variables = Vec::new();
        let item = match left {
            ast::ForStatementLeft::VariableDeclaration(it) => {
                it.declarations.first().map(|first| self.declare(it, &first.id, &mut variables))
            }
            _ => left.as_assignment_target().map(|target| self.target(target)),
        };
        let item = Some((item.unwrap_or_default(), list));
        let rounds = Statement::Loop { item, body: vec![self.statement(body)] };
        Statement::Block(Block { variables, statements: vec![rounds] })
    }
}

/// Whether `value` is the variable `state`, a copy of it, or what an operation makes of it.
fn passes_on(value: &Expr, state: &Name) -> bool {
    match value {
        Expr::Variable(name, _) => name == state,
        Expr::Object(properties) => (properties.iter())
            .any(|property| matches!(property, Property::Spread(it) if passes_on(it, state))),
        Expr::Choice(parts) => parts[1..].iter().any(|arm| passes_on(arm, state)),
        Expr::Call(call) => {
            matches!(call.callee, Expr::Call(_))
                && call.arguments.iter().any(|it| passes_on(it, state))
        }
        _ => false,
    }
}
