//! The words in the headers of blocks, as their variables, and after `prev`.

/// The host's state, which has a word for its name too.
pub type Guarded = ();

preflow::flow! {
    program guarded { state: Guarded }

    inputs {
        limit: Vec<u32> = [1, 2],
        order: Vec<u32> = [3],
        ask: bool = true,
        needs: Needs = Needs { limit: vec![4], order: true, len: true },
    }
    flags { limit: bool = true, order: bool = true }

    struct Needs { limit: Vec<u32>, order: bool, len: bool }
    struct Rounds { x: u32, len: bool }

    for call in limit { task a(call) -> a: u32 { run: double } }
    for tool in order { task b(tool) -> b: u32 { run: double } }
    for check in needs.limit when needs.order { task c(check) -> c: u32 { run: double } }
    for len in limit when ask { task d(len) -> d: u32 { run: double } }
    for kind in order when flags.limit { task e(kind) -> e: u32 { run: double } }
    for prompt in limit when !limit.is_empty() && flags.order {
        for acts in order { task f(acts) -> f: u32 { run: double } }
    }

    repeat 3 until rounds.len {
        task rounds(prev rounds) -> rounds: Rounds { run: count }
        task print(rounds, prev rounds) -> printed: String { when: prev.rounds.len || rounds.len }
    }
    repeat 2 until returns or continue when needs.len {
        task returns(prev returns) -> returns: bool { run: again }
    }
}

async fn double(_: &Context, item: &u32) -> anyhow::Result<u32> {
    Ok(item * 2)
}

async fn count(_: &Context, before: Option<&Rounds>) -> anyhow::Result<Rounds> {
    Ok(Rounds { x: before.map_or(1, |before| before.x + 1), len: before.is_some() })
}

async fn again(_: &Context, before: Option<&bool>) -> anyhow::Result<bool> {
    Ok(before.is_some())
}
