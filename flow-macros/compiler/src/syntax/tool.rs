//! `tool` items, and the options by which a task names tools.

use proc_macro2::Delimiter;

use super::task::{function, option_name, time};
use super::{Cursor, Name, Parser, Result, Text, Tool, ToolOptions, types};
use crate::diagnostic::{Code, Diagnostic};

pub(crate) const OPTIONS: [(&str, Option<&str>); 5] = [
    ("run", Some("my_function")),
    ("timeout", Some("\"10s\"")),
    ("edits", None),
    ("untrusted", None),
    ("acts", None),
];

impl Parser<'_> {
    pub(super) fn tool(&mut self, input: &mut Cursor, description: String) -> Result<()> {
        input.skip();
        let name = input.label("the tool's name")?;
        let parameter = |input: &mut Cursor| {
            let mut field = self.field(input)?;
            self.only_docs_and_hints(&mut field.attributes, "each parameter");
            Ok(field)
        };
        let parameters = input
            .enter(Delimiter::Parenthesis)
            .map_or(Ok(Vec::new()), |all| all.list(parameter))?;
        let result = input.eat("->").then(|| types::ty(input, 0)).transpose()?;
        let (mut options, mut given) = (ToolOptions::default(), Vec::new());
        let errors = self.diagnostics.len();
        let form =
            format!("a tool is written `tool {name}(query: String) -> Type {{ run: {name} }}`");
        self.options_or_end(input, &name, |input| {
            match option_name(input, "a tool", &OPTIONS, &mut given)?.text.as_str() {
                "run" => options.run = Some(function(input, true)?),
                "timeout" => {
                    options.timeout = Some(time(input, "a timeout of zero would fail every call")?)
                }
                "untrusted" => options.untrusted = true,
                "acts" => options.acts = true,
                _ => options.edits = true,
            }
            Ok(())
        })
        .map_err(|error| error.help(form))?;
        self.note_guarded_words(&given);
        if options.run.is_none() && self.diagnostics.len() == errors {
            let bare = Diagnostic::new(
                Code::BadOption,
                &name,
                format!("the tool `{name}` has no function"),
            );
            self.diagnostics.push(
                bare.help(format!("write `{{ run: {name} }}`"))
                    .or_set(&name, format!("run: {name}")),
            );
        }
        self.flow.tools.push(Tool { description, name, parameters, result, options });
        Ok(())
    }
}

/// What follows `tools:`.
pub(super) fn tools(input: &mut Cursor) -> Result<Vec<Name>> {
    let help = "list the flow's own tools by name, as in `tools: [find_orders]`; \
                an agent's built-in tools go in the frontmatter of its prompt";
    list(input, |input| input.label("the name of a tool")).map_err(|error| error.or_help(help))
}

/// What follows `needs:`.
pub(super) fn needs(input: &mut Cursor) -> Result<Vec<Text>> {
    let help = "list an agent's tools in quotes, as in `needs: [\"Bash\"]`; to wait for a task, write `after`";
    list(input, |input| input.text("the name of a tool in quotes"))
        .map_err(|error| error.or_help(help))
}

pub(super) fn list<T>(input: &mut Cursor, entry: fn(&mut Cursor) -> Result<T>) -> Result<Vec<T>> {
    input
        .enter(Delimiter::Bracket)
        .ok_or_else(|| input.expected("a list in `[` and `]`"))?
        .list(entry)
}
