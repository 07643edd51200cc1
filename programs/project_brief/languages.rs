//! Tells a file's language from its name or, for a script, from its first line.

use super::files::File;
use crate::text_file;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Language {
    Code(&'static str),
    /// Prose, data or configuration.
    Format(&'static str),
}

/// The language of `file`, unless it has none that is known or a tool wrote it.
pub(super) fn of(file: &File<'_>) -> Option<Language> {
    let name = file.name.to_ascii_lowercase();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    if stem.ends_with(".min") || stem.ends_with("-lock") || stem == "npm-shrinkwrap" {
        return None;
    }
    if extension == "html" && (file.path.starts_with("docs/") || file.path.starts_with("doc/")) {
        return Some(Language::Format("HTML"));
    }
    let code = match (stem, extension) {
        ("dockerfile" | "containerfile", _) => Some("Dockerfile"),
        ("makefile" | "gnumakefile", "") => Some("Make"),
        ("cmakelists", "txt") => Some("CMake"),
        ("rakefile" | "gemfile", "") => Some("Ruby"),
        (_, "") => by_interpreter(file),
        _ => by_extension(extension),
    };
    code.map(Language::Code).or_else(|| format(extension).map(Language::Format))
}

fn by_extension(extension: &str) -> Option<&'static str> {
    Some(match extension {
        "asm" | "s" => "Assembly",
        "astro" => "Astro",
        "bat" | "cmd" => "Batch",
        "c" => "C",
        "h" => "C header",
        "cs" | "cshtml" | "razor" => "C#",
        "cc" | "cpp" | "cxx" | "hh" | "hpp" | "hxx" => "C++",
        "clj" | "cljc" | "cljs" => "Clojure",
        "cmake" => "CMake",
        "css" | "less" | "sass" | "scss" => "CSS",
        "cu" | "cuh" => "CUDA",
        "pxd" | "pyx" => "Cython",
        "dart" => "Dart",
        "ex" | "exs" | "heex" => "Elixir",
        "elm" => "Elm",
        "erl" | "hrl" => "Erlang",
        "fs" | "fsx" => "F#",
        "f90" | "f95" => "Fortran",
        "go" => "Go",
        "gql" | "graphql" => "GraphQL",
        "gradle" | "groovy" => "Groovy",
        "hs" => "Haskell",
        "ejs" | "erb" | "hbs" | "htm" | "html" | "twig" => "HTML",
        "java" => "Java",
        "cjs" | "js" | "jsx" | "mjs" => "JavaScript",
        "jl" => "Julia",
        "kt" | "kts" => "Kotlin",
        "el" | "lisp" | "scm" => "Lisp",
        "lua" => "Lua",
        "mk" => "Make",
        "nim" => "Nim",
        "nix" => "Nix",
        "m" | "mm" => "Objective-C",
        "ml" | "mli" => "OCaml",
        "pl" | "pm" => "Perl",
        "php" => "PHP",
        "ps1" | "psm1" => "PowerShell",
        "proto" => "Protocol Buffers",
        "py" | "pyi" => "Python",
        "r" => "R",
        "gemspec" | "rake" | "rb" => "Ruby",
        "rs" => "Rust",
        "sbt" | "scala" => "Scala",
        "bash" | "bats" | "fish" | "sh" | "zsh" => "Shell",
        "sol" => "Solidity",
        "sql" => "SQL",
        "svelte" => "Svelte",
        "swift" => "Swift",
        "tcl" => "Tcl",
        "tf" => "Terraform",
        "cts" | "mts" | "ts" | "tsx" => "TypeScript",
        "vb" => "Visual Basic",
        "vue" => "Vue",
        "zig" => "Zig",
        _ => return None,
    })
}

fn format(extension: &str) -> Option<&'static str> {
    Some(match extension {
        "adoc" => "AsciiDoc",
        "csv" | "tsv" => "CSV",
        "json" | "jsonc" | "jsonl" => "JSON",
        "ipynb" => "Jupyter",
        "markdown" | "md" | "mdx" => "Markdown",
        "rst" => "reStructuredText",
        "tex" => "TeX",
        "toml" => "TOML",
        "xml" => "XML",
        "yaml" | "yml" => "YAML",
        _ => return None,
    })
}

fn by_interpreter(file: &File<'_>) -> Option<&'static str> {
    let start = text_file::read_start(file.location, 128).ok()?;
    let mut words = start.lines().next()?.strip_prefix("#!")?.split(['/', ' ']);
    words.find_map(|word| match word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
        "bash" | "dash" | "sh" | "zsh" => Some("Shell"),
        "node" => Some("JavaScript"),
        "perl" => Some("Perl"),
        "php" => Some("PHP"),
        "python" => Some("Python"),
        "ruby" => Some("Ruby"),
        _ => None,
    })
}
