//! `task` and `planner`: the name, the reads, the key and the options.

use std::time::Duration;

use proc_macro2::Delimiter;

use super::call::call;
use super::condition::condition;
use super::path::path;
use super::{
    After, Condition, Cursor, Function, Kind, Mode, Name, Node, Options, Parser, Read, Result,
    Task, Type, error, tool, types,
};
use crate::diagnostic::{Code, Diagnostic};

/// Each option, with an example of its value if it takes one.
pub(crate) const OPTIONS: [(&str, Option<&str>); 26] = [
    ("after", Some("[other_task]")),
    ("when", Some("flags.x")),
    ("run", Some("my_function")),
    ("call", Some("my_program { text: report }")),
    ("prompt", Some("other_name")),
    ("tools", Some("[my_tool]")),
    ("check", Some("my_function")),
    ("needs", Some("[\"Bash\"]")),
    ("dir", Some("tree.path")),
    ("confirm", Some("\"Go ahead?\"")),
    ("ask", Some("\"Which one?\"")),
    ("retries", Some("2")),
    ("backoff", Some("\"2s\"")),
    ("timeout", Some("\"10m\"")),
    ("handoffs", Some("[earlier_task]")),
    ("unreviewed", Some("\"it only logs the text\"")),
    ("edits", None),
    ("exclusive", None),
    ("optional", None),
    ("seeded", None),
    ("sink", None),
    ("always", None),
    ("isolated", None),
    ("untrusted", None),
    ("acts", None),
    ("vets", None),
];

impl Parser<'_> {
    pub(super) fn task(
        &mut self,
        input: &mut Cursor,
        description: String,
        scope: Option<usize>,
    ) -> Result<()> {
        let planner = input.at_word("planner");
        input.skip();
        let name = input.label("the task's name")?;
        let reads =
            input.enter(Delimiter::Parenthesis).map_or(Ok(Vec::new()), |all| all.list(read))?;
        let owns = input.eat("->").then(|| key(input)).transpose()?;
        let place = (&name).into();
        let options = Options { planner, ..Options::default() };
        let mut task = Task {
            name,
            reads,
            owns,
            after: Vec::new(),
            dir: None,
            call: None,
            tools: Vec::new(),
            handoffs: Vec::new(),
            options,
            given: Vec::new(),
        };
        let mut when = None;
        let errors = self.diagnostics.len();
        self.options_or_end(input, &task.name.clone(), |input| option(input, &mut task, &mut when))
            .map_err(|error| error.help(how_to_end(input, &task)))?;
        self.note_guarded_words(&task.given);
        let damaged = self.diagnostics.len() > errors;
        let kind = Kind::Task(Box::new(task));
        self.flow.nodes.push(Node { scope, description, when, damaged, place, kind });
        self.tasks += 1;
        Ok(())
    }

    pub(super) fn note_guarded_words(&mut self, given: &[Name]) {
        for word in ["untrusted", "acts", "vets", "unreviewed"] {
            let used = given.iter().filter(|option| option.text == word);
            self.flow.guarded_words.extend(used.map(|option| (word, option.into())));
        }
    }

    /// Reads a list of options, going on to the next after a bad one.
    pub(super) fn options(
        &mut self,
        mut input: Cursor,
        mut option: impl FnMut(&mut Cursor) -> Result<()>,
    ) {
        while !input.is_empty() {
            if let Err(diagnostic) = option(&mut input).and_then(|()| input.comma()) {
                self.diagnostics.push(diagnostic);
                while !(input.is_empty() || input.eat(",") && starts_option(&input)) {
                    input.skip();
                }
            }
        }
    }
}

fn starts_option(input: &Cursor) -> bool {
    input.punct_at(1, ":") || OPTIONS.iter().any(|(name, _)| input.at_word(name))
}

fn how_to_end(input: &Cursor, task: &Task) -> String {
    let (name, next) = (&task.name, input.word_at(0).unwrap_or_default());
    if OPTIONS.iter().any(|(option, _)| *option == next) {
        format!("options go in braces: `task {name} {{ {next}… }}`")
    } else if input.at(",") && task.owns.is_some() {
        "a task ends in `;`, and owns one key; for several values, make that key a struct"
            .to_owned()
    } else {
        format!("a task is written `task {name}(reads) -> key: Type {{ options }}`")
    }
}

