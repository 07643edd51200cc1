//! A task that reads a stranger's text in its first round, and none in its second.

preflow::flow! {
    program lookup { guarded }

    repeat 2 until is_settled {
        task fetch(prev is_settled) -> page: String { when: !has(prev.is_settled), untrusted }
        task weigh(page?) -> is_settled: bool;
    }
}
