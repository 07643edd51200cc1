//! The words as types, fields, variants and templates.

preflow::flow! {
    program isolated;

    inputs { kind: Kind = Tool, order: Kind = Order }

    enum Kind {
        Call, Ask, Tool, Tools, Rounds, Limit, Check, Order, Backoff, Returns, Prompt, Needs,
        Isolated, Handoffs, Guarded, Untrusted, Acts, Vets, Unreviewed, Len, Kind, Attachment,
    }
    struct Attachment {
        call: String, ask: String, tool: String, tools: String, rounds: String, check: String,
        order: String, backoff: String, returns: String, prompt: String, needs: String,
        isolated: String, handoffs: String, guarded: String, untrusted: String, acts: String,
        vets: String, unreviewed: String, attachment: String, kind: Kind, len: bool,
        limit: Vec<Limit>,
    }
    struct Limit { len: Vec<u32> }
    struct Tool { rounds: Rounds, ask: Ask }
    struct Rounds { x: u32 }
    enum Ask { Call, Check }

    task attach -> check: Attachment;
    task rounds -> rounds: Rounds;
    task print(check, rounds) -> printed: String {
        when: check.len && check.kind == Attachment && !check.limit.is_empty() && kind == Tool
            && matches!(order, Order | Limit | Len) && order != Kind && !check.rounds.is_empty(),
        dir: check.tool,
    }
    task render(check, rounds) -> rendered: String { run: render }

    template tool(Tool);
    template prompt(Attachment) { lenient }
    template call(Rounds);
}

async fn render(cx: &Context, check: &Attachment, rounds: &Rounds) -> anyhow::Result<String> {
    let fields = Tool { rounds: rounds.clone(), ask: Ask::Check };
    Ok([tool(cx, &fields)?, prompt(cx, check)?, call(cx, rounds)?].concat())
}
