use std::path::Path;

struct Project {
    has_tests: String,
}

fn look(_: &Path) -> std::io::Result<Project> {
    Ok(Project { has_tests: String::new() })
}

fn cannot_fail(_: &Path) -> Project {
    Project { has_tests: String::new() }
}

mod fields {
    preflow::flow! {
        program fields { detect: crate::look }
        traits { has_tests: bool, has_docs: bool }
    }
}

mod result {
    preflow::flow! {
        program result { detect: crate::cannot_fail }
        traits { has_tests: String }
    }
}

fn main() {}