fn read(input: &mut Cursor) -> Result<Read> {
    let start = input.at;
    let has_key = input.word_at(1).is_some() || input.punct_at(1, ".");
    let is_next = |mode: &Mode| has_key && mode.keyword().is_some_and(|word| input.at_word(word));
    let prefixed = [Mode::Prev, Mode::Rounds].into_iter().find(is_next);
    if prefixed.is_some() {
        input.skip();
        input.eat(".");
    }
    let is_trait = prefixed.is_none() && input.at_word("traits") && input.punct_at(1, ".");
    if is_trait {
        input.skip();
        input.skip();
    }
    let name = input.label("the name of a key")?;
    let optional = input.eat("?");
    if input.at(":") {
        return Err(error(input.span(), "a read has no type: it gets the one that its owner gave")
            .help(format!("write `{name}`, or `{name}?` if it may be absent")));
    }
    if input.at(".") {
        let help = match name.text.as_str() {
            "flags" | "inputs" => format!("remove it; every task sees the {name}"),
            _ => format!("read `{name}`, and name the field in the prompt or the condition"),
        };
        return Err(error(input.span(), "a task reads a whole key, not a field").help(help));
    }
    let mode = prefixed.unwrap_or(if optional { Mode::Optional } else { Mode::Plain });
    Ok(Read { name, is_trait, mode, place: input.place_since(start) })
}

fn key(input: &mut Cursor) -> Result<(Name, Type)> {
    if input.group_at(0, Delimiter::Parenthesis) {
        return Err(input
            .expected("`key: Type`")
            .help("a task owns one key or none; for several values, make that key a struct"));
    }
    let name = input.name("the name of a key")?;
    if input.at("?") {
        return Err(error(input.span(), "a key is not marked with `?` where it is owned")
            .help("remove it, and give the task the option `optional`"));
    }
    if input.at("::") || !input.eat(":") {
        let (lacks, help) = if name.text.starts_with(char::is_uppercase) {
            ("a name", format!("name it before its type, as in `-> result: {name}`"))
        } else {
            ("a type", format!("write `-> {name}: String`, or another type"))
        };
        return Err(error(&name, format!("this key needs {lacks}")).help(help));
    }
    Ok((name, types::ty(input, 0)?))
}

fn option(input: &mut Cursor, task: &mut Task, when: &mut Option<Condition>) -> Result<()> {
    let name = option_name(input, "a task", &OPTIONS, &mut task.given)?;
    let options = &mut task.options;
    match name.text.as_str() {
        "after" => task.after = after(input)?,
        "when" => {
            options.conditional = true;
            *when = Some(condition(input)?);
        }
        "run" => options.run = Some(function(input, true)?),
        "call" => {
            options.calls = true;
            task.call = Some(call(input)?);
        }
        "prompt" => options.prompt = Some(prompt(input)?),
        "tools" => task.tools = tool::tools(input)?,
        "check" => options.check = Some(function(input, true)?),
        "needs" => options.needs = tool::needs(input)?,
        "dir" => task.dir = Some(path(input).map_err(|error| error.or_help(DIR))?),
        "confirm" => options.confirm = Some(input.text("a question in quotes")?),
        "retries" => options.retries = Some(input.number("a whole number")?),
        "ask" => options.ask = Some(input.text("a question in quotes")?),
        "backoff" => options.backoff = Some(time(input, "a backoff of zero waits for nothing")?),
        "timeout" => {
            options.timeout = Some(time(input, "a timeout of zero would fail every attempt")?)
        }
        "handoffs" => task.handoffs = handoffs(input)?,
        "unreviewed" => options.unreviewed = Some(input.text("a reason in quotes")?),
        "isolated" => options.isolated = true,
        "untrusted" => options.untrusted = true,
        "acts" => options.acts = true,
        "vets" => options.vets = true,
        "edits" => options.edits = true,
        "exclusive" => options.exclusive = true,
        "optional" => options.optional = true,
        "seeded" => (options.seeded, options.optional) = (true, true),
        "sink" => options.sink = true,
        _ => options.always = true,
    }
    Ok(())
}

fn prompt(input: &mut Cursor) -> Result<Name> {
    let help = "name a file in `agent/`, with no quotes or `.md`: `prompt: review`";
    let name = input.label("the name of a prompt").map_err(|error| error.or_help(help))?;
    if input.at(".") || input.at("/") { Err(input.expected("`,`").help(help)) } else { Ok(name) }
}

fn handoffs(input: &mut Cursor) -> Result<Vec<Name>> {
    tool::list(input, |input| input.label("the name of a task"))
        .map_err(|error| error.or_help("list earlier agent tasks, as in `handoffs: [plan]`"))
}

const DIR: &str = "name an input or a read that holds the folder, as in `dir: tree.path`";

