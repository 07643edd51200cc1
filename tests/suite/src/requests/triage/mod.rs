//! The first task of the tutorial's program: one line, and a small struct.

preflow::flow! {
    program first_triage;

    inputs { report: String }

    enum Severity { Low, High }
    struct Ticket { title: String, severity: Severity }

    task classify -> ticket: Ticket;
}
