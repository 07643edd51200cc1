//! The items of a flow, and how parsing gets past a broken one.

use proc_macro2::{Delimiter, Ident, TokenTree};

use super::block::header;
use super::task::{function, option_name};
use super::types::{ty, visibility};
use super::{
    Attributes, Cursor, Group, Name, Node, Parser, Program, Result, Template, Unparsed, deeper,
    error,
};
use crate::diagnostic::{Code, Diagnostic, Edit};
use crate::limits;

pub(crate) const ITEMS: [&str; 13] = [
    "task", "inputs", "traits", "flags", "struct", "enum", "extern", "planner", "for", "repeat",
    "template", "program", "tool",
];

pub(crate) const PROGRAM_OPTIONS: [(&str, Option<&str>); 6] = [
    ("state", Some("MyState")),
    ("detect", Some("my_function")),
    ("returns", Some("my_key")),
    ("isolated", None),
    ("guarded", None),
    ("untrusted", None),
];

pub(crate) const TEMPLATE_OPTIONS: [(&str, Option<&str>); 1] = [("lenient", None)];

/// The block that items are being read into, and how many are around it.
#[derive(Clone, Copy, Default)]
struct Scope {
    block: Option<usize>,
    depth: usize,
}

impl Parser<'_> {
    pub(super) fn program_and_items(&mut self, input: &mut Cursor) {
        skip_attributes(input);
        let first = input.word_at(0).unwrap_or_default();
        if input.is_empty() || first != "program" && starts_item(input) {
            let help = "write `program my_program;` first";
            self.diagnostics
                .push(error(input.span(), "a flow begins with its program's name").help(help));
        }
        input.at = 0;
        self.items(input, Scope::default());
    }

    fn items(&mut self, input: &mut Cursor, scope: Scope) {
        while !input.is_empty() {
            let start = input.at;
            if self.tasks > limits::MAX_TASKS {
                return;
            }
            if input.eat(";") {
                continue;
            }
            if let Err(diagnostic) = self.item(input, scope) {
                self.diagnostics.push(diagnostic);
                input.at = start;
                self.skip_item(input);
            }
        }
    }

    fn item(&mut self, input: &mut Cursor, scope: Scope) -> Result<()> {
        let mut attributes = self.attributes(input)?;
        visibility(input);
        let keyword = input.word_at(0).unwrap_or_default();
        if !ITEMS.contains(&keyword.as_str()) {
            return Err(unknown_item(input, &keyword));
        }
        if scope.block.is_some() && !matches!(&*keyword, "task" | "planner" | "for" | "repeat") {
            let message = format!("a block holds tasks and other blocks, and no `{keyword}`");
            return Err(Diagnostic::new(Code::BadBlock, input.span(), message)
                .help("move it out of the block"));
        }
        if matches!(&*keyword, "struct" | "enum" | "extern") {
            return self.type_item(input, attributes);
        }
        self.only_docs(&mut attributes, &format!("`{keyword}`"));
        match &*keyword {
            "program" => self.program(input, attributes.description),
            "inputs" => self.settings(input, Group::Inputs),
            "traits" => self.settings(input, Group::Traits),
            "flags" => self.settings(input, Group::Flags),
            "template" => self.template(input, attributes),
            "tool" => self.tool(input, attributes.description),
            "for" | "repeat" => self.block(input, attributes.description, scope),
            _ if self.tasks == limits::MAX_TASKS => Err(self.too_many_tasks(input)),
            _ => self.task(input, attributes.description, scope.block),
        }
    }

    fn too_many_tasks(&mut self, input: &Cursor) -> Diagnostic {
        self.tasks += 1;
        // With the rest unread, whatever else was said of the tasks would be noise.
        self.flow.nodes.clear();
        let message = format!("this flow has more than {} tasks", limits::MAX_TASKS);
        Diagnostic::new(Code::PastLimit, input.span(), message)
            .help("use a `for` block for work that repeats, or split the program")
    }

    fn program(&mut self, input: &mut Cursor, description: String) -> Result<()> {
        input.skip();
        let name = input.label("the program's name")?;
        if let Some(first) = &self.flow.program.name {
            let message = format!("this flow is already the program `{first}`");
            return Err(Diagnostic::new(Code::DeclaredTwice, &name, message)
                .help("give each program a `flow!` and a module of its own"));
        }
        let mut program = Program { name: Some(name.clone()), description, ..Program::default() };
        let errors = self.diagnostics.len();
        let mut given = Vec::new();
        let ended = self.options_or_end(input, &name, |input| {
            match option_name(input, "a program", &PROGRAM_OPTIONS, &mut given)?.text.as_str() {
                "state" => program.state = Some(state(input)?),
                "returns" => program.returns = Some(returned(input)?),
                "isolated" => program.isolated = true,
                "guarded" => (program.guarded, program.isolated) = (true, true),
                "untrusted" => program.untrusted = true,
                _ => program.detect = Some(function(input, false)?),
            }
            Ok(())
        });
        if self.diagnostics.len() > errors {
            self.flow.unparsed.note_context(name.span());
        }
        self.note_guarded_words(&given);
        self.flow.program = program;
        ended
    }

    fn template(&mut self, input: &mut Cursor, attributes: Attributes) -> Result<()> {
        input.skip();
        let name = input.name("the template's name")?;
        let mut inside = input.enter(Delimiter::Parenthesis).ok_or_else(|| {
            input
                .expected("`(`")
                .help(format!("name the struct that fills it: `template {name}(MyStruct);`"))
        })?;
        let ty = ty(&mut inside, 0)?;
        inside.eat(",");
        inside.finish()?;
        let mut given = Vec::new();
        self.options_or_end(input, &name, |input| {
            option_name(input, "a template", &TEMPLATE_OPTIONS, &mut given).map(drop)
        })?;
        self.flow.templates.push(Template { attributes, name, ty, lenient: !given.is_empty() });
        Ok(())
    }

    /// The options in braces, or the `;`, that end an item.
    pub(super) fn options_or_end(
        &mut self,
        input: &mut Cursor,
        name: &Name,
        option: impl FnMut(&mut Cursor) -> Result<()>,
    ) -> Result<()> {
        match input.enter(Delimiter::Brace) {
            Some(options) => self.options(options, option),
            None if input.eat(";") => {}
            None if input.is_empty() || starts_item(input) => {
                let unended =
                    error(input.place_since(input.at - 1), format!("expected `;` to end `{name}`"));
                let end = Edit::Append(unended.place, ";".to_owned());
                self.diagnostics.push(unended.help("add a `;` here").fix("Add a `;`", end));
            }
            None => return Err(input.expected("`;` or `{`")),
        }
        Ok(())
    }

    fn block(&mut self, input: &mut Cursor, description: String, scope: Scope) -> Result<()> {
        let depth = deeper(scope.depth, "this block", input.span())?;
        let (kind, place, when) = header(input)?;
        let mut body =
            input.enter(Delimiter::Brace).ok_or_else(|| input.expected("`when` or `{`"))?;
        let damaged = body.is_empty();
        if damaged {
            let empty = Diagnostic::new(Code::BadBlock, place, "this block holds no task");
            self.diagnostics.push(empty.help("put a task in it, or remove it"));
        }
        let block = Some(self.flow.nodes.len());
        self.flow.nodes.push(Node { scope: scope.block, description, when, damaged, place, kind });
        self.items(&mut body, Scope { block, depth });
        Ok(())
    }

    /// Notes what the item here would have generated, even if its keyword is misspelt.
    fn note_declared(&mut self, input: &Cursor) {
        let unparsed = &mut self.flow.unparsed;
        let keyword = preflow_prompt::nearest(&input.word_at(0).unwrap_or_default(), ITEMS);
        let group = Group::ALL.into_iter().find(|group| Some(group.keyword()) == keyword);
        unparsed
            .types
            .extend(group.map(|group| Name::new(Ident::new(group.type_name(), input.span()))));
        let name =
            input.peek(1).and_then(|name| syn::parse2(name.clone().into()).ok()).map(Name::new);
        match keyword {
            Some("struct" | "enum") => unparsed.types.extend(name),
            Some("template") => unparsed.templates.extend(name),
            Some("program") if self.flow.program.name.is_none() => {
                unparsed.note_context(input.span())
            }
            _ => {}
        }
    }

    /// Skips an item that cannot be parsed, and notes what it might have declared.
    fn skip_item(&mut self, input: &mut Cursor) {
        let start = input.at;
        skip_attributes(input);
        visibility(input);
        if !input.eat_word("extern") {
            self.note_declared(input);
        }
        loop {
            let is_last = input.at(";") || input.group_at(0, Delimiter::Brace);
            input.skip();
            if is_last || input.is_empty() || starts_item(input) {
                break;
            }
        }
        let mut tokens: Vec<_> = input.since(start).into_iter().collect();
        // Even an item with no words leaves its mark, so that the flow is known to be incomplete.
        self.flow.unparsed.words.insert(String::new());
        while let Some(token) = tokens.pop() {
            match token {
                TokenTree::Ident(ident) => {
                    let name = Name::new(ident);
                    self.flow.unparsed.words.insert(name.text.clone());
                    if is_key(&tokens, &name) {
                        self.flow.unparsed.keys.push(name);
                    }
                }
                TokenTree::Group(group) => tokens.extend(group.stream()),
                _ => {}
            }
        }
    }
}

