//! The words as inputs, traits and flags.

preflow::flow! {
    program returns { detect: guarded }

    inputs {
        call: bool = true, ask: bool = true, tool: bool = true, tools: bool = true,
        limit: bool = true, check: bool = true, order: bool = true, backoff: bool = true,
        returns: bool = true, prompt: bool = true, needs: bool = true, isolated: bool = true,
        handoffs: bool = true, guarded: bool = true, untrusted: bool = true, acts: bool = true,
        vets: bool = true, unreviewed: bool = true, len: bool = true, kind: bool = true,
        attachment: bool = true, rounds: Rounds = Rounds { x: 2, len: true },
    }
    traits {
        call: bool = false, ask: bool = false, tool: bool = false, tools: bool = false,
        rounds: bool = false, limit: bool = false, check: bool = false, order: bool = false,
        backoff: bool = false, returns: bool = false, prompt: bool = false, needs: bool = false,
        isolated: bool = false, handoffs: bool = false, guarded: bool = false,
        untrusted: bool = false, acts: bool = false, vets: bool = false, unreviewed: bool = false,
        len: bool = false, kind: bool = false, attachment: bool = false,
    }
    flags {
        call: bool = false, ask: bool = false, tool: bool = false, tools: bool = false,
        rounds: bool = false, limit: bool = false, check: bool = false, order: bool = false,
        backoff: bool = false, returns: bool = false, prompt: bool = false, needs: bool = false,
        isolated: bool = false, handoffs: bool = false, guarded: bool = false,
        untrusted: bool = false, acts: bool = false, vets: bool = false, unreviewed: bool = false,
        len: bool = false, kind: bool = false, attachment: bool = false,
    }

    struct Rounds { x: u32, len: bool }

    task on_ask { when: ask, run: isolated }
    task on_call { when: call, optional, run: isolated }
    task on_limit { run: isolated, when: limit }
    task on_rounds(rounds) { when: rounds.len, run: blocking tool }
    task on_flags { when: flags.rounds || flags.len || flags.untrusted, run: isolated }
    task print -> printed: String {
        when: traits.guarded
            && call && ask && tool && tools && limit && check && order && backoff && returns
            && prompt && needs && isolated && handoffs && guarded && untrusted && acts && vets
            && unreviewed && len && kind && attachment,
    }
}

fn guarded(_: &std::path::Path) -> std::io::Result<Traits> {
    Ok(Traits { guarded: true, ..Traits::default() })
}

async fn isolated(_: &Context) -> anyhow::Result<()> {
    Ok(())
}

fn tool(_: &Context, rounds: &Rounds) -> anyhow::Result<()> {
    anyhow::ensure!(rounds.x == 2);
    Ok(())
}
