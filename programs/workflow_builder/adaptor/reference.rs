//! A short reference for a job's author, made from the doc comments of an adaptor's declarations.

use crate::markdown::{one_line, visible};

/// The reference goes into every request for a job, so it stops at this size.
const MAX_BYTES: usize = 8 << 10;
const MAX_EXAMPLE_BYTES: usize = 300;

#[derive(Default)]
pub(super) struct Reference {
    /// Each function's signature, and its entry.
    functions: Vec<(String, String)>,
    /// Each type of options, and its entry.
    options: Vec<(String, String)>,
}

impl Reference {
    /// Adds a function, if the comment that the text `before` it ends with marks it as public.
    pub(super) fn add_function(&mut self, signature: &str, before: &str) {
        let comment = before.trim_end().strip_suffix("*/").and_then(|text| text.rsplit_once("/**"));
        let sections = sections(comment.map_or("", |(_, comment)| comment));
        if tagged(&sections, "@public").next().is_none() {
            return;
        }
        let signature = one_line(signature);
        let mut entry = format!("// {}\n{signature}\n", one_line(&sections[0]));
        let example = tagged(&sections, "@example")
            .map(|it| it.rsplit("</caption>").next().unwrap_or(it).trim());
        if let Some(example) = example.into_iter().find(|it| it.len() <= MAX_EXAMPLE_BYTES) {
            entry += &format!(
                "// For example: {}\n",
                example
                    .lines()
                    .map(|line| visible(line.trim_end()))
                    .collect::<Vec<_>>()
                    .join("\n//   ")
            );
        }
        self.functions.push((signature, entry));
    }

    /// Adds the types that the comments of a file define.
    pub(super) fn add_options(&mut self, file: &str) {
        for comment in file.split("/**").filter_map(|text| Some(text.split_once("*/")?.0)) {
            let sections = sections(comment);
            let Some(name) =
                tagged(&sections, "@typedef").find_map(|it| it.split_whitespace().next_back())
            else {
                continue;
            };
            let properties: String = tagged(&sections, "@property")
                .map(|it| format!("//   {}\n", one_line(it)))
                .collect();
            if self.options.iter().all(|(known, _)| known != name) {
                self.options
                    .push((name.to_owned(), format!("// {}:\n{properties}", visible(name))));
            }
        }
    }

    pub(super) fn finish(self) -> String {
        let is_used = |name: &str| {
            self.functions.iter().any(|(signature, _)| signature.contains(&format!(": {name}")))
        };
        let options = self.options.iter().filter(|(name, _)| is_used(name));
        let mut size = 0;
        let entries =
            self.functions.iter().chain(options).map(|(_, entry)| &**entry).take_while(|entry| {
                size += entry.len();
                size <= MAX_BYTES
            });
        entries.collect::<Vec<_>>().join("\n")
    }
}

/// A doc comment's description, and then each of its tags with what follows it.
fn sections(comment: &str) -> Vec<String> {
    let mut sections = vec![String::new()];
    for line in comment.lines().map(|line| line.trim_start().trim_start_matches('*')) {
        let line = line.strip_prefix(' ').unwrap_or(line);
        match sections.last_mut() {
            Some(section) if !line.trim_start().starts_with('@') => section.extend(["\n", line]),
            _ => sections.push(line.trim_start().to_owned()),
        }
    }
    sections
}

fn tagged<'a>(sections: &'a [String], tag: &str) -> impl Iterator<Item = &'a str> {
    sections.iter().filter_map(move |section| section.strip_prefix(tag))
}