impl Unparsed {
    /// The program's `state` may not have parsed, and then `Context` is unknown.
    fn note_context(&mut self, span: proc_macro2::Span) {
        self.types.push(Name::new(Ident::new("Context", span)));
    }
}

/// Whether `name` could be a key, given the tokens before it.
fn is_key(before: &[TokenTree], name: &Name) -> bool {
    let arrow = before.last_chunk::<2>().into_iter().flatten().cloned();
    Cursor::of(arrow.collect()).at("->")
        && name.text.starts_with(char::is_lowercase)
        && syn::parse2::<syn::Ident>(TokenTree::from(name.ident.clone()).into()).is_ok()
}

fn returned(input: &mut Cursor) -> Result<Name> {
    let help =
        "name one whole key, as in `returns: report`; for several values, make that key a struct";
    let key = input.label("the name of a key").map_err(|error| error.or_help(help))?;
    if input.at(".") || input.at("?") || input.at(":") {
        Err(input.expected("`,`").help(help))
    } else {
        Ok(key)
    }
}

fn state(input: &mut Cursor) -> Result<proc_macro2::TokenStream> {
    let start = input.at;
    let (tokens, place) = input.rust("a type")?;
    // The length bounds how deep syn may recurse.
    if input.at - start > 4 * limits::MAX_NESTING
        || syn::parse2::<syn::Type>(tokens.clone()).is_err()
    {
        return Err(error(place, "expected a type").help("write it like `state: MyState`"));
    }
    Ok(tokens)
}