/// One of the `known` options of `what`, up to its value.
pub(super) fn option_name(
    input: &mut Cursor,
    what: &str,
    known: &[(&str, Option<&str>)],
    given: &mut Vec<Name>,
) -> Result<Name> {
    let name = input.word("an option")?;
    let Some((_, example)) = known.iter().find(|(option, _)| *option == name.text) else {
        let unknown =
            Diagnostic::new(Code::UnknownOption, &name, format!("{what} has no option `{name}`"));
        return Err(match (synonym(&name.text), advice(&name.text)) {
            // Its condition would have to be negated too.
            (Some(option), _) if what == "a task" && name.text == "unless" => {
                unknown.help(format!("did you mean `{option}`?"))
            }
            (Some(option), _) if what == "a task" => unknown.meant(option),
            (_, Some(advice)) if what == "a task" => unknown.help(advice),
            _ => unknown.suggest(&name.text, known.iter().map(|(option, _)| *option)),
        });
    };
    let bad =
        |message: &str| Diagnostic::new(Code::BadOption, &name, format!("`{name}` {message}"));
    if given.iter().any(|earlier| earlier.text == name.text) {
        let help = match name.text.as_str() {
            "when" => "join the two conditions with `&&`",
            _ => "keep one of them",
        };
        return Err(bad("is given twice").help(help).or_remove());
    }
    given.push(name.clone());
    match example {
        Some(example) if !input.eat(":") => {
            Err(bad("needs a `:` and a value").help(format!("write it like `{name}: {example}`")))
        }
        None if input.at(":") || input.at("=") => Err(bad("takes no value")
            .help(format!("write `{name}` alone, or leave it out"))
            .or_remove()),
        _ => Ok(name),
    }
}

/// Our word for an option that people bring from other tools.
fn synonym(option: &str) -> Option<&'static str> {
    Some(match option {
        "depends_on" | "dependsOn" | "requires" | "deps" => "after",
        "if" | "condition" | "unless" => "when",
        "retry" | "attempts" => "retries",
        "delay" | "retry_delay" | "retry_after" => "backoff",
        "question" | "human" | "input" => "ask",
        "calls" | "flow" | "program" | "subflow" | "uses" => "call",
        "validate" | "verify" | "guard" => "check",
        _ => return None,
    })
}

/// Where an option goes that is none of a task's.
fn advice(option: &str) -> Option<&'static str> {
    Some(match option {
        "limit" => "that goes in the header of a `for`, just before its brace: `limit 4`",
        "before" => "order is written on the later task, with `after`",
        "model" | "effort" | "label" => "that goes in the frontmatter of the task's prompt",
        "guarded" => "that goes on the program: `program NAME { guarded }`",
        "blocking" => "write `run: blocking my_function`",
        _ => return None,
    })
}

fn after(input: &mut Cursor) -> Result<Vec<After>> {
    let Some(entries) = input.enter(Delimiter::Bracket) else {
        let name = input.word_at(0).unwrap_or_else(|| "other_task".to_owned());
        let bare = input.expected("a list in `[` and `]`").help(format!("write `after: [{name}]`"));
        return Err(if input.at_word(&name) { bare.or_write(format!("[{name}]")) } else { bare });
    };
    entries.list(|input| {
        let keyword = input.span();
        if !input.eat_word("editors") {
            return input.label("the name of a task, with no quotes").map(After::Task);
        }
        let mut except = Vec::new();
        while input.eat("-") {
            except.push(input.word("the name of a task")?);
        }
        Ok(After::Editors { keyword, except })
    })
}

pub(super) fn function(input: &mut Cursor, may_block: bool) -> Result<Function> {
    let blocking = may_block && input.word_at(1).is_some() && input.eat_word("blocking");
    let start = input.at;
    let bare = "name a function, with no quotes or arguments";
    types::path(input, "the path of a function").map_err(|error| error.help(bare))?;
    while input.eat("::") {
        if input.at("<") {
            types::arguments(input, 0)?;
        } else {
            input.word("a name")?;
        }
    }
    if input.group_at(0, Delimiter::Parenthesis) {
        return Err(
            error(input.span(), "the flow makes the call, and passes the arguments").help(bare)
        );
    }
    Ok(Function { path: input.since(start), place: input.place_since(start), blocking })
}

/// `zero` says what is wrong with no time at all.
pub(super) fn time(input: &mut Cursor, zero: &str) -> Result<Duration> {
    let help = "write it like `\"90s\"`, `\"10m\"` or `\"1h 30m\"`";
    let text = input.text("a time in quotes").map_err(|error| error.help(help))?;
    let message = match humantime::parse_duration(&text.value) {
        Ok(time) if !time.is_zero() => return Ok(time),
        Ok(_) => zero.to_owned(),
        Err(_) => format!("{:?} is not a length of time", text.value),
    };
    Err(Diagnostic::new(Code::BadOption, text.span, message).help(help))
}
