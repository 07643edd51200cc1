//! An agent of your own: this one turns to a second agent when the first cannot go on, as when its quota
//! is spent.
//!
//! ```sh
//! cargo run -p preflow-examples --bin own_agent
//! ```

use preflow::EventKind;
use preflow::agent::{Agent, Error, Reply, Request, Session, Usage};

preflow::flow! {
    program crier;

    inputs { text: String }

    task shout -> shouted: String;
}

struct Fallback<A, B> {
    first: A,
    second: B,
}

/// Kept in the session once the first agent has given up, so that repairs go to the one that replied.
struct GaveUp;

impl<A: Agent, B: Agent> Agent for Fallback<A, B> {
    async fn reply(&self, request: &Request, session: &mut Session) -> Result<Reply, Error> {
        if session.kept::<GaveUp>().is_none() {
            match self.first.reply(request, session).await {
                Err(error) if error.is_permanent() => {
                    // A spent budget is a permanent error too, and holds for any agent.
                    session.check_budget()?;
                    session.progress(format!("trying the second agent: {error}"));
                    self.first.close(session).await;
                    *session.kept() = Some(GaveUp);
                }
                outcome => return outcome,
            }
        }
        self.second.reply(request, session).await
    }

    async fn close(&self, session: &mut Session) {
        self.first.close(session).await;
        self.second.close(session).await;
    }
}

struct Broke;

impl Agent for Broke {
    async fn reply(&self, _: &Request, _: &mut Session) -> Result<Reply, Error> {
        Err(Error::permanent("the quota is spent"))
    }
}

struct Shouter;

impl Agent for Shouter {
    async fn reply(&self, request: &Request, session: &mut Session) -> Result<Reply, Error> {
        let words = request.text().split_whitespace().count();
        session.spend(Usage::tokens(words as u64, 3));
        Ok(Reply::text(request.contract.trim().to_uppercase()))
    }
}

#[tokio::main]
async fn main() -> Result<(), preflow::Error> {
    let agent = Fallback { first: Broke, second: Shouter };
    let mut run = PROGRAM.run(Inputs::new("mind the gap")).agent(agent).start().await?;
    while let Some(event) = run.next_event().await {
        if let EventKind::TaskOutput { task, text, .. } = event.kind {
            println!("{task}: {text}");
        }
    }
    println!("{}", run.finish().await?.shouted);
    Ok(())
}