fn unknown_item(input: &Cursor, word: &str) -> Diagnostic {
    let unknown = input.expected("an item such as `task`");
    match word {
        "use" | "fn" | "async" | "impl" | "const" | "static" | "type" | "mod" | "let" => {
            unknown.help("plain Rust goes outside `flow!`")
        }
        "if" | "else" | "match" => unknown.help("put the condition on each task: `{ when: … }`"),
        "while" | "loop" => unknown.help("write `repeat 3 until verdict.passed { … }`"),
        "" if input.at(",") => {
            unknown.help("remove it; items have no commas between them").or_erase()
        }
        _ => unknown.suggest(word, ITEMS),
    }
}

fn starts_item(input: &Cursor) -> bool {
    match input.word_at(0).as_deref() {
        Some("inputs" | "traits" | "flags") => input.group_at(1, Delimiter::Brace),
        Some("repeat") => {
            matches!(input.peek(1), Some(TokenTree::Literal(_)))
                || [2, 4].iter().any(|&at| input.word_at(at).is_some_and(|word| word == "until"))
        }
        Some("pub") => true,
        Some(word) => ITEMS.contains(&word) && input.word_at(1).is_some(),
        None => input.at("#"),
    }
}

fn skip_attributes(input: &mut Cursor) {
    while input.eat("#") {
        input.eat("!");
        input.enter(Delimiter::Bracket);
    }
}
