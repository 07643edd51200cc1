//! JavaScript reduced to how data moves through it. Arithmetic, the kinds of loop and `await` are
//! gone, and declarations have been hoisted.

use std::rc::Rc;

use oxc_span::Span;

pub(crate) type Name = Rc<str>;

/// A job as OpenFn compiles it: each top-level call is an operation, and the rest runs before any.
pub(crate) struct Program {
    pub setup: Block,
    pub operations: Vec<(Expr, Span)>,
    /// The imports of anything but an adaptor.
    pub foreign_imports: Vec<Span>,
    /// The names that its imports bind.
    pub imported: Vec<Name>,
    /// The statements of calls that are joined by commas, which OpenFn does not take for operations.
    pub joined_calls: Vec<Span>,
}

#[derive(Default)]
pub(crate) struct Block {
    pub variables: Vec<Name>,
    pub statements: Vec<Statement>,
}

#[derive(Default)]
pub(crate) enum Statement {
    #[default]
    Empty,
    Expr(Expr),
    Block(Block),
    /// `if`, `switch` and `try`: any of the arms may run, or none.
    Branch {
        tests: Vec<Expr>,
        arms: Vec<Statement>,
    },
    /// `item` takes each member of a list in turn.
    Loop {
        item: Option<(Pattern, Expr)>,
        body: Vec<Statement>,
    },
    Return(Expr),
    Throw(Expr),
    /// `break` or `continue`.
    Jump,
}

#[derive(Default)]
pub(crate) enum Expr {
    /// `null` or `undefined`.
    #[default]
    Nothing,
    Text(Name, Span),
    /// A number, boolean or string, computed from these operands.
    Plain(Vec<Expr>),
    /// The same, where each operand must be a plain value too: arithmetic, and text with `${…}`.
    Formula(Vec<Expr>),
    /// `a === b`, `a != b` and the like.
    Equality(Box<[Expr; 2]>),
    /// A test of whether the operand is there: `!x`, `x == null`.
    Probe(Box<Expr>),
    /// `typeof x`.
    TypeOf(Box<Expr>),
    /// `name in object`.
    Has(Box<[Expr; 2]>),
    Regex,
    /// A value that is not followed, and that may do anything with these operands.
    Unknown(Vec<Expr>),
    Variable(Name, Span),
    /// OpenFn's lazy state operator, `$`, and whether it stands where OpenFn accepts it.
    LazyState {
        span: Span,
        well_placed: bool,
    },
    /// An argument that mentions `$`, which an operation works out when it runs.
    Lazy(Rc<Expr>),
    Member(Box<Member>),
    Call(Box<Call>),
    New(Box<Call>),
    Object(Vec<Property>),
    List(Vec<Expr>),
    /// `...x` in a list or among arguments.
    Spread(Box<Expr>),
    Function(Rc<Function>),
    /// `a || b` and `a ?? b`.
    Fallback(Box<[Expr; 2]>),
    /// `test ? a : b`. `a && b` is a choice between `b` and nothing.
    Choice(Box<[Expr; 3]>),
    Sequence(Vec<Expr>),
    Assign(Box<(Pattern, Expr)>),
    /// `a ??= b`, `a += b` and the like: `a` keeps its value or takes the other.
    Update(Box<[Expr; 2]>),
    Delete(Box<Member>),
}

pub(crate) struct Member {
    pub object: Expr,
    pub key: Key,
    pub optional: bool,
}

pub(crate) enum Key {
    Named(Name, Span),
    Computed(Expr),
}

pub(crate) struct Call {
    pub callee: Expr,
    pub arguments: Vec<Expr>,
    pub span: Span,
}

pub(crate) enum Property {
    Field(Key, Expr),
    Spread(Expr),
}

/// What a value can be assigned or bound to.
#[derive(Default)]
pub(crate) enum Pattern {
    #[default]
    Ignored,
    Variable(Name),
    Member(Box<Member>),
    Object {
        fields: Vec<(Key, Pattern)>,
        rest: Box<Pattern>,
    },
    List {
        items: Vec<Pattern>,
        rest: Box<Pattern>,
    },
    Default(Box<(Pattern, Expr)>),
}

pub(crate) struct Function {
    pub parameters: Vec<Pattern>,
    pub rest: Pattern,
    /// The parameters' variables are among the block's.
    pub body: Block,
    pub is_arrow: bool,
    /// Whether it returns its first argument, a copy of that, or nothing. Given to an operation,
    /// such a function is a callback, where any other works out an argument.
    pub is_callback: bool,
    pub span: Span,
}

impl Program {
    pub(super) fn into_expression(mut self) -> Option<Expr> {
        match (self.operations.pop(), self.setup.statements.pop()) {
            (Some((expression, _)), None) | (None, Some(Statement::Expr(expression))) => {
                let alone = self.operations.is_empty() && self.setup.statements.is_empty();
                alone.then_some(expression)
            }
            _ => None,
        }
    }
}

impl Expr {
    /// Whether both compare something with the same text, as `a.sex === 'F'` and `a.gender === 'F'` do.
    pub(crate) fn is_same_test_as(&self, other: &Self) -> bool {
        let (Self::Equality(own), Self::Equality(other)) = (self, other) else { return false };
        matches!((&**own, &**other), ([_, Self::Text(a, _)], [_, Self::Text(b, _)]) if a == b)
    }

    /// Whether it is `true`, a number, `'yes'` or the like, with which a flag is compared.
    pub(crate) fn is_flag_value(&self) -> bool {
        match self {
            Self::Plain(operands) => operands.is_empty(),
            Self::Text(text, _) => ["0", "1", "false", "n", "no", "true", "y", "yes"]
                .iter()
                .any(|it| it.eq_ignore_ascii_case(text)),
            _ => false,
        }
    }

    /// Whether it looks a value up, where another kind of expression would test or compute one.
    pub(crate) fn is_lookup(&self) -> bool {
        matches!(self, Self::Member(_) | Self::Call(_) | Self::Variable(..) | Self::Fallback(_))
    }
}

impl Function {
    pub(crate) fn first_parameter_is(&self, name: &str) -> bool {
        matches!(self.parameters.first(), Some(Pattern::Variable(first)) if &**first == name)
    }
}
