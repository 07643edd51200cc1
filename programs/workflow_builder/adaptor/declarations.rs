//! Reads what a package exports from its TypeScript declarations, as OpenFn's compiler does.

use std::collections::{BTreeSet, HashSet};
use std::mem;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use oxc_allocator::Allocator;
use oxc_ast::ast::{Declaration, Statement};
use oxc_parser::Parser;
use oxc_span::{GetSpan, SourceType, Span};

use super::COMMON;
use super::package::Package;
use super::reference::Reference;
use crate::workflow_check::with_stack_for;

/// No more files than this are followed.
const MAX_FILES: usize = 200;

pub(super) struct Declared {
    pub exports: Vec<String>,
    pub reference: String,
    /// The exports that it takes from the common package.
    from_common: HashSet<String>,
}

impl Declared {
    /// Lists the members of each namespace that comes from `common`: `dateFns.format` for `dateFns`.
    pub(super) fn add_members_from(&mut self, common: &Self) {
        let with_members = mem::take(&mut self.exports).into_iter().flat_map(|name| {
            let is_member = |it: &&String| it.split_once('.').is_some_and(|(root, _)| root == name);
            let members: Vec<String> = common.exports.iter().filter(is_member).cloned().collect();
            if members.is_empty() || !self.from_common.contains(&name) {
                vec![name]
            } else {
                members
            }
        });
        self.exports = with_members.collect();
    }
}

pub(super) fn read(package: &Package) -> Result<Declared> {
    let manifest = package.json("package.json").unwrap_or_default();
    let entry = normalise(Path::new(manifest["types"].as_str().unwrap_or("types/index.d.ts")));
    package.text(&entry).context("its package has no type declarations")?;
    let reader = with_stack_for(package.texts(), || {
        let mut reader = Reader {
            package,
            exports: BTreeSet::new(),
            reference: Reference::default(),
            from_common: HashSet::new(),
            seen: HashSet::new(),
        };
        reader.file(&entry, "");
        reader
    })?;
    ensure!(!reader.exports.is_empty(), "its type declarations export nothing");
    Ok(Declared {
        exports: reader.exports.into_iter().collect(),
        reference: reader.reference.finish(),
        from_common: reader.from_common,
    })
}

struct Reader<'p> {
    package: &'p Package,
    exports: BTreeSet<String>,
    reference: Reference,
    from_common: HashSet<String>,
    seen: HashSet<(PathBuf, String)>,
}

impl Reader<'_> {
    /// Adds the exports of a file, each after `prefix`. What cannot be read may export anything.
    fn file(&mut self, path: &Path, prefix: &str) {
        if !self.seen.insert((path.to_owned(), prefix.to_owned())) {
            return;
        }
        let arena = Allocator::default();
        let text = self.package.text(path).filter(|_| self.seen.len() <= MAX_FILES);
        let parsed = text.map(|text| (text, Parser::new(&arena, text, SourceType::d_ts()).parse()));
        let Some((text, parsed)) = parsed.filter(|(_, parsed)| !parsed.panicked) else {
            self.exports.insert(format!("{prefix}*"));
            return;
        };
        self.reference.add_options(text);
        for statement in &parsed.program.body {
            match statement {
                Statement::ExportAllDeclaration(export) => {
                    let inner = export
                        .exported
                        .as_ref()
                        .map_or(prefix.to_owned(), |name| format!("{prefix}{}.", name.name()));
                    self.file(&self.resolve(path, &export.source.value), &inner);
                }
                Statement::ExportDeclaration(export) => {
                    self.declaration(&export.declaration, prefix, text, statement.span())
                }
                Statement::ExportNamedDeclaration(export) => {
                    self.exports.extend(
                        export
                            .specifiers
                            .iter()
                            .map(|it| format!("{prefix}{}", it.exported.name())),
                    );
                }
                Statement::ExportFromDeclaration(export) => {
                    let names = export
                        .specifiers
                        .iter()
                        .map(|it| format!("{prefix}{}", it.exported.name()));
                    if export.source.value == COMMON {
                        self.from_common.extend(names.clone());
                    }
                    self.exports.extend(names);
                }
                _ => {}
            }
        }
    }

    fn declaration(&mut self, declaration: &Declaration, prefix: &str, text: &str, span: Span) {
        let names = match declaration {
            Declaration::TSTypeAliasDeclaration(_) | Declaration::TSInterfaceDeclaration(_) => {
                Vec::new()
            }
            Declaration::VariableDeclaration(variables) => variables
                .declarations
                .iter()
                .filter_map(|it| it.id.get_binding_identifier())
                .collect(),
            other => Vec::from_iter(other.id()),
        };
        self.exports.extend(names.iter().map(|it| format!("{prefix}{}", it.name)));
        if let (Declaration::FunctionDeclaration(function), [name]) = (declaration, &names[..]) {
            let signature =
                format!("{prefix}{}{}", name.name, function.params.span.source_text(text));
            self.reference.add_function(&signature, &text[..span.start as usize]);
        }
    }

    /// The declarations of `module`, as the file `from` names it. Another package's are not there.
    fn resolve(&self, from: &Path, module: &str) -> PathBuf {
        let stem = module.trim_end_matches(".js");
        let candidates = [".d.ts", "/index.d.ts"]
            .map(|ending| normalise(&from.with_file_name(format!("{stem}{ending}"))));
        let found = candidates
            .into_iter()
            .find(|path| module.starts_with('.') && self.package.text(path).is_some());
        found.unwrap_or_else(|| module.into())
    }
}

fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => normal.push(name),
            Component::ParentDir => _ = normal.pop(),
            _ => {}
        }
    }
    normal
}
