//! Lowers the two kinds of destructuring, in declarations and in assignments, to one.

use oxc_ast::ast;
use oxc_span::GetSpan;

use super::Lowering;
use super::tree::{Key, Name, Pattern};

impl Lowering {
    pub(super) fn binding(&mut self, pattern: &ast::BindingPattern) -> Pattern {
        self.nested(pattern.span(), |this| match pattern {
            ast::BindingPattern::BindingIdentifier(it) => {
                Pattern::Variable(this.names.get(&it.name))
            }
            ast::BindingPattern::ObjectPattern(it) => Pattern::Object {
                fields: (it.properties.iter())
                    .map(|field| (this.key(&field.key), this.binding(&field.value)))
                    .collect(),
                rest: Box::new(this.rest(it.rest.as_deref())),
            },
            ast::BindingPattern::ArrayPattern(it) => Pattern::List {
                items: it.elements.iter().flatten().map(|item| this.binding(item)).collect(),
                rest: Box::new(this.rest(it.rest.as_deref())),
            },
            ast::BindingPattern::AssignmentPattern(it) => {
                let pattern = this.binding(&it.left);
                this.with_default(pattern, Some(&it.right))
            }
        })
    }

    pub(super) fn rest(&mut self, rest: Option<&ast::BindingRestElement>) -> Pattern {
        rest.map(|rest| self.binding(&rest.argument)).unwrap_or_default()
    }

    pub(super) fn with_default(
        &mut self,
        pattern: Pattern,
        default: Option<&ast::Expression>,
    ) -> Pattern {
        match default {
            Some(default) => Pattern::Default(Box::new((pattern, self.expr(default)))),
            None => pattern,
        }
    }

    pub(super) fn target(&mut self, target: &ast::AssignmentTarget) -> Pattern {
        use ast::AssignmentTarget as T;
        self.nested(target.span(), |this| match target {
            T::AssignmentTargetIdentifier(it) => Pattern::Variable(this.names.get(&it.name)),
            T::ObjectAssignmentTarget(it) => Pattern::Object {
                fields: it.properties.iter().map(|field| this.field_target(field)).collect(),
                rest: this.rest_target(it.rest.as_deref()),
            },
            T::ArrayAssignmentTarget(it) => Pattern::List {
                items: it.elements.iter().flatten().map(|item| this.inner_target(item)).collect(),
                rest: this.rest_target(it.rest.as_deref()),
            },
            _ => (target.as_member_expression())
                .map(|member| Pattern::Member(this.member(member)))
                .unwrap_or_default(),
        })
    }

    fn field_target(&mut self, field: &ast::AssignmentTargetProperty) -> (Key, Pattern) {
        match field {
            ast::AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(it) => {
                let name = Name::from(it.binding.name.as_str());
                let key = Key::Named(name.clone(), it.binding.span);
                (key, self.with_default(Pattern::Variable(name), it.init.as_ref()))
            }
            ast::AssignmentTargetProperty::AssignmentTargetPropertyProperty(it) => {
                (self.key(&it.name), self.inner_target(&it.binding))
            }
        }
    }

    fn inner_target(&mut self, target: &ast::AssignmentTargetMaybeDefault) -> Pattern {
        if let ast::AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(it) = target {
            let pattern = self.target(&it.binding);
            return self.with_default(pattern, Some(&it.init));
        }
        target.as_assignment_target().map(|target| self.target(target)).unwrap_or_default()
    }

    fn rest_target(&mut self, rest: Option<&ast::AssignmentTargetRest>) -> Box<Pattern> {
        Box::new(rest.map(|rest| self.target(&rest.target)).unwrap_or_default())
    }
}

impl Pattern {
    /// Adds the variables that the pattern binds to `names`.
    pub(super) fn variables(&self, names: &mut Vec<Name>) {
        match self {
            Self::Ignored | Self::Member(_) => {}
            Self::Variable(name) => names.push(name.clone()),
            Self::Default(inner) => inner.0.variables(names),
            Self::Object { fields, rest } => {
                fields.iter().for_each(|(_, field)| field.variables(names));
                rest.variables(names);
            }
            Self::List { items, rest } => {
                items.iter().for_each(|item| item.variables(names));
                rest.variables(names);
            }
        }
    }

    /// The variable that takes the whole value, or all that is left of it.
    pub(super) fn remainder(&self) -> Option<Name> {
        match self {
            Self::Variable(name) => Some(name.clone()),
            Self::Object { rest, .. } => rest.remainder(),
            Self::Default(inner) => inner.0.remainder(),
            Self::Ignored | Self::Member(_) | Self::List { .. } => None,
        }
    }
}
