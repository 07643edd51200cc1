//! mix.exs, of Elixir.

use super::tokens::Token::{Symbol, Text, Word};
use super::tokens::{Comments, tails, tokens_without_lines};
use super::{Folder, Manifest, Parsed, Role};

/// No dependency's options take more tokens than this.
const MAX_OPTION_TOKENS: usize = 64;

pub(super) fn mix_exs(source: &str, _: &Folder, manifest: &mut Manifest) -> Parsed {
    for tail in tails(&tokens_without_lines(source, Comments::Hash)) {
        match tail {
            [Word("app"), Symbol(':'), Symbol(':'), Word(name), ..] => {
                manifest.name.get_or_insert_with(|| (*name).to_owned());
            }
            [Word("apps_path"), Symbol(':'), ..] => manifest.role = Role::Workspace,
            // `{:name, "~> 1.0"}` or `{:name, github: "owner/name"}`
            [Symbol('{'), Symbol(':'), Word(name), Symbol(','), options @ ..]
                if matches!(options, [Text(_), ..] | [Word(_), Symbol(':'), ..]) =>
            {
                let options = options.iter().take(MAX_OPTION_TOKENS);
                let dev = options.take_while(|&&t| t != Symbol('}')).any(|&t| t == Word("only"));
                manifest.add(*name, dev);
            }
            _ => {}
        }
    }
    Ok(())
}
