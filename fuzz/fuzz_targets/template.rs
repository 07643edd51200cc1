//! Any bytes as a prompt file. What follows a form feed is the partial `p`.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match preflow_prompt::decode("draft.md", bytes.to_vec()) {
        Ok(text) => {
            let (draft, partial) = text.split_once('\x0c').unwrap_or((&text, "{{range}}\n"));
            preflow_fuzz::as_built_in(draft, partial);
        }
        Err(fault) => assert!(fault.to_string().contains("draft.md")),
    }
});
