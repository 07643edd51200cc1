//! The words as the last of a block's header, where `limit N` and `in order` would stand, and as the
//! variable of a `for`.

preflow::flow! {
    program tool;

    inputs { xs: Vec<Item> = [Item { x: 5 }], limit: bool = true, order: bool = true }

    struct Item { x: u32 }

    for x in xs when limit { task a(x) -> a: u32 { run: read } }
    for y in xs when order { task b(y) -> b: u32 { run: read } }
    for z in xs when order && !limit { task c(z) -> c: u32 { run: read } }
    for rounds in xs {
        task d(rounds) -> d: u32 { run: read }
        task print(rounds) -> printed: String;
    }
    repeat 2 until check when limit { task check -> check: bool { run: yes } }
    repeat 2 until ask or continue when order { task ask -> ask: bool { run: yes } }
}

async fn read(_: &Context, item: &Item) -> anyhow::Result<u32> {
    Ok(item.x)
}

async fn yes(_: &Context) -> anyhow::Result<bool> {
    Ok(true)
}
