//! Makes out what belongs at a cursor in a `flow!`, from the tokens around it alone, since it may be half typed.

use preflow_build::editor::{Cursor, Need, Purpose};

use crate::tokens::{Kind, Token, tokens};

/// A place in a flow.
pub(super) struct Context {
    /// Where the flow's first bracket is.
    pub(super) flow: usize,
    /// Where the text starts that an offer replaces.
    pub(super) start: usize,
    pub(super) cursor: Cursor,
    pub(super) wanted: Wanted,
}

pub(super) enum Wanted {
    /// Something of this flow.
    Own(Need),
    /// An argument for the program in this module.
    Argument(String),
    /// The name of a prompt file.
    Prompt,
    /// More of a question's text, which starts at `start`.
    Question,
    /// One of these words.
    Words(&'static [&'static str]),
}

/// The inside of a pair of brackets that is still open. Each closed pair in it is one token.
#[derive(Default)]
struct Level<'a> {
    open: Option<Token<'a>>,
    tokens: Vec<Token<'a>>,
    /// Which of the flow's blocks it is, if it is one.
    block: Option<usize>,
}

impl<'a> Level<'a> {
    fn bracket(&self) -> &str {
        self.open.map_or("", |open| open.text)
    }

    /// The words of the item that is being written, from its keyword on.
    fn item(&self) -> Vec<&'a str> {
        let is_end = |token: &Token<'_>| token.text == ";" || token.text.starts_with('{');
        let item = self.tokens.rsplit(is_end).next().unwrap_or_default().iter().map(|it| it.text);
        item.skip_while(|&it| ["#", "pub", "extern"].contains(&it) || it.starts_with(['[', '(']))
            .collect()
    }

    /// The words of the entry of a list that is being written.
    fn entry(&self) -> Vec<&'a str> {
        self.tokens
            .rsplit(|it| it.text == ",")
            .next()
            .unwrap_or_default()
            .iter()
            .map(|it| it.text)
            .collect()
    }
}

impl Context {
    pub(super) fn at(text: &str, offset: usize) -> Option<Self> {
        let (mut levels, mut blocks) = (vec![Level::default()], 0);
        let (mut flow, mut start, mut in_string) = (None, offset, None);
        for token in tokens(text.get(..offset)?) {
            match (token.kind, token.text) {
                (Kind::Comment, _) if token.is_closed => {}
                (Kind::Comment, _) => return None,
                (Kind::Quoted, _) if !token.is_closed => {
                    in_string = Some(offset - token.content()?.len())
                }
                (Kind::Word, _) if token.span().end == offset => start = token.start,
                (_, "(" | "[" | "{") => {
                    let outer = levels.last()?;
                    let holds_items = flow == Some(levels.len() - 1) || outer.block.is_some();
                    let is_block = holds_items
                        && token.text == "{"
                        && matches!(outer.item()[..], ["for" | "repeat", ..]);
                    if matches!(outer.tokens[..], [.., name, bang] if (name.text, bang.text) == ("flow", "!"))
                    {
                        (flow, blocks) = (Some(levels.len()), 0);
                    }
                    levels.push(Level {
                        open: Some(token),
                        tokens: Vec::new(),
                        block: is_block.then_some(blocks),
                    });
                    blocks += usize::from(is_block);
                }
                (_, ")" | "]" | "}") if levels.len() > 1 => {
                    let open = levels.pop()?.open?;
                    flow = flow.filter(|&depth| depth < levels.len());
                    levels
                        .last_mut()?
                        .tokens
                        .push(Token { text: &text[open.start..token.span().end], ..open });
                }
                _ => levels.last_mut()?.tokens.push(token),
            }
        }
        let levels = &levels[flow?..];
        let (items, inner) =
            levels.split_at(levels.iter().rposition(|it| it.block.is_some()).unwrap_or(0) + 1);
        let (item, block) = (items.last()?.item(), items.last()?.block);
        let mut cursor = Cursor { block, ..Cursor::default() };
        if let ["task" | "planner", name, rest @ ..] = &item[..] {
            cursor.task = Some(name.trim_start_matches("r#").to_owned());
            let reads = rest.first().and_then(|it| it.strip_prefix('('));
            cursor.reads = entries(tokens(reads.unwrap_or_default()));
        }
        let wanted = match (in_string, inner) {
            (Some(from), [options]) if matches!(options.entry()[..], ["confirm" | "ask", ":"]) => {
                start = from;
                Wanted::Question
            }
            (Some(from), [options, _]) if options.entry() == ["needs", ":"] => {
                start = from;
                Wanted::Words(&["Read", "Glob", "Grep", "Write", "Edit", "Bash", "WebFetch"])
            }
            (Some(_), _) => return None,
            (None, _) => wanted(&item, inner)?,
        };
        if item.first() == Some(&"repeat") && item.contains(&"until") && !item.contains(&"when") {
            cursor.block = Some(blocks);
        }
        if let (Some(list), false) = (
            inner.last(),
            matches!(wanted, Wanted::Own(Need::Value(..) | Need::Compared(_) | Need::Type)),
        ) {
            let entry = &list.tokens[list.tokens.len() - list.entry().len()..];
            let rest = tokens(&text[offset..])
                .skip_while(|it| !matches!(it.text, "," | ")" | "]" | "}" | ";"));
            cursor.given =
                entries(list.tokens[..list.tokens.len() - entry.len()].iter().copied().chain(rest));
            // `prev x` and `flags.x` are offered whole.
            if matches!(wanted, Wanted::Own(Need::Read) | Wanted::Argument(_)) {
                start = entry.first().map_or(start, |first| first.start);
            }
        }
        Some(Self { flow: levels[0].open?.start, start, cursor, wanted })
    }
}

