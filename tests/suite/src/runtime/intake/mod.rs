//! A chain of agent tasks with a typed value, an optional task, a timeout and an `always` sink.

preflow::flow! {
    program intake;

    inputs { title: String = "Intake", token: Option<Secret> }

    enum Sex { Female, Male, Other }
    struct Patient { name: String, sex: Sex, age: u8, visits: Vec<Visit>, note: Option<String> }
    struct Visit { day: String }

    task register -> patient: Patient { timeout: "1m" }
    task summarize(patient) -> text: String { optional }
    task file(patient, text?);
    task account(patient?) { sink, always }
}
