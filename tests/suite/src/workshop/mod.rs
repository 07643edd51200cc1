//! One job for a coding agent. The jobs differ in what the agent may do.

preflow::flow! {
    /// Gives a coding agent one job.
    program workshop;

    inputs { job: Job }

    enum Job { Review, Fix, Build, Patch, Query }

    task review { when: job == Review }
    task fix { when: job == Fix, edits }
    task build { when: job == Build, edits }
    task patch { when: job == Patch, edits }
    task query { when: job == Query }
}
