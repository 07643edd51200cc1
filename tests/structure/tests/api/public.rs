//! Reduces the merged crates to what a user can name, and gives each item its public path.

use std::collections::{HashMap, HashSet, VecDeque};

use rustdoc_types::{Attribute, Crate, Id, Impl, Item, ItemEnum};
use serde_json::json;

use crate::merge::{Merged, for_each_id};

/// Stands in place of the module of a workspace type that no public crate exports.
pub(crate) const NO_PUBLIC_PATH: &str = "<no public path>";

/// `public` names the crates whose paths are promised.
pub(crate) fn keep_public(merged: &mut Merged, public: &[&str]) {
    let Merged { document, roots } = merged;
    remove_hidden(document);

    let paths = public_paths(document, public.iter().map(|&name| (roots[name], name)));
    let mut private = HashSet::new();
    for (id, summary) in &mut document.paths {
        if let Some(path) = paths.get(id) {
            summary.path.clone_from(path);
        } else if roots.contains_key(&summary.path[0]) {
            summary.path = vec![NO_PUBLIC_PATH.to_owned(), summary.path.pop().unwrap()];
            private.insert(*id);
        }
    }
    split_inherent_impls(document);
    assign_impls(document, &paths, &private);
}

/// Removes the hidden items, their re-exports, and each impl's version of a trait's hidden method.
/// rustdoc itself would also drop what is re-exported from a hidden module.
fn remove_hidden(document: &mut Crate) {
    let index = &document.index;
    let mark = Attribute::Other("#[doc(hidden)]".to_owned());
    let is_marked = |id: &Id| index.get(id).is_some_and(|item| item.attrs.contains(&mark));
    let mut hidden: HashSet<Id> = index.keys().copied().filter(is_marked).collect();
    for item in index.values() {
        match &item.inner {
            ItemEnum::Use(import) if !import.is_glob && import.id.iter().any(is_marked) => {
                hidden.insert(item.id);
            }
            ItemEnum::Impl(Impl { trait_: Some(path), items, .. }) => {
                let Some(Item { inner: ItemEnum::Trait(declared), .. }) = index.get(&path.id)
                else {
                    continue;
                };
                let name = |id: &Id| index.get(id).map(|item| &item.name);
                for member in declared.items.iter().filter(|id| is_marked(id)) {
                    hidden.extend(items.iter().filter(|id| name(id) == name(member)));
                }
            }
            _ => {}
        }
    }
    document.index.retain(|id, _| !hidden.contains(id));
}

/// Gives each inherent method an impl of its own. Impls are sorted by what they hold, so the order of
/// lines would otherwise depend on how the source groups the methods.
fn split_inherent_impls(document: &mut Crate) {
    let mut parts = Vec::new();
    for item in document.index.values() {
        let ItemEnum::Impl(block @ Impl { trait_: None, .. }) = &item.inner else { continue };
        for &member in block.items.iter().filter(|id| document.index.contains_key(id)) {
            let inner = ItemEnum::Impl(Impl { items: vec![member], ..block.clone() });
            // The merged ids count up from zero, so those at the other end are free.
            parts.push(Item { id: Id(u32::MAX - member.0), inner, ..item.clone() });
        }
    }
    document
        .index
        .retain(|_, item| !matches!(item.inner, ItemEnum::Impl(Impl { trait_: None, .. })));
    document.index.extend(parts.into_iter().map(|part| (part.id, part)));
}

/// The shortest path from one of `roots` to each item that can be reached.
fn public_paths<'a>(
    document: &Crate,
    roots: impl Iterator<Item = (Id, &'a str)>,
) -> HashMap<Id, Vec<String>> {
    let mut paths = HashMap::new();
    let mut queue: VecDeque<_> = roots.map(|(id, name)| (id, vec![name.to_owned()])).collect();
    while let Some((id, path)) = queue.pop_front() {
        if paths.contains_key(&id) {
            continue;
        }
        for (name, member) in members(document, id, &mut HashSet::new()) {
            queue.push_back((member, [&path[..], &[name]].concat()));
        }
        paths.insert(id, path);
    }
    paths
}

/// The names in a module, with re-exports followed. `seen` stops globs that import each other.
fn members(document: &Crate, module: Id, seen: &mut HashSet<Id>) -> Vec<(String, Id)> {
    let mut found = Vec::new();
    if let Some(Item { inner: ItemEnum::Module(inner), .. }) = document.index.get(&module)
        && seen.insert(module)
    {
        for item in inner.items.iter().filter_map(|id| document.index.get(id)) {
            let ItemEnum::Use(import) = &item.inner else {
                found.extend(item.name.clone().map(|name| (name, item.id)));
                continue;
            };
            match import.id.filter(|id| document.index.contains_key(id)) {
                Some(id) if import.is_glob => found.extend(members(document, id, seen)),
                Some(id) => found.push((import.name.clone(), id)),
                None => {}
            }
        }
    }
    found
}

/// Lists each impl under one item: the first public one of its type, its trait and the trait's
/// arguments. rustdoc's own lists depend on which of those are in the impl's crate.
///
/// An impl for or of something private is left out, since it has no use outside the workspace.
fn assign_impls(document: &mut Crate, public: &HashMap<Id, Vec<String>>, private: &HashSet<Id>) {
    let mut owned: HashMap<Id, Vec<Id>> = HashMap::new();
    for item in document.index.values() {
        let ItemEnum::Impl(block) = &item.inner else { continue };
        let named = named_by(block);
        if named.iter().any(|id| private.contains(id)) {
            continue;
        }
        if let Some(&owner) = named.iter().find(|id| public.contains_key(id)) {
            owned.entry(owner).or_default().push(item.id);
        }
    }
    for item in document.index.values_mut() {
        let impls = match &mut item.inner {
            ItemEnum::Struct(inner) => &mut inner.impls,
            ItemEnum::Enum(inner) => &mut inner.impls,
            ItemEnum::Union(inner) => &mut inner.impls,
            ItemEnum::Trait(inner) => &mut inner.implementations,
            _ => continue,
        };
        *impls = owned.remove(&item.id).unwrap_or_default();
    }
}

/// The items that an impl's header names, starting with its type.
fn named_by(block: &Impl) -> Vec<Id> {
    let type_id = match &block.for_ {
        rustdoc_types::Type::ResolvedPath(path) => Some(path.id),
        _ => None,
    };
    let mut named =
        Vec::from_iter(type_id.into_iter().chain(block.trait_.as_ref().map(|it| it.id)));
    for_each_id(&mut json!([block.for_, block.trait_]), &mut |id| named.push(*id));
    named
}
