//! The check itself, on small sources.

use preflow_test_support::Sandbox;

use crate::imports::{self, Graph};
use crate::rules;

/// What a rule says of a crate, with file names that start at its folder.
fn errors(files: &[(&str, &str)], rule: impl Fn(&Graph) -> Vec<String>) -> Vec<String> {
    let sandbox = Sandbox::new("").with_files(files);
    let folder = format!("{}/", sandbox.dir().display());
    let errors = rule(&imports::read(&sandbox.path("lib.rs")));
    errors.iter().map(|error| error.replace(&folder, "")).collect()
}

/// Layers are separated by `<`, and peers by spaces.
fn layer_errors(files: &[(&str, &str)], order: &str) -> Vec<String> {
    let layer = |layer: &str| layer.split_whitespace().map(str::to_owned).collect();
    errors(files, |graph| rules::layers(graph, &Vec::from_iter(order.split('<').map(layer))))
}

const ROOT: &str = "
    extern crate self as own;
    #[macro_use] mod high;
    mod low;
    pub use crate::high::{Error, inner::{self, Kind as Renamed}};
    pub use high::all::*;
    use self::Renamed as Again;
    pub use high::low;
    pub use other::{Foreign, high as foreign_high};";

const HIGH: &str = "
    use crate::low::Id;
    pub mod all { pub struct Globbed; struct Foreign; }
    #[macro_export] macro_rules! exported { () => {} }
    macro_rules! textual { () => {} }";

/// The errors if the second line of `low` is `code`.
fn with_low(code: &str) -> Vec<String> {
    let low = format!("pub struct Id;\n{code}");
    layer_errors(&[("lib.rs", ROOT), ("high.rs", HIGH), ("low.rs", &low)], "low < high")
}

#[test]
fn every_way_to_name_a_module_counts() {
    for code in [
        "use crate::high;",
        "use crate::r#high::Thing as Other;",
        "use crate::{low::Id, high::{a, b::*}};",
        "use {std::fmt, crate::{{high::Thing}}};",
        "fn f() { let _: Vec<crate::high::Thing>; }",
        "impl Id { fn f() -> u8 { <u8 as crate::high::Trait>::f() } }",
        "use super::high::Thing;",
        "use self::super::{high::Thing};",
        "mod a { mod b { use super::super::super::high; } }",
        "mod a { use super::{Id, super::high}; }",
        "fn f() { mod a { use super::super::high; } }",
        "#[cfg(test)] mod tests { use crate::high::Thing; }",
        "fn f() { println!(\"{}\", crate::high::NAME); }",
        "macro_rules! m { () => { $crate::high::f() } }",
        "struct S { #[serde(default, with = \"crate::high::time\")] at: u8 }",
        "#[cfg_attr(test, serde(bound(serialize = \"T: super::high::Trait\")))] struct S<T>(T);",
        "struct S { #[arg(value_parser = crate::high::parse)] at: u8 }",
        "use crate::Error;",
        "use crate::inner::Thing;",
        "const KIND: u8 = crate::Renamed::First as u8;",
        "use super::Again;",
        "use crate::Globbed;",
        "fn f() { crate::low(); }",
        "crate::exported!();",
        "textual!();",
        "use own::high::Thing;",
        "use super::*;",
        "use crate as root;",
        "use crate::{self as root};",
    ] {
        assert_eq!(with_low(code), ["low.rs:2: `low` imports `high`, which is above it"], "{code}");
    }
}

#[test]
fn what_only_looks_like_an_import_does_not_count() {
    for code in [
        "/// See [`crate::high::Thing`] or crate::high.\nstruct S;",
        "mod a { //! crate::high\n }",
        "#[cfg_attr(test, doc = \"crate::high\")] struct S; // crate::high",
        "const TEXT: &str = \"crate::high\";",
        "pub(crate) mod high {} use self::high::*; pub(super) use other::high::Thing;",
        "mod a { use super::{high, *}; }",
        "fn f() { mod a { use super::high; } }",
        "use crate::{Foreign, foreign_high, low::high};",
        "impl Id { fn f(self) { self as u8; other::textual!(); } }",
    ] {
        assert_eq!(with_low(code), [""; 0], "{code}");
    }
}

#[test]
fn an_error_names_the_file_and_line_wherever_the_module_is() {
    let up = "\n\nuse crate::{\nhigh};";
    let files = [
        ("lib.rs", "mod high {} mod low;"),
        (
            "low/mod.rs",
            "mod a; mod inline { mod c; } #[cfg_attr(unix, path = \"unix.rs\")] mod os;",
        ),
        ("low/os.rs", up),
        ("low/unix.rs", up),
        ("low/a.rs", "mod b; #[path = \"../moved.rs\"] mod moved;"),
        ("low/a/b.rs", up),
        ("low/inline/c.rs", up),
        ("moved.rs", "mod d;"),
        ("d.rs", up),
    ];
    let expected = ["low/../d.rs", "low/a/b.rs", "low/inline/c.rs", "low/os.rs", "low/unix.rs"]
        .map(|file| format!("{file}:4: `low` imports `high`, which is above it"));
    assert_eq!(layer_errors(&files, "low < high"), expected);
}

#[test]
fn peers_may_not_import_one_another() {
    let files = [("lib.rs", "mod a { use crate::{b, c}; } mod b {} mod c {}")];
    assert_eq!(layer_errors(&files, "c < a b"), ["lib.rs:1: `a` imports `b`, which is its peer"]);
    assert_eq!(layer_errors(&files, "b c < a"), [""; 0]);
}

#[test]
fn the_order_names_each_module_once() {
    let expected = [
        "the order names `gone`, which is no top-level module",
        "the order names `a` twice",
        "add `b` to the order in [package.metadata.layers]",
    ];
    assert_eq!(layer_errors(&[("lib.rs", "mod a {} mod b {}")], "a gone < a"), expected);
}

#[test]
fn a_cycle_is_reported_with_its_own_imports_and_no_others() {
    let source = "mod a { use crate::{b, leaf}; }
                  mod b { use crate::c; }
                  mod c { use crate::a; }
                  mod leaf { use crate::leaf::Own; }
                  mod top { use crate::{a, c}; }";
    let expected = [
        "lib.rs:1: `a` imports `b`, which leads back to `a`",
        "lib.rs:2: `b` imports `c`, which leads back to `b`",
        "lib.rs:3: `c` imports `a`, which leads back to `c`",
    ];
    assert_eq!(errors(&[("lib.rs", source)], rules::cycles), expected);
    assert_eq!(errors(&[("lib.rs", &source.replace("use crate::a;", ""))], rules::cycles), [""; 0]);
}
