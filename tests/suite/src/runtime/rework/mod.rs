//! A `for` of agent tasks, and a `repeat` with a join inside.

preflow::flow! {
    program rework;

    inputs { parts: Vec<String> }

    struct Verdict { passed: bool }

    for part in parts {
        task make(part) -> piece: String;
    }
    repeat 3 until verdict.passed {
        task left(piece, prev verdict) -> left: u32;
        task right -> right: u32;
        task judge(left, right) -> verdict: Verdict;
    }
    task ship(piece);
}
