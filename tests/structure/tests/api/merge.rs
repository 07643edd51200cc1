//! Joins rustdoc's JSON for several crates into one document, since rustdoc does not follow a
//! re-export into another crate.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use rustdoc_types::{Crate, Id, ItemKind};
use serde_json::Value;

/// The items of all the crates. An item has one id, whichever crate refers to it.
pub(crate) struct Merged {
    pub(crate) document: Crate,
    /// Each crate's root module, by the crate's name.
    pub(crate) roots: HashMap<String, Id>,
}

/// What identifies an item across documents.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    /// The path at which it is defined.
    Path(ItemKind, Vec<String>),
    /// Fields, impls and the like have no path, and only their own crate refers to them.
    Local(Id, String),
}

pub(crate) fn merge(files: impl IntoIterator<Item = PathBuf>) -> Merged {
    let crates: Vec<_> = files.into_iter().map(|file| read(&file)).collect();
    let mut document = Crate { index: <_>::default(), paths: <_>::default(), ..crates[0].clone() };
    let (mut ids, mut roots) = (HashMap::new(), HashMap::new());
    for one in crates {
        let name = one.index[&one.root].name.clone().unwrap();
        let mut new_id = |id: Id| {
            let key = match one.paths.get(&id) {
                Some(summary) => Key::Path(summary.kind, summary.path.clone()),
                None => Key::Local(id, name.clone()),
            };
            let next = Id(ids.len().try_into().unwrap());
            *ids.entry(key).or_insert(next)
        };
        for (&id, summary) in &one.paths {
            document.paths.insert(new_id(id), summary.clone());
        }
        for mut item in one.index.into_values().filter(|item| item.crate_id == 0) {
            let mut inner = serde_json::to_value(&item.inner).unwrap();
            for_each_id(&mut inner, &mut |id| *id = new_id(*id));
            item.inner = serde_json::from_value(inner).unwrap();
            item.id = new_id(item.id);
            let earlier = document.index.insert(item.id, item);
            assert!(earlier.is_none(), "two items have one path: {earlier:?}");
        }
        let root = new_id(one.root);
        roots.insert(name, root);
    }
    Merged { document, roots }
}

fn read(file: &Path) -> Crate {
    let json = fs::read(file).unwrap_or_else(|why| panic!("{}: {why}", file.display()));
    serde_json::from_slice(&json).unwrap()
}

/// Visits the ids in a part of an item's `inner`, where rustdoc writes no other number.
pub(crate) fn for_each_id(json: &mut Value, visit: &mut impl FnMut(&mut Id)) {
    match json {
        Value::Number(number) => {
            let mut id = Id(number.as_u64().unwrap().try_into().unwrap());
            visit(&mut id);
            *number = id.0.into();
        }
        Value::Array(values) => values.iter_mut().for_each(|value| for_each_id(value, visit)),
        Value::Object(fields) => fields.values_mut().for_each(|value| for_each_id(value, visit)),
        _ => {}
    }
}
