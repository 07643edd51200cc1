//! An agent of your own: this one turns to a second agent when the first cannot go on, as when its quota
//! is spent. Give it to a run with `PROGRAM.run(inputs).agent(fallback)`.
//!
//! ```sh
//! cargo run -p preflow --example own_agent
//! ```

use preflow::agent::{Agent, Error, Reply, Request, Session, Usage};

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

struct WordCounter;

impl Agent for WordCounter {
    async fn reply(&self, request: &Request, session: &mut Session) -> Result<Reply, Error> {
        let words = request.text().split_whitespace().count();
        session.spend(Usage::tokens(words as u64, 1));
        Ok(Reply::text(format!(r#"{{"status": "done", "summary": "Read {words} words."}}"#)))
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let fallback = Fallback { first: Broke, second: WordCounter };

    // An agent can be called with no run, which is also how to test one.
    let request = Request::new("count".parse()?, "Count the words.".into(), "one two".into());
    let reply = fallback.reply(&request, &mut Session::default()).await?;
    assert_eq!(reply, Reply::text(r#"{"status": "done", "summary": "Read 5 words."}"#));
    println!("{reply:?}");
    Ok(())
}

#[test]
fn runs() {
    main().unwrap();
}
