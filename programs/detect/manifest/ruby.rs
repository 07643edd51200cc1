//! Gemfiles and gemspecs.

use super::tokens::Token::{Symbol, Word};
use super::tokens::{Comments, Token, argument, lines, tokens};
use super::{Folder, Framework, Manifest, Parsed, Role};

const FRAMEWORKS: &[(&str, Framework)] = &[
    ("rails", Framework::Rails),
    ("railties", Framework::Rails),
    ("jekyll", Framework::Web),
    ("github-pages", Framework::Web),
];

/// A Gemfile with one of these is there to build a mobile app.
const MOBILE_TOOLS: &[&str] = &["cocoapods", "fastlane", "danger"];

pub(super) fn gemfile(source: &str, _: &Folder, manifest: &mut Manifest) -> Parsed {
    // For each open block, whether it is a group for development or tests.
    let mut blocks: Vec<bool> = Vec::new();
    for line in lines(&tokens(source, Comments::Hash)) {
        let (arguments, dev) = match line {
            [Word("gem"), rest @ ..] => (rest, blocks.contains(&true) || names_dev_group(rest)),
            [_, Symbol('.'), Word("add_dependency" | "add_runtime_dependency"), rest @ ..] => {
                (rest, false)
            }
            [_, Symbol('.'), Word("add_development_dependency"), rest @ ..] => (rest, true),
            [Word("end"), ..] => {
                blocks.pop();
                continue;
            }
            [Word(first), ..]
                if matches!(*first, "if" | "unless") || line.contains(&Word("do")) =>
            {
                blocks.push(*first == "group" && names_dev_group(line));
                continue;
            }
            _ => continue,
        };
        if let Some(name) = argument(arguments) {
            manifest.add(name, dev);
        }
    }
    manifest.pick_framework(FRAMEWORKS);
    if manifest.framework == Framework::Ruby && MOBILE_TOOLS.iter().any(|t| manifest.depends_on(t))
    {
        manifest.role = Role::Tooling;
    }
    Ok(())
}

fn names_dev_group(tokens: &[Token<'_>]) -> bool {
    let names = |group| tokens.contains(&Word(group));
    (names("development") || names("test")) && !names("production")
}
