//! The time to read a reply, at two sizes. Most of the shapes are chosen to be hard on a search or a parser.

#[path = "../tests/replies/reader.rs"]
mod reader;
#[path = "../tests/replies/zoo.rs"]
mod zoo;

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode};
use preflow_core::types::Data;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::reader::Reader;
use crate::zoo::{Filter, Point, Tree, Zoo};

#[derive(Serialize, Deserialize, JsonSchema)]
struct Patterned(#[schemars(regex(pattern = "^(a+)+$"))] String);

fn block(value: &str) -> String {
    format!("```flow-report\n{{\"value\": {value}, \"status\": \"done\"}}\n```")
}

fn repeat(piece: &str, bytes: usize) -> String {
    piece.repeat(bytes / piece.len())
}

fn list(item: &str, bytes: usize) -> String {
    block(&format!("[{}{item}]", repeat(&format!("{item},"), bytes)))
}

fn nest(open: &str, inside: &str) -> String {
    open.repeat(60) + inside + &"]}".repeat(60)
}

fn measure<T: Data>(
    criterion: &mut Criterion,
    shape: &str,
    taken: bool,
    reply: impl Fn(usize) -> String,
) {
    let reader = Reader::of::<T>();
    let mut group = criterion.benchmark_group("replies");
    group.sampling_mode(SamplingMode::Flat);
    for bytes in [16 << 10, 128 << 10] {
        let reply = LazyCell::new(|| {
            let reply = reply(bytes);
            assert_eq!(reader.read(&reply).is_ok(), taken, "{shape}");
            reply
        });
        group.bench_function(BenchmarkId::new(shape, bytes), |bencher| {
            let reply = reply.as_str();
            bencher.iter(|| reader.verdict(reply));
        });
    }
}

fn main() {
    let criterion = &mut Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(500))
        .configure_from_args();

    measure::<String>(criterion, "text", true, |n| {
        block(&json!(repeat("A line of text.\n", n)).to_string())
    });
    measure::<Vec<Point>>(criterion, "structs", true, |n| {
        list(r#"{"x": 1, "label": "A point"}"#, n)
    });
    measure::<Vec<Point>>(criterion, "lenient structs", true, |n| {
        list("{x: '1', label: 'A\npoint',}", n)
    });
    measure::<Vec<Vec<Point>>>(criterion, "strings of JSON", true, |n| {
        list(r#""['{x: 1}', '{x: 2}']""#, n)
    });
    measure::<BTreeSet<usize>>(criterion, "unique", true, |n| {
        block(&json!(Vec::from_iter(1_000_000..1_000_000 + n / 8)).to_string())
    });
    measure::<Patterned>(criterion, "pattern", false, |n| block(&format!("'{}b'", repeat("a", n))));
    measure::<Vec<Filter>>(criterion, "deep tagged", true, |n| {
        list(&nest("{op: 'any_of', args: [", "{op: 'above', limit: 1}"), n)
    });
    measure::<Vec<Tree>>(criterion, "deep untagged", true, |n| {
        list(&nest("{left: true, below: [", "'1'"), n)
    });

    for (shape, piece) in [
        ("fences", "```flow-report\n"),
        ("blocks", "```flow-report\n{}\n```\n"),
        ("reports", "{status: 'done'}\n"),
        ("braces", "{"),
        ("open objects", "{\"a\":\n"),
        ("open comments", "{a: /*\n```flow-report\n{} /*\n"),
        ("open strings", "{a: '\n{b: \"\n"),
        ("open think tags", "<think>"),
        ("think tags", "<think></think>"),
    ] {
        // A reply that ends in an open fence is refused unread.
        measure::<Zoo>(criterion, shape, false, |n| repeat(piece, n) + ".");
    }
    criterion.final_summary();
}
