//! Any text as the frontmatter of an override.

#![no_main]

libfuzzer_sys::fuzz_target!(|yaml: &str| preflow_fuzz::as_override(&format!(
    "---\n{yaml}\n---\n{{{{range}}}}\n"
)));
