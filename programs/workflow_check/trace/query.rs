//! The columns that a `SELECT` names, in SQL or in Salesforce's SOQL. They are all that its rows have.

use std::iter;

use super::machine::Machine;
use super::{Selection, Site, TracedId, Value};
use crate::workflow_check::js::tree::Name;

/// A longer list of columns is not compared with what is read.
const MAX_COLUMNS: usize = 200;

impl Machine<'_> {
    /// The `SELECT` that `argument` is, or has as its `query`, if `operation` runs queries.
    pub(super) fn query_in(&self, operation: &str, argument: &Value) -> Option<Name> {
        if !["sql", "query", "Query"].iter().any(|word| operation.contains(word)) {
            return None;
        }
        let option = argument.objects().find_map(|id| self.field(id, "query"));
        let (text, _) = option.map_or(argument, |field| &field.value).text()?;
        tokens(text).next()?.eq_ignore_ascii_case("select").then(|| text.clone())
    }

    pub(super) fn note_selection(&mut self, reply: TracedId, query: &str, site: Site) {
        let is_salesforce = self.workflow.jobs[self.heap.job].adaptor == "salesforce";
        if let Some(columns) = columns(query, is_salesforce) {
            self.log.selections.push(Selection { reply, site, columns, is_salesforce });
        }
    }
}

/// The path of each column, unless one is `*` or has a name that the database makes up.
fn columns(query: &str, is_salesforce: bool) -> Option<Vec<Vec<Name>>> {
    let mut tokens = tokens(query).skip(1);
    let (mut names, mut last) = (Vec::new(), None);
    loop {
        // A column's name is its last word, with or without `AS`.
        match tokens.next()? {
            "," if names.len() < MAX_COLUMNS => names.push(last.take()?),
            "," => return None,
            word if word.eq_ignore_ascii_case("from") => break names.push(last?),
            word => last = Some(word),
        }
    }
    let table_names: Vec<&str> = tokens.take(2).collect();
    let path = |name: &str| {
        let uncast = name.split("::").next()?;
        let mut path: Vec<Name> = uncast.split('.').map(identifier).collect::<Option<_>>()?;
        if !is_salesforce {
            path.drain(..path.len() - 1);
        } else if path.len() > 1 && table_names.iter().any(|it| it.eq_ignore_ascii_case(&path[0])) {
            path.remove(0);
        }
        Some(path)
    };
    names.into_iter().map(path).collect()
}

fn identifier(text: &str) -> Option<Name> {
    let unquoted = text.trim_matches(['"', '\'', '`', '[', ']']);
    let is_allowed = |c: char| c.is_alphanumeric() || c == '_' || (c == ' ' && unquoted != text);
    (!unquoted.is_empty() && unquoted.chars().all(is_allowed)).then(|| unquoted.into())
}

/// The commas of a query, and its words, in which brackets and quotes are kept whole. Comments are left out.
fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    iter::from_fn(move || {
        rest = rest.trim_start();
        while let Some((_, end)) =
            [("--", "\n"), ("/*", "*/")].into_iter().find(|(start, _)| rest.starts_with(start))
        {
            rest = rest.split_once(end)?.1.trim_start();
        }
        let (mut depth, mut quote) = (0_usize, None);
        let end = rest.find(|c: char| {
            match (quote, c) {
                (Some(open), _) => quote = (c != open).then_some(open),
                (None, '"' | '\'' | '`') => quote = Some(c),
                (None, '(' | '[') => depth += 1,
                (None, ')' | ']') => depth = depth.saturating_sub(1),
                _ => return depth == 0 && (c == ',' || c.is_whitespace()),
            }
            false
        });
        let token;
        (token, rest) = rest.split_at_checked(end.unwrap_or(rest.len()).max(1))?;
        Some(token)
    })
}
