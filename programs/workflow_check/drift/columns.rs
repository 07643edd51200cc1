//! Field drift in the rows of a query, which have the columns that it selects and no others. What
//! an adaptor makes of the rows differs between its versions, so such a finding is only likely.

use rustc_hash::FxHashSet;

use super::{DriftFinder, Explanation, Verdict, names};
use crate::workflow_check::analysis::DriftKind;
use crate::workflow_check::js::tree::Name;
use crate::workflow_check::render::enumerate;
use crate::workflow_check::trace::{Access, Outside, Read, ReadId, Selection, TracedId, Use};

/// The fields under which adaptors put the rows.
const ROWS: [&str; 5] = ["body", "records", "recordset", "result", "rows"];
/// The rows are sought, and their columns compared, no deeper than this.
const MAX_DEPTH: usize = 5;

/// The comparison of one query with what is read from its reply.
struct Comparison<'f, 'a> {
    finder: &'f DriftFinder<'a>,
    selection: &'a Selection,
    doubted: &'f mut Vec<(ReadId, Explanation)>,
}

impl<'a> DriftFinder<'a> {
    pub(super) fn unselected_columns(&self) -> Vec<(&'a Read, Verdict)> {
        let mut doubted = Vec::new();
        for selection in &self.log.selections {
            Comparison { finder: self, selection, doubted: &mut doubted }.reply(selection.reply, 0);
        }
        self.unanimous_drift(doubted)
    }

    /// Whether `rows` is the reply to a query that selects the column `name`, or a part of that reply.
    pub(super) fn is_selected(&self, rows: TracedId, name: &str) -> bool {
        let selections = &self.log.selections;
        let found = selections.binary_search_by_key(&self.log.traced[rows].root, |it| it.reply);
        found.is_ok_and(|at| selections[at].columns.iter().any(|path| *path[0] == *name))
    }
}

impl<'a> Comparison<'_, 'a> {
    /// Checks what is the list of rows, or has it as a field.
    fn reply(&mut self, id: TracedId, depth: usize) {
        let columns: Vec<&[Name]> = self.selection.columns.iter().map(Vec::as_slice).collect();
        self.row(Outside { id, is_item: true }, &columns, 0);
        let whole = Outside { id, is_item: false };
        for (read, used) in self.reads_of(whole) {
            if !ROWS.contains(&&*used.name) && !names::is_of_a_result(&used.name) {
                let holder = self.finder.log.reads[read].holder_path();
                let fault = format!("but `{holder}` holds the rows of a query");
                self.doubt(read, Explanation::likely(DriftKind::Field, fault));
            }
        }
        for name in ROWS.into_iter().filter(|_| depth < MAX_DEPTH) {
            if let Some(part) = self.finder.log.part(whole, &name.into()) {
                self.reply(part, depth + 1);
            }
        }
    }

    /// Checks a row, or a record that is nested in one.
    fn row(&mut self, row: Outside, columns: &[&'a [Name]], depth: usize) {
        let mut seen = FxHashSet::default();
        for (read, Use { name, .. }) in self.reads_of(row) {
            let own = columns.iter().filter(|path| self.is_named(&path[0], name));
            let inner: Vec<&[Name]> = own.map(|path| &path[1..]).collect();
            if inner.is_empty() && !(self.selection.is_salesforce && &**name == "attributes") {
                self.doubt(read, explain(name, columns));
            } else if inner.first().is_some_and(|_| inner.iter().all(|path| !path.is_empty()))
                && depth < MAX_DEPTH
                && seen.insert(name)
                && let Some(id) = self.finder.log.part(row, name)
            {
                self.row(Outside { id, is_item: false }, &inner, depth + 1);
            }
        }
    }

    /// The reads of fields that no job sets, and that have no fallback.
    fn reads_of(&self, record: Outside) -> Vec<(ReadId, &'a Use)> {
        let log = self.finder.log;
        let written = log.uses_of(record).filter(|it| it.access == Access::Write);
        let written: FxHashSet<&Name> = written.map(|it| &it.name).collect();
        let reads = log.uses_of(record).filter_map(|used| Some((used.read()?, used)));
        reads
            .filter(|(read, it)| !log.reads[*read].has_fallback && !written.contains(&it.name))
            .collect()
    }

    /// Salesforce replies with its own capitals, and SQL with the table's or with none.
    fn is_named(&self, column: &str, field: &str) -> bool {
        column == field
            || (column.eq_ignore_ascii_case(field)
                && !(self.selection.is_salesforce && field.starts_with(char::is_lowercase)))
    }

    fn doubt(&mut self, read: ReadId, explanation: Explanation) {
        let site = self.selection.site;
        let label = format!("`{}` runs the query here", self.finder.step(site.unit));
        self.doubted.push((read, explanation.relate([(site, label)])));
    }
}

fn explain(field: &str, columns: &[&[Name]]) -> Explanation {
    let mut selected: Vec<&str> = columns.iter().map(|path| &*path[0]).collect();
    selected.dedup();
    let fault = format!("but the query selects only {}", enumerate(&selected));
    let explanation = Explanation::likely(DriftKind::Field, fault);
    match names::closest(field, &selected) {
        Some(name) => explanation.suggest(name, name),
        None => explanation,
    }
}
