//! What a flow's types allow at one place in a file that a person wrote.

use std::collections::HashSet;

use preflow_prompt::ATTACHMENT_ID;
use serde_json::Value;

use super::Schema;
use super::check::{Rules, check};
use super::respell::{self, Respeller};
use crate::types::Redactor;

/// The schemas of which a value must fit one. With none, nothing is known of it.
#[derive(Default)]
pub struct Allowed<'a> {
    given: Vec<Schema<'a>>,
    /// What those come to, with no reference or alternative left.
    plain: Vec<Schema<'a>>,
}

impl<'a> Allowed<'a> {
    /// Follows references and alternatives, each reference once.
    pub fn one_of(schemas: impl IntoIterator<Item = Schema<'a>>) -> Self {
        let given = Vec::from_iter(schemas);
        let (mut pending, mut seen, mut plain) = (given.clone(), HashSet::new(), Vec::new());
        while let Some(schema) = pending.pop() {
            let referent = schema.referent();
            let is_leaf = referent.is_none() && schema.alternatives().next().is_none();
            pending.extend(referent.filter(|(name, _)| seen.insert(*name)).map(|(_, to)| to));
            pending.extend(schema.alternatives());
            plain.extend((is_leaf || schema.types().next().is_some()).then_some(schema));
        }
        Self { given, plain }
    }

    /// Whether a scalar can be nothing but text, however it is written.
    pub fn is_text(&self) -> bool {
        self.names("string") && self.is_within(&["string", "null"])
    }

    /// Whether it can be nothing but a number.
    pub fn is_number(&self) -> bool {
        !self.plain.is_empty() && self.is_within(&["integer", "number", "null"])
    }

    /// Whether it can be nothing but a whole number.
    pub fn is_integer(&self) -> bool {
        self.names("integer") && self.is_within(&["integer", "null"])
    }

    /// Whether it can be an `Attachment`.
    pub fn is_attachment(&self) -> bool {
        self.plain.iter().any(|schema| schema.field(ATTACHMENT_ID).is_some())
    }

    /// Whether it can be a list whose items differ in type.
    pub fn is_tuple(&self) -> bool {
        self.plain.iter().any(|schema| schema.inner("prefixItems").is_some())
    }

    /// What is allowed in one of its items.
    pub fn item(&self, index: usize) -> Self {
        let item = |list: Schema<'a>| {
            list.listed("prefixItems").nth(index).or_else(|| list.inner("items"))
        };
        let items: Option<Vec<_>> = self.admitting("array").map(item).collect();
        Self::one_of(items.unwrap_or_default())
    }

    /// What is allowed in one of its fields or entries.
    pub fn field(&self, name: &str) -> Self {
        let mut fields = Vec::new();
        for object in self.admitting("object") {
            let is_struct = object.inner("properties").is_some();
            // A struct's entries are `false`, unless a map is flattened into it.
            let is_typed = |entries: &Schema<'_>| !is_struct || entries.types().next().is_some();
            match object.field(name).or_else(|| object.entries().filter(is_typed)) {
                Some(field) => fields.push(field),
                None if is_struct => {}
                None => return Self::default(),
            }
        }
        Self::one_of(fields)
    }

    /// Whether it can be of a JSON type, such as `array`.
    pub fn admits(&self, kind: &str) -> bool {
        self.plain.is_empty() || self.admitting(kind).next().is_some()
    }

    /// The names of its fields, unless it can have any.
    pub fn field_names(&self) -> Option<Vec<&'a str>> {
        let names = |object: Schema<'a>| {
            let is_open = object.entries().is_some_and(|entries| *entries.json != false);
            object.inner("properties").filter(|_| !is_open)?;
            Some(Vec::from_iter(object.fields().into_iter().map(|field| field.0)))
        };
        let names: Vec<_> = self.admitting("object").map(names).collect::<Option<_>>()?;
        let mut seen = HashSet::new();
        (!self.plain.is_empty())
            .then(|| names.into_iter().flatten().filter(|it| seen.insert(*it)).collect())
    }

    /// The field that tells its variants apart, if it is an enum with fields.
    pub fn tag(&self) -> Option<&'a str> {
        let mut schemas =
            self.given.iter().flat_map(|&it| [it].into_iter().chain(it.alternatives()));
        schemas.find_map(|schema| Some(schema.tagged()?.0))
    }

    /// The JSON as its type spells it, read as an agent's value is. One that `is_partial` may lack any field
    /// but a tag.
    ///
    /// # Errors
    ///
    /// Each way in which it does not fit. The faults call the whole of it `name`.
    pub fn respelt(
        &self,
        name: &str,
        mut json: Value,
        is_partial: bool,
    ) -> Result<Value, Vec<String>> {
        let redactor = Redactor::default();
        let respeller = Some(Respeller::new(&redactor));
        let rules = Rules { respeller, allows_missing_fields: is_partial, ..Rules::default() };
        let found = self.given.iter().map(|&schema| check(schema, rules, name, &json));
        let closest = found.min_by_key(|found| found.faults.len()).unwrap_or_default();
        respell::apply(&closest.edits, &mut json);
        if closest.faults.is_empty() { Ok(json) } else { Err(closest.faults) }
    }

    /// A schema that names no type admits them all.
    fn admitting(&self, kind: &str) -> impl Iterator<Item = Schema<'a>> {
        let admits = move |schema: &Schema<'_>| {
            schema.types().next().is_none() || schema.types().any(|named| named == kind)
        };
        self.plain.iter().copied().filter(admits)
    }

    fn names(&self, kind: &str) -> bool {
        self.plain.iter().any(|schema| schema.types().any(|named| named == kind))
    }

    fn is_within(&self, kinds: &[&str]) -> bool {
        let fits = |schema: &Schema<'_>| {
            schema.types().next().is_some() && schema.types().all(|named| kinds.contains(&named))
        };
        self.plain.iter().all(fits)
    }
}
