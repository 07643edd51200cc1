//! Works out which top-level modules of a crate import which.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use quote::ToTokens;
use syn::{Attribute, Item, UseTree};

use crate::paths::{Finder, Target};
use crate::sources::{self, Module, unraw};

pub(crate) struct Graph {
    pub(crate) modules: BTreeSet<String>,
    pub(crate) imports: BTreeSet<Import>,
}

/// A place where one top-level module names another.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Import {
    pub(crate) from: String,
    pub(crate) to: String,
    pub(crate) file: PathBuf,
    pub(crate) line: usize,
}

/// Reads the crate whose root file is `root`. Code in the root itself may import anything.
pub(crate) fn read(root: &Path) -> Graph {
    let mut modules = sources::read(root);
    let root = Root::new(&modules.pop().unwrap(), &modules);
    let mut imports = BTreeSet::new();
    for module in &modules {
        let mut finder = Finder { aliases: &root.aliases, found: Vec::new() };
        for item in &module.items {
            finder.scan(item.to_token_stream(), module.path.len());
        }
        let from = &module.path[0];
        for (target, line) in finder.found {
            for to in root.resolve(&target).into_iter().filter(|to| to != from) {
                imports.insert(Import { from: from.clone(), to, file: module.file.clone(), line });
            }
        }
    }
    Graph { modules: root.modules, imports }
}

/// The names in the crate root, and the top-level modules that they come from.
#[derive(Default)]
struct Root {
    modules: BTreeSet<String>,
    /// Each name that is re-exported, and the first segment of the path to it.
    reexports: Vec<(String, String)>,
    /// Each macro of a `#[macro_use]` module, and that module.
    macros: Vec<(String, String)>,
    aliases: Vec<String>,
}

impl Root {
    fn new(root: &Module, modules: &[Module]) -> Self {
        let mut this = Self::default();
        let mut macro_use = BTreeSet::new();
        for item in &root.items {
            match item {
                Item::Mod(module) => {
                    this.modules.insert(unraw(&module.ident));
                    macro_use.extend(has(&module.attrs, "macro_use").then(|| unraw(&module.ident)));
                }
                Item::Use(import) if import.leading_colon.is_none() => {
                    this.add_reexports(&import.tree, &[], modules);
                }
                Item::ExternCrate(import) if import.ident == "self" => {
                    this.aliases.extend(import.rename.iter().map(|(_, alias)| unraw(alias)));
                }
                _ => {}
            }
        }
        for module in modules {
            for item in &module.items {
                let Item::Macro(syn::ItemMacro { ident: Some(name), attrs, .. }) = item else {
                    continue;
                };
                let entry = (unraw(name), module.path[0].clone());
                this.macros.extend(macro_use.contains(&entry.1).then(|| entry.clone()));
                this.reexports.extend(has(attrs, "macro_export").then_some(entry));
            }
        }
        this
    }

    fn add_reexports(&mut self, tree: &UseTree, prefix: &[String], modules: &[Module]) {
        let mut add = |name: &syn::Ident, alias: &syn::Ident| {
            let alias = if alias == "self" { prefix.last().cloned() } else { Some(unraw(alias)) };
            let source = prefix.first().cloned().unwrap_or(unraw(name));
            self.reexports.extend(alias.map(|alias| (alias, source)));
        };
        match tree {
            UseTree::Name(leaf) => add(&leaf.ident, &leaf.ident),
            UseTree::Rename(leaf) => add(&leaf.ident, &leaf.rename),
            UseTree::Path(path) if path.ident == "crate" || path.ident == "self" => {
                self.add_reexports(&path.tree, prefix, modules);
            }
            UseTree::Path(path) => {
                self.add_reexports(&path.tree, &[prefix, &[unraw(&path.ident)]].concat(), modules);
            }
            UseTree::Group(group) => {
                group.items.iter().for_each(|tree| self.add_reexports(tree, prefix, modules));
            }
            UseTree::Glob(_) => {
                // What a glob brings from a module's own globs is declared further down.
                let below = modules.iter().filter(|module| module.path.starts_with(prefix));
                let names = below.flat_map(|module| &module.items).flat_map(declared_names);
                self.reexports.extend(names.map(|name| (name, prefix[0].clone())));
            }
        }
    }

    fn resolve(&self, target: &Target) -> BTreeSet<String> {
        match target {
            Target::Everything => self.modules.clone(),
            Target::Macro(name) => sources_of(&self.macros, name).cloned().collect(),
            // A function may have the name of a module, but no path goes on after a function.
            Target::Prefix(name) if self.modules.contains(name) => BTreeSet::from([name.clone()]),
            Target::Prefix(name) | Target::Item(name) => {
                let module = self.modules.get(name).cloned();
                let sources = sources_of(&self.reexports, name).filter(|&source| source != name);
                let resolve = |source: &String| self.resolve(&Target::Prefix(source.clone()));
                sources.flat_map(resolve).chain(module).collect()
            }
        }
    }
}

fn sources_of<'a>(
    names: &'a [(String, String)],
    name: &'a str,
) -> impl Iterator<Item = &'a String> {
    names.iter().filter(move |entry| entry.0 == name).map(|entry| &entry.1)
}

fn has(attributes: &[Attribute], name: &str) -> bool {
    attributes.iter().any(|attribute| attribute.path().is_ident(name))
}

/// The names that an item makes visible outside its module.
fn declared_names(item: &Item) -> Vec<String> {
    let (visibility, names) = match item {
        Item::Const(item) => (&item.vis, vec![&item.ident]),
        Item::Enum(item) => (&item.vis, vec![&item.ident]),
        Item::Fn(item) => (&item.vis, vec![&item.sig.ident]),
        Item::Mod(item) => (&item.vis, vec![&item.ident]),
        Item::Static(item) => (&item.vis, vec![&item.ident]),
        Item::Struct(item) => (&item.vis, vec![&item.ident]),
        Item::Trait(item) => (&item.vis, vec![&item.ident]),
        Item::Type(item) => (&item.vis, vec![&item.ident]),
        Item::Union(item) => (&item.vis, vec![&item.ident]),
        Item::Use(item) => (&item.vis, leaves(&item.tree)),
        _ => return Vec::new(),
    };
    let is_private = matches!(visibility, syn::Visibility::Inherited);
    names.into_iter().filter(|_| !is_private).map(unraw).collect()
}

fn leaves(tree: &UseTree) -> Vec<&syn::Ident> {
    match tree {
        UseTree::Name(leaf) => vec![&leaf.ident],
        UseTree::Rename(leaf) => vec![&leaf.rename],
        UseTree::Path(path) => leaves(&path.tree),
        UseTree::Group(group) => group.items.iter().flat_map(leaves).collect(),
        UseTree::Glob(_) => Vec::new(),
    }
}
