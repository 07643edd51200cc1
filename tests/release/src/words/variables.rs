//! `limit` and `order` as the variables of a `for`, and as lists that an outer `for` gives.

preflow::flow! {
    program ask;

    inputs { xs: Vec<Vec<u32>> = [vec![1, 2]] }

    for limit in xs {
        for order in limit { task a(order) -> a: u32 { run: double } }
    }
    for order in xs {
        for limit in order { task b(limit) -> b: u32 { run: double } }
    }
}

async fn double(_: &Context, item: &u32) -> anyhow::Result<u32> {
    Ok(item * 2)
}
