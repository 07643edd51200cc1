//! Items under a limit, which back off before a retry.

preflow::flow! {
    program errands;

    inputs { things: Vec<String> }
    flags { width: u8 = 2 }

    for thing in things limit flags.width {
        task fetch(thing) { retries: 3, backoff: "2s" }
    }
}
