preflow::flow! {
    program proofs;

    traits { has_changelog: bool }
    flags { translate: bool = false }
    struct Changes { breaking: bool }

    task collect -> changes: Changes { run: work }
    task migration(changes) -> guide: String { when: changes.breaking, run: work }
    task proofread(guide) { run: work }

    task extend -> notes: String { when: traits.has_changelog, run: work }
    task draft -> notes: String { run: work }

    task translate -> translated: String { when: flags.translate && !flags.translate, run: work }
    task publish(translated) { run: work }

    repeat 3 until passed {
        task check -> passed: bool { optional, run: work }
    }
}

async fn work<T>(_: &Context) -> std::io::Result<T> {
    Err(std::io::ErrorKind::Unsupported.into())
}

fn main() {}
