//! Shows that checking a prompt takes time linear in its size: the throughput holds from 16 KiB to 1 MiB.

use std::hint::black_box;

use criterion::{BenchmarkId, Criterion, Throughput};
use preflow_prompt::{File, Interface, Name, PromptSet, Task, Type, TypeId};

/// Each is repeated to the size wanted. All but the first aim at a place where a parser could go quadratic.
const SHAPES: [(&str, &str); 5] = [
    (
        "ordinary",
        "Write the notes for {{range}}, plainly.\n{{#if range}}\nKeep `code` as it is.\n{{/if}}\n\n",
    ),
    ("one line of tags", "{{range}}"),
    ("foreign tags in code", "`{{ .Values.name }}` "),
    ("unclosed comments", "`{{!--` "),
    ("CI expressions", "${{ github.sha }} "),
];

fn main() {
    let interface = Interface {
        types: vec![Type::Text],
        globals: vec![Name { name: "range".to_owned(), ty: TypeId(0), optional: false }],
        tasks: vec![Task { name: "draft".to_owned(), agent: true, ..Task::default() }],
        ..Interface::default()
    };
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for (shape, unit) in SHAPES {
        let mut group = criterion.benchmark_group(format!("check/{shape}"));
        for size in [16 << 10, 128 << 10, 1 << 20] {
            let text = unit.repeat(size / unit.len());
            let files =
                [File { name: "draft".to_owned(), path: "draft.md".to_owned(), text: text.into() }];
            let check = || {
                PromptSet::check(&interface, black_box(&files), &[])
                    .set
                    .expect("the prompt is sound")
            };
            group.throughput(Throughput::Bytes(size as u64));
            group.bench_function(BenchmarkId::from_parameter(size), |bencher| bencher.iter(check));
        }
    }
    criterion.final_summary();
}
