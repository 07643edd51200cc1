//! Picks words, clauses and addresses out of what a person wrote.

/// Punctuation that can stand around a word without being part of it.
const AROUND: &[char] =
    &['.', ',', ';', ':', '!', '?', '(', ')', '"', '\'', '`', '<', '>', '“', '”', '‘', '’'];

/// Words that start a prohibition.
pub(super) const FORBIDDING: &str = "avoid can't cannot don't except exclude excluding forbidden ignore mustn't neither never no not \
    nothing omit shouldn't skip unless without";

/// What stands between spaces, without the punctuation around it.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split_whitespace()
        .map(|token| token.trim_matches(AROUND))
        .filter(|token| !token.is_empty())
}

/// The words of `text` in lower case. "Don't" is one word.
pub(super) fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace('’', "'");
    let words =
        text.split(|c: char| !c.is_alphanumeric() && c != '\'').map(|word| word.trim_matches('\''));
    words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// Whether `text` has the words of `phrase` in a row, the last perhaps in the plural.
pub(super) fn has_phrase(text: &[String], phrase: &str) -> bool {
    let phrase: Vec<&str> = phrase.split(' ').collect();
    let is_same =
        |(word, wanted): (&String, &&str)| word == wanted || word.strip_suffix('s') == Some(wanted);
    text.windows(phrase.len()).any(|run| run.iter().zip(&phrase).all(is_same))
}

/// The sentences of `text`, and the items of its lists. A line that is merely wrapped ends none.
pub(super) fn sentences(text: &str) -> Vec<&str> {
    let ends = text.char_indices().filter(|&(at, letter)| {
        let rest = &text[at + letter.len_utf8()..];
        match letter {
            '.' | '!' | '?' | ';' => rest.starts_with(char::is_whitespace),
            '\n' => !rest.trim_start_matches([' ', '\t']).starts_with(char::is_lowercase),
            _ => false,
        }
    });
    let mut start = 0;
    let ends = ends.map(|(at, _)| at + 1).chain([text.len()]);
    ends.map(|end| text[std::mem::replace(&mut start, end)..end].trim())
        .filter(|it| !it.is_empty())
        .collect()
}

pub(super) fn urls(text: &str) -> impl Iterator<Item = &str> {
    tokens(text).filter(|token| token.contains("://"))
}

pub(super) fn forbids(words: &[String]) -> bool {
    words.iter().any(|word| is_in(FORBIDDING, word))
}

/// Whether `word` is among the words of `list`.
pub(super) fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}
