preflow::flow! {
    program types;

    inputs { token: Secret, files: u32 }
    flags { fast: bool, brief: bool = false }
    struct Notes { #[serde(default)] title: String, draft: Option<Option<String>> }

    task migrate -> guide: Option<String>;
    task upload(token);
    task split { when: files }
    task line -> notes: String { when: flags.brief }
    task list -> notes: Vec<String> { when: !flags.brief }
}

fn main() {
    let _ = Flags::default();
}
