//! Reads a crate's modules by following its `mod` items, whatever `cfg` they have.

use std::fs;
use std::path::{Path, PathBuf};

use syn::punctuated::Punctuated;
use syn::{Expr, ExprLit, Item, ItemMod, Lit, Meta, Token};

pub(crate) struct Module {
    /// The names that lead to it from the crate root.
    pub(crate) path: Vec<String>,
    pub(crate) file: PathBuf,
    /// Its items. Of a `mod` item only the declaration is left.
    pub(crate) items: Vec<Item>,
}

/// Every module of the crate whose root file is `root`. The root comes last.
pub(crate) fn read(root: &Path) -> Vec<Module> {
    let (mut modules, folder) = (Vec::new(), root.parent().unwrap());
    let module = Module { path: Vec::new(), file: root.to_owned(), items: parse(root) };
    add(module, folder, folder, &mut modules);
    modules
}

fn parse(file: &Path) -> Vec<Item> {
    let text = fs::read_to_string(file).unwrap_or_else(|why| panic!("{}: {why}", file.display()));
    syn::parse_file(&text).unwrap_or_else(|why| panic!("{}: {why}", file.display())).items
}

/// The files of its children are in `folder`, and a `#[path]` on one of them starts at `base`.
fn add(mut module: Module, folder: &Path, base: &Path, modules: &mut Vec<Module>) {
    for item in &mut module.items {
        let Item::Mod(ItemMod { attrs, ident, content, .. }) = item else { continue };
        let name = unraw(ident);
        let explicit = attrs.iter().flat_map(|attribute| paths_in(&attribute.meta));
        let explicit = Vec::from_iter(explicit.map(|path| base.join(path)));
        let own_folder = folder.join(&name);
        let path = [&module.path[..], &[name]].concat();
        if let Some((_, items)) = content.take() {
            let folder = explicit.first().unwrap_or(&own_folder);
            add(Module { path, file: module.file.clone(), items }, folder, folder, modules);
            continue;
        }
        let mut add_file = |file: &Path, folder: &Path| {
            let child = Module { path: path.clone(), file: file.to_owned(), items: parse(file) };
            add(child, folder, file.parent().unwrap(), modules);
        };
        explicit.iter().for_each(|file| add_file(file, file.parent().unwrap()));
        // The usual file is read where no `cfg_attr` applies, but never beside a plain `#[path]`.
        let usual = [own_folder.join("mod.rs"), own_folder.with_extension("rs")];
        let is_moved = attrs.iter().any(|attribute| attribute.path().is_ident("path"));
        match usual.iter().find(|file| !is_moved && file.exists()) {
            Some(file) => add_file(file, &own_folder),
            None => assert!(!explicit.is_empty(), "found neither of {usual:?}"),
        }
    }
    modules.push(module);
}

/// The values of `path` in an attribute, under any `cfg_attr`.
fn paths_in(meta: &Meta) -> Vec<String> {
    match meta {
        Meta::NameValue(pair) if pair.path.is_ident("path") => match &pair.value {
            Expr::Lit(ExprLit { lit: Lit::Str(path), .. }) => vec![path.value()],
            _ => Vec::new(),
        },
        Meta::List(list) if list.path.is_ident("cfg_attr") => {
            let parts = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
            parts.unwrap().iter().skip(1).flat_map(paths_in).collect()
        }
        _ => Vec::new(),
    }
}

/// An identifier without its `r#`.
pub(crate) fn unraw(ident: &syn::Ident) -> String {
    syn::ext::IdentExt::unraw(ident).to_string()
}
