//! Calls another program.

use crate::fact_check::{self, Grade};

preflow::flow! {
    program article { returns: page }

    inputs { topic: String }

    extern struct Grade { score: f64, .. }

    task draft -> report: String;
    task verify(report) -> grade: Grade { call: fact_check { text: report, flags.strict: true } }
    task publish(report, grade) -> page: String { when: grade.score >= 0.8 }
    task qualify(report, grade) -> page: String { when: grade.score < 0.8 }
}