/// How each entry of a list starts, up to the list's end: `when`, `notes`, `prev.draft`, `flags.x`.
fn entries<'a>(tokens: impl Iterator<Item = Token<'a>>) -> Vec<String> {
    let (mut entries, mut depth, mut is_head) = (vec![Vec::new()], 0_usize, true);
    for token in tokens.filter(|token| token.kind != Kind::Comment) {
        match token.text {
            ")" | "]" | "}" | ";" if depth == 0 => break,
            ")" | "]" | "}" => depth -= 1,
            "(" | "[" | "{" => depth += 1,
            "," if depth == 0 => {
                entries.push(Vec::new());
                is_head = true;
            }
            "." => {}
            word if is_head && token.kind == Kind::Word => {
                entries.last_mut().into_iter().for_each(|it| it.push(word))
            }
            _ => is_head = false,
        }
    }
    entries.iter().map(|words| words.join(".")).collect()
}

/// `inner` are the brackets that are open within `item`.
fn wanted(item: &[&str], inner: &[Level<'_>]) -> Option<Wanted> {
    let own = |need| Some(Wanted::Own(need));
    let Some((first, deeper)) = inner.split_first() else {
        return match item {
            [] => own(Need::Item),
            ["task" | "planner", .., ":" | "<" | ","] | ["tool", .., ">" | "<" | ","] => {
                own(Need::Type)
            }
            ["for", _] => Some(Wanted::Words(&["in"])),
            ["for" | "repeat", ..] => header(item, &[]),
            _ => None,
        };
    };
    let (entry, last) = (first.entry(), inner.last()?.entry());
    match (*item.first()?, first.bracket(), &entry[..]) {
        ("for" | "repeat", "(", _) => header(item, inner),
        ("task" | "planner", "(", [] | ["prev" | "rounds"] | ["traits", "."]) => own(Need::Read),
        ("template", "(", _) => own(Need::Type),
        ("inputs" | "traits" | "flags" | "struct" | "enum", ..) | ("tool", "(", _) => {
            matches!(last[..], [.., ":" | "<"]).then_some(Wanted::Own(Need::Type))
        }
        (keyword @ ("task" | "planner" | "program" | "tool" | "template"), "{", []) => {
            own(Need::Option(keyword.to_owned(), item.contains(&">")))
        }
        ("program", "{", ["returns", ":"]) => own(Need::Returned),
        ("task" | "planner", "{", [option, ":", value @ ..]) => {
            match (*option, deeper, &last[..]) {
                ("when", ..) => own(condition(value, deeper)),
                ("dir", [], _) => own(Need::Value(Purpose::Folder, path_before(value))),
                ("prompt", [], _) => Some(Wanted::Prompt),
                ("after", [_], []) => own(Need::Awaited),
                ("after", [_], ["editors", .., "-"]) => own(Need::Editor),
                ("handoffs", [_], []) => own(Need::Author),
                ("tools", [_], []) => own(Need::Tool),
                ("call", [_], argument) if argument.contains(&":") => {
                    own(Need::Value(Purpose::Any, path_before(argument)))
                }
                ("call", [_], _) => Some(Wanted::Argument((*value.last()?).to_owned())),
                _ => None,
            }
        }
        _ => None,
    }
}

/// The header of a `for` or a `repeat`.
fn header(item: &[&str], inner: &[Level<'_>]) -> Option<Wanted> {
    let is_keyword = |word: &&str| ["repeat", "in", "until", "when", "limit", "or"].contains(word);
    let at = item.iter().rposition(is_keyword)?;
    let (keyword, words) = (item[at], &item[at + 1..]);
    let is_whole = inner.is_empty()
        && words
            .last()
            .is_some_and(|it| it.ends_with(|c: char| c.is_alphanumeric() || "_)\"".contains(c)));
    let value = |purpose| Wanted::Own(Need::Value(purpose, path_before(words)));
    Some(match (item[0], keyword, is_whole) {
        (_, "repeat" | "limit", false) => value(Purpose::Bound),
        (_, "in", false) if at == 2 => value(Purpose::List),
        (_, "in", false) => Wanted::Words(&["order"]),
        (_, "or", false) => Wanted::Words(&["continue"]),
        (_, _, false) => Wanted::Own(condition(words, inner)),
        (_, "repeat", true) => Wanted::Words(&["until"]),
        (_, "until", true) => Wanted::Words(&["or continue", "when"]),
        (_, "or", true) => Wanted::Words(&["when"]),
        ("for", "in", true) if at == 2 => Wanted::Words(&["when", "limit", "in order"]),
        ("for", "when", true) => Wanted::Words(&["limit", "in order"]),
        _ => return None,
    })
}

/// What follows the `words` of a condition, and the parentheses that are open after them.
fn condition(words: &[&str], inner: &[Level<'_>]) -> Need {
    let texts =
        |level: &Level<'_>| Vec::from_iter(level.tokens.iter().map(|it| it.text.to_owned()));
    let mut levels = vec![Vec::from_iter(words.iter().map(|&it| it.to_owned()))];
    levels.extend(inner.iter().map(texts));
    let words = Vec::from_iter(levels.iter().next_back().into_iter().flatten().map(String::as_str));
    let in_matches = matches!(&levels[..], [.., outer, _] if outer.ends_with(&["matches".to_owned(), "!".to_owned()]));
    let path = |words: &[&str]| path_before(&[words, &["."]].concat());
    match (&words[..], words.iter().position(|&it| it == ",").filter(|_| in_matches)) {
        (_, Some(comma)) => Need::Compared(path(&words[..comma])),
        ([left @ .., "=" | "!", "="] | [left @ .., "=" | "!", "=", _, ":", ":"], _) => {
            Need::Compared(path(left))
        }
        _ => Need::Value(Purpose::Test, path_before(&words)),
    }
}

/// The names of the path that `words` end in, if they end in its dot.
fn path_before(mut words: &[&str]) -> Vec<String> {
    let mut path = Vec::new();
    while let [before @ .., name, "."] = words {
        path.insert(0, (*name).to_owned());
        words = before;
    }
    path
}
