//! The flows and the `mod` declarations among a file's tokens, each with the `#[cfg]`s that it is under.

use std::path::PathBuf;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree, token_stream};

use super::cfg::Cfg;

#[derive(Default)]
pub(crate) struct Items {
    /// The brackets of each `flow!`, in the order of the source.
    pub flows: Vec<(Group, Cfg)>,
    pub modules: Vec<Module>,
}

/// A `mod name;`. One whose `path` depends on a `cfg_attr` counts once for each file.
pub(crate) struct Module {
    /// The inline modules around it, as folders.
    pub inline: PathBuf,
    pub name: String,
    pub path: Option<String>,
    pub cfg: Cfg,
}

/// The inside of one pair of brackets.
struct Level {
    tokens: token_stream::IntoIter,
    inline: PathBuf,
    cfg: Cfg,
    /// Those of the item that is being read.
    attributes: Attributes,
}

#[derive(Default)]
struct Attributes {
    cfg: Cfg,
    /// Each `path`, with the predicate of its `cfg_attr`.
    paths: Vec<(Option<String>, String)>,
}

pub(crate) fn items(tokens: TokenStream) -> Items {
    let mut items = Items::default();
    let mut levels = vec![Level::new(tokens, PathBuf::new(), Cfg::default())];
    let mut before: [String; 2] = Default::default();
    while let Some(level) = levels.last_mut() {
        let [first, last] = std::mem::take(&mut before);
        match (level.tokens.next(), first.as_str(), last.as_str()) {
            (None, ..) => drop(levels.pop()),
            (Some(TokenTree::Group(attribute)), _, "#") => level.attributes.read(&attribute),
            (Some(TokenTree::Group(attribute)), "#", "!") => {
                level.attributes.read(&attribute);
                level.cfg = level.cfg.and(&std::mem::take(&mut level.attributes).cfg);
            }
            (Some(TokenTree::Group(group)), first, last) => {
                let cfg = level.cfg.and(&level.attributes.cfg);
                if group.delimiter() == Delimiter::Brace {
                    level.attributes = Attributes::default();
                }
                if (first, last) == ("flow", "!") {
                    items.flows.push((group, cfg));
                } else {
                    let mut inline = level.inline.clone();
                    inline.extend((first == "mod").then(|| last.trim_start_matches("r#")));
                    levels.push(Level::new(group.stream(), inline, cfg));
                }
            }
            (Some(TokenTree::Punct(end)), first, name) if end.as_char() == ';' => {
                if first == "mod" {
                    items.modules.extend(level.declare(name.trim_start_matches("r#")));
                }
                level.attributes = Attributes::default();
            }
            (Some(token), ..) => before = [last, token.to_string()],
        }
    }
    items
}

impl Level {
    fn new(tokens: TokenStream, inline: PathBuf, cfg: Cfg) -> Self {
        Self { tokens: tokens.into_iter(), inline, cfg, attributes: Attributes::default() }
    }

    /// The first `path` whose predicate holds is the module's file.
    fn declare(&self, name: &str) -> Vec<Module> {
        let module =
            |path, cfg| Module { inline: self.inline.clone(), name: name.to_owned(), path, cfg };
        let (mut modules, mut cfg) = (Vec::new(), self.cfg.and(&self.attributes.cfg));
        for (predicate, path) in &self.attributes.paths {
            let Some(predicate) = predicate else {
                modules.push(module(Some(path.clone()), cfg));
                return modules;
            };
            modules.push(module(Some(path.clone()), cfg.and(&Cfg::of(predicate.clone()))));
            cfg = cfg.and(&Cfg::of(format!("not({predicate})")));
        }
        modules.push(module(None, cfg));
        modules
    }
}

impl Attributes {
    fn read(&mut self, attribute: &Group) {
        match &Vec::from_iter(attribute.stream())[..] {
            [TokenTree::Ident(name), TokenTree::Group(inside)] if name == "cfg" => {
                let predicate = arguments(inside).into_iter().next().unwrap_or_default();
                self.cfg = self.cfg.and(&Cfg::of(text(predicate)));
            }
            [TokenTree::Ident(name), TokenTree::Group(inside)] if name == "cfg_attr" => {
                let mut arguments = arguments(inside).into_iter();
                let predicate = arguments.next().map(text);
                let paths = arguments.filter_map(|attribute| path(&attribute));
                self.paths.extend(paths.map(|path| (predicate.clone(), path)));
            }
            other => self.paths.extend(path(other).map(|path| (None, path))),
        }
    }
}

fn arguments(list: &Group) -> Vec<Vec<TokenTree>> {
    let is_comma = |token: &_| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ',');
    Vec::from_iter(list.stream()).split(is_comma).map(<[_]>::to_vec).collect()
}

fn text(tokens: Vec<TokenTree>) -> String {
    TokenStream::from_iter(tokens).to_string()
}

/// The value of `path = "…"`.
fn path(attribute: &[TokenTree]) -> Option<String> {
    match attribute {
        [TokenTree::Ident(name), _, value] if name == "path" => {
            syn::parse2::<syn::LitStr>(value.clone().into()).ok().map(|path| path.value())
        }
        _ => None,
    }
}
