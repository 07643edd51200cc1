//! A planner, with tasks that it must queue, may leave out, and may not touch.

preflow::flow! {
    program planned;

    flags { extra: bool = false }

    planner plan;
    /// Installs the library.
    task install -> version: String;
    task tune { after: [install], optional }
    task verify { after: [tune] }
    task pin(version);
    task extend { when: flags.extra }
    task survey { seeded, confirm: "Survey the users?" }
    task report { sink }
}
