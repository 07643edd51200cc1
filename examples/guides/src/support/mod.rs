//! Branches on an answer.

preflow::flow! {
    program support { returns: outcome }

    inputs { message: String }

    enum Route { Answer { text: String }, Escalate { team: String }, Ignore }

    task triage -> route: Route;
    task reply(route) -> outcome: String { when: route == Answer }
    task hand_over(route) -> outcome: String { when: route == Escalate }
    task close(route) -> outcome: String { when: route == Ignore }
}
