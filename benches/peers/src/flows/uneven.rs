//! A chain of ten quick tasks, beside a slow task and its quick successor.

use std::convert::Infallible;
use std::time::Duration;

const QUICK: Duration = Duration::from_millis(100);
const SLOW: Duration = Duration::from_millis(1_000);

pub const CRITICAL_PATH: Duration = SLOW.saturating_add(QUICK);

preflow::flow! {
    program uneven;

    task slow { run: slow }
    task last { after: [slow], run: quick }

    task q0 { run: quick }
    task q1 { after: [q0], run: quick }
    task q2 { after: [q1], run: quick }
    task q3 { after: [q2], run: quick }
    task q4 { after: [q3], run: quick }
    task q5 { after: [q4], run: quick }
    task q6 { after: [q5], run: quick }
    task q7 { after: [q6], run: quick }
    task q8 { after: [q7], run: quick }
    task q9 { after: [q8], run: quick }
}

async fn quick(_: &Context) -> Result<(), Infallible> {
    tokio::time::sleep(QUICK).await;
    Ok(())
}

async fn slow(_: &Context) -> Result<(), Infallible> {
    tokio::time::sleep(SLOW).await;
    Ok(())
}
