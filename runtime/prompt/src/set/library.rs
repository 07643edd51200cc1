//! A program's files by name, each read at most once, with any overrides on top.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::file::too_large;
use crate::frontmatter::{self, Flow, Header};
use crate::source::Source;
use crate::template::{self, Document, Literal, Notes, Partials};
use crate::{Code, Diagnostic, File, Fix, Frontmatter, MAX_FILE_BYTES, Task, hidden};

pub(crate) const PARTIALS: &str = "partials/";

/// The files of one name.
#[derive(Clone, Copy, Default)]
pub(crate) struct Slot<'f> {
    pub(super) built_in: Option<&'f File>,
    /// Where `built_in` stands among the shared partials, if it is one.
    pub(super) shared: Option<usize>,
    pub(super) replacement: Option<&'f File>,
}

pub(super) struct Library<'f> {
    pub(super) slots: BTreeMap<String, Slot<'f>>,
    /// Each partial that was asked for, with its faults.
    partials: BTreeMap<String, (Option<Rc<Document<'f>>>, Vec<Diagnostic>)>,
    /// Set once partials have passed a limit, so that every other prompt doesn't pay to learn the same.
    pub(super) exhausted: bool,
    pub(super) notes: Option<&'f Notes>,
}

/// A file with its frontmatter read.
pub(crate) struct Opened<'f> {
    pub(super) source: Source<'f>,
    pub(super) header: Header,
    /// The header of the built-in file that this one overrides.
    pub(super) base: Option<Header>,
}

impl<'f> Library<'f> {
    pub(super) fn new(
        files: &'f [File],
        shared: &'f [File],
        overrides: &'f [File],
        faults: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut slots = BTreeMap::<String, Slot<'f>>::new();
        let mut fill = |place: &mut Option<&'f File>, file: &'f File| match place {
            Some(first) => faults.push(
                Diagnostic::new(
                    Code::DuplicatePrompt,
                    format!("two files are both the prompt `{}`", first.name),
                )
                .in_file(&file.path)
                .with_note(format!("the other is {}", first.path))
                .with_help("`-` and `_` are the same in a prompt's name: delete one of them")
                .with_fixes([Fix::delete()]),
            ),
            None => *place = Some(file),
        };
        for file in files {
            fill(&mut slots.entry(File::canonical_name(&file.name)).or_default().built_in, file);
        }
        for (position, file) in shared.iter().enumerate() {
            let name = File::canonical_name(file.name.strip_prefix(PARTIALS).unwrap_or(&file.name));
            let slot = Slot { built_in: Some(file), shared: Some(position), replacement: None };
            slots.entry(format!("{PARTIALS}{name}")).or_insert(slot);
        }
        for file in overrides {
            fill(&mut slots.entry(File::canonical_name(&file.name)).or_default().replacement, file);
        }
        Library { slots, partials: BTreeMap::new(), exhausted: false, notes: None }
    }

    pub(super) fn was_included(&self, name: &str) -> bool {
        name.strip_prefix(PARTIALS).is_some_and(|name| self.partials.contains_key(name))
    }
}

impl<'f> Partials<'f> for Library<'f> {
    fn load(
        &mut self,
        name: &str,
        faults: &mut Vec<Diagnostic>,
    ) -> Option<Option<Rc<Document<'f>>>> {
        if !self.partials.contains_key(name) {
            let mut found = Vec::new();
            let document = self.slots.get(&format!("{PARTIALS}{name}"))?.parse_taskless(&mut found);
            self.partials.insert(name.to_owned(), (document.map(Rc::new), found));
        }
        let (document, found) = &self.partials[name];
        for fault in found {
            if !faults.contains(fault) {
                faults.push(fault.clone());
            }
        }
        Some(document.clone().filter(|_| !self.exhausted))
    }

    fn names(&self) -> Vec<&str> {
        self.slots.keys().filter_map(|name| name.strip_prefix(PARTIALS)).collect()
    }
}

impl<'f> Slot<'f> {
    /// `file` by itself, or as the override of `base`.
    pub(crate) fn of(file: &'f File, base: Option<&'f File>) -> Self {
        Slot { built_in: base.or(Some(file)), shared: None, replacement: base.and(Some(file)) }
    }

    pub(super) fn in_use(self) -> Option<&'f File> {
        self.replacement.or(self.built_in)
    }

    pub(crate) fn open(self, faults: &mut Vec<Diagnostic>) -> Option<Opened<'f>> {
        let file = self.in_use()?;
        if file.text.len() > MAX_FILE_BYTES {
            faults.push(too_large(&file.path));
            return None;
        }
        let source = Source::new(&file.path, &file.text);
        faults.extend(hidden::check(&source));
        let header = frontmatter::read(&source, faults)?;
        let base = self.replacement.and(self.built_in);
        let base = base.and_then(|file| {
            frontmatter::read(&Source::new(&file.path, &file.text), &mut Vec::new())
        });
        Some(Opened { source, header, base })
    }

    /// Parses a partial, a frame or a template.
    pub(super) fn parse_taskless(self, faults: &mut Vec<Diagnostic>) -> Option<Document<'f>> {
        let opened = self.open(faults)?;
        faults.extend(opened.header.check_taskless(&opened.source));
        opened.parse(faults)
    }
}

impl<'f> Opened<'f> {
    /// Checks its frontmatter as that of `task`'s prompt, and gives what it comes to.
    pub(crate) fn check_header(
        &mut self,
        flow: &Flow<'_>,
        task: &Task,
        faults: &mut Vec<Diagnostic>,
    ) -> Frontmatter {
        if flow.interface.guarded {
            self.base.as_mut().unwrap_or(&mut self.header).guard(task);
        }
        let Self { source, header, base } = &*self;
        let frontmatter = match base {
            Some(base) => {
                faults.extend(header.check_override(source, base));
                header.over(base)
            }
            None => header.frontmatter.clone(),
        };
        faults.extend(header.check_task(source, flow, task, &frontmatter));
        if flow.interface.guarded {
            faults.extend(header.check_guarded(source, task, &frontmatter));
        }
        frontmatter
    }

    pub(super) fn parse(self, faults: &mut Vec<Diagnostic>) -> Option<Document<'f>> {
        let (source, start, literal) = self.into_template();
        template::parse(source, start, &literal, faults)
    }

    /// Its text, where its template starts, and which tags are text in it.
    pub(crate) fn into_template(self) -> (Source<'f>, usize, Literal) {
        let literal =
            self.header.literal.or(self.base.and_then(|base| base.literal)).unwrap_or_default();
        (self.source, self.header.body, literal)
    }
}
