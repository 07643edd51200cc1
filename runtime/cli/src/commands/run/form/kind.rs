//! Tells from a schema what a form asks for.

use preflow_core::flow::contract::Schema;
use serde_json::Value;

/// A bound on references to references, for a type that refers to itself without holding anything.
const MAX_HOPS: usize = 16;

/// A schema, with its references followed and the null of an `Option` set aside.
pub(super) struct Part<'a> {
    pub(super) kind: Kind<'a>,
    /// Where its bounds are.
    pub(super) schema: Schema<'a>,
    pub(super) is_nullable: bool,
    /// The doc comment of the field, or else of its type.
    pub(super) description: &'a str,
}

pub(super) enum Kind<'a> {
    Line(Line<'a>),
    /// The field that names the variant, and the variants.
    Tagged(&'a str, Vec<Variant<'a>>),
    Struct,
    /// The schema of the items.
    List(Schema<'a>),
    /// The schema of the values.
    Map(Schema<'a>),
}

/// What is typed in one go.
pub(super) enum Line<'a> {
    Choice(Vec<Variant<'a>>),
    Bool,
    Integer,
    Number,
    Text,
    /// The last resort, as for a tuple or an untagged enum.
    Json,
}

#[derive(Clone, Copy)]
pub(super) struct Variant<'a> {
    pub(super) name: &'a str,
    /// It has the doc comment, and any fields.
    pub(super) schema: Option<Schema<'a>>,
}

impl<'a> Part<'a> {
    pub(super) fn of(mut schema: Schema<'a>) -> Self {
        let is_null = |schema: &Schema<'_>| schema.types().eq(["null"]);
        let (mut is_nullable, mut description) = (false, None);
        for _ in 0..MAX_HOPS {
            description = description.or(schema.keyword("description").as_str());
            is_nullable |= schema.types().any(|kind| kind == "null");
            let (nulls, others): (Vec<_>, Vec<_>) = schema.alternatives().partition(is_null);
            is_nullable |= !nulls.is_empty();
            schema = match (schema.referent(), &others[..]) {
                (Some((_, referent)), _) if schema.fields().is_empty() => referent,
                (None, &[only]) if !nulls.is_empty() => only,
                _ => break,
            };
        }
        let description = description.unwrap_or_default();
        Self { kind: Kind::of(schema), schema, is_nullable, description }
    }
}

impl<'a> Kind<'a> {
    fn of(schema: Schema<'a>) -> Self {
        if let Some(variants) = unit_variants(schema) {
            return Self::Line(Line::Choice(variants));
        }
        let has_fields = !schema.fields().is_empty();
        if let Some((tag, variants)) = schema.tagged().filter(|_| !has_fields) {
            let variant = |(name, schema)| Variant { name, schema: Some(schema) };
            return Self::Tagged(tag, variants.into_iter().map(variant).collect());
        }
        let mut others =
            schema.alternatives().chain(schema.listed("allOf")).chain(schema.listed("prefixItems"));
        let has_no_entries = *schema.keyword("additionalProperties") == false
            && schema.inner("patternProperties").is_none();
        match Vec::from_iter(schema.types().filter(|kind| *kind != "null"))[..] {
            _ if others.next().is_some() => Self::Line(Line::Json),
            ["boolean"] => Self::Line(Line::Bool),
            ["integer"] => Self::Line(Line::Integer),
            ["number"] => Self::Line(Line::Number),
            ["string"] => Self::Line(Line::Text),
            ["array"] => schema.inner("items").map_or(Self::Line(Line::Json), Self::List),
            ["object"] if has_fields || has_no_entries => Self::Struct,
            ["object"] => schema.entries().map_or(Self::Line(Line::Json), Self::Map),
            _ => Self::Line(Line::Json),
        }
    }
}

fn unit_variants(schema: Schema<'_>) -> Option<Vec<Variant<'_>>> {
    let variant = |choice| {
        let name = Value::as_str(choice)?;
        let schema = schema.alternatives().find(|one| one.keyword("const") == choice);
        Some(Variant { name, schema })
    };
    schema.choices()?.into_iter().filter(|choice| !choice.is_null()).map(variant).collect()
}
