//! Detection on repositories of 50,000 files, none of which is in a folder that it may pass over.

use std::fs;
use std::path::Path;

use criterion::{Criterion, criterion_group, criterion_main};
use preflow_programs::detect;

const PACKAGE: &str = r#"{"dependencies": {"next": "15", "react": "19", "zod": "4"}}"#;

/// Writes `folders` folders of 20 source files, of 2 KB each, three levels below `dir`.
fn write_sources(dir: &Path, folders: usize) {
    let source = "export const total = (items) => items.reduce((a, b) => a + b, 0);\n".repeat(30);
    for folder in 0..folders {
        let path = dir.join(format!("src/area{}/part{folder}", folder % 10));
        fs::create_dir_all(&path).unwrap();
        for file in 0..20 {
            fs::write(path.join(format!("file{file}.ts")), &source).unwrap();
        }
    }
    fs::write(dir.join("package.json"), PACKAGE).unwrap();
}

fn detection(criterion: &mut Criterion) {
    let app = tempfile::tempdir().unwrap();
    write_sources(app.path(), 2_500);
    criterion.bench_function("detect/one app", |b| b.iter(|| detect::project(app.path()).unwrap()));

    let monorepo = tempfile::tempdir().unwrap();
    for package in 0..100 {
        write_sources(&monorepo.path().join(format!("packages/package{package}")), 25);
    }
    assert_eq!(detect::project(monorepo.path()).unwrap().apps.len(), 100);
    criterion.bench_function("detect/monorepo of 100 apps", |b| {
        b.iter(|| detect::project(monorepo.path()).unwrap());
    });
}

criterion_group!(benches, detection);
criterion_main!(benches);
