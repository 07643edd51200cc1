//! The program that the manual's cases are for.

preflow::flow! {
    /// Turns a bug report into a ticket and an answer.
    program triage;

    inputs { report: String }

    enum Severity { Low, High }
    struct Ticket { title: String, severity: Severity }

    task classify -> ticket: Ticket;
    task workaround(ticket) -> advice: String { when: ticket.severity == High }
    task answer(ticket, advice?) -> message: String { sink }
}
