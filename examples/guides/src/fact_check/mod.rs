//! A program for others to call.

preflow::flow! {
    program fact_check { returns: grade }

    inputs { text: String }
    flags { strict: bool = false }

    struct Grade { gaps: Vec<String>, score: f64 }

    task extract -> claims: Vec<String>;
    task judge(claims) -> grade: Grade;
}
