//! The words as tasks, keys, reads and functions. Each task adds one to the key before it.

preflow::flow! {
    program call;

    task call -> call: u32 { run: call }
    task ask(call) -> ask: u32 { run: check }
    task tool(ask) -> tool: u32 { run: check }
    task tools(tool) -> tools: u32 { run: check }
    task rounds(tools) -> rounds: u32 { run: check }
    task limit(rounds) -> limit: u32 { run: check }
    task check(limit) -> check: u32 { run: check }
    task order(check) -> order: u32 { run: check }
    task backoff(order) -> backoff: u32 { run: check }
    task returns(backoff) -> returns: u32 { run: check }
    task prompt(returns) -> prompt: u32 { run: check }
    task needs(prompt) -> needs: u32 { run: check }
    task isolated(needs) -> isolated: u32 { run: check }
    task handoffs(isolated) -> handoffs: u32 { run: check }
    task guarded(handoffs) -> guarded: u32 { run: check }
    task untrusted(guarded) -> untrusted: u32 { run: check }
    task acts(untrusted) -> acts: u32 { run: check }
    task vets(acts) -> vets: u32 { run: check }
    task unreviewed(vets) -> unreviewed: u32 { run: check }
    task len(unreviewed) -> len: u32 { run: check }
    task kind(len) -> kind: u32 { run: check }
    task attachment(kind) -> attachment: u32 { run: check }

    task maybe(rounds?, limit?) -> maybe: u32 { when: has(rounds), run: ask }
    task both(rounds, limit) -> both: u32 { after: [tool, call, ask], run: self::tools::needs }
    task print(
        call, ask, tool, tools, rounds, limit, check, order, backoff, returns, prompt, needs,
        isolated, handoffs, guarded, untrusted, acts, vets, unreviewed, len, kind, attachment,
    ) -> printed: String {
        after: [
            call, ask, tool, tools, rounds, limit, check, order, backoff, returns, prompt, needs,
            isolated, handoffs, guarded, untrusted, acts, vets, unreviewed, len, kind, attachment,
        ],
        confirm: "Print {{rounds}} and {{ask}}?",
    }
}

async fn call(_: &Context) -> anyhow::Result<u32> {
    Ok(1)
}

async fn check(_: &Context, before: &u32) -> anyhow::Result<u32> {
    Ok(before + 1)
}

async fn ask(_: &Context, rounds: Option<&u32>, limit: Option<&u32>) -> anyhow::Result<u32> {
    Ok(rounds.into_iter().chain(limit).sum())
}

mod tools {
    pub(super) async fn needs(_: &super::Context, a: &u32, b: &u32) -> anyhow::Result<u32> {
        Ok(a * b)
    }
}
