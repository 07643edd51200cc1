//! Checking exports of 3 MB and of 30 MB, from the file to the finished report.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use preflow_programs::workflow_check::check_file;

/// A job that reads the key of the one before, writes its own, and has some of everything.
fn job(number: usize) -> String {
    let before = number.saturating_sub(1);
    let codes: String =
        (0..12).map(|code| format!("  code{code}: 'a7c1-{number}-{code}',\n")).collect();
    format!(
        "const CODES = {{\n{codes}}};
const toRow = (row, unit) => ({{ caseRef: row.caseRef, sex: CODES[row.sex] ?? 'U', unit }});
get('/units', {{ query: {{ program: $.programId, page: 1 }} }});
fn(({{ data, ...state }}) => {{
  const rows = [];
  for (const row of {source}) {{
    if (!row.caseRef) continue;
    rows.push(toRow(row, data.units.find(unit => unit.code === row.unit)?.id));
  }}
  console.log(`${{rows.length}} rows`);
  return {{ ...state, rows{number}: rows }};
}});
each('$.rows{number}[*]', post('/cases', {{ ref: $.data.caseRef, gender: $.data.sex }}));
",
        source = if number == 0 { "data.rows".to_owned() } else { format!("state.rows{before}") },
    )
}

/// An export of about `bytes` bytes, whose workflows are chains of `length` jobs.
fn export(bytes: usize, length: usize) -> String {
    let mut yaml = "workflows:\n".to_owned();
    while yaml.len() < bytes {
        writeln!(yaml, "  workflow-{}:\n    jobs:", yaml.len()).unwrap();
        let mut edges = "    edges:\n".to_owned();
        for number in 0..length {
            writeln!(yaml, "      job-{number}:\n        body: |").unwrap();
            job(number).lines().for_each(|line| writeln!(yaml, "          {line}").unwrap());
            if let Some(before) = number.checked_sub(1) {
                writeln!(edges, "    - {{ source_job: job-{before}, target_job: job-{number} }}")
                    .unwrap();
            }
            if yaml.len() + edges.len() >= bytes {
                break;
            }
        }
        yaml += &edges;
    }
    yaml
}

fn checking(criterion: &mut Criterion) {
    let dir = tempfile::tempdir().unwrap();
    let mut group = criterion.benchmark_group("workflow-check");
    group.sample_size(10);
    for (shape, length) in [("workflows of 8 jobs", 8), ("one chain", usize::MAX)] {
        for megabytes in [3, 30] {
            let yaml = export(megabytes * 1_000_000, length);
            fs::write(dir.path().join("project.yaml"), &yaml).unwrap();
            let check = || check_file(dir.path(), Path::new("project.yaml"), false).unwrap();
            group.throughput(Throughput::Bytes(yaml.len() as u64));
            group.bench_function(format!("{shape}/{megabytes} MB"), |b| {
                b.iter(|| {
                    let analysis = check();
                    assert!(analysis.drift.is_empty() && analysis.matched > analysis.jobs);
                    analysis.to_string()
                });
            });
        }
    }
}

criterion_group!(benches, checking);
criterion_main!(benches);
