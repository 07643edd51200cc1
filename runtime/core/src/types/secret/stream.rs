//! Removes secrets from a text that arrives in pieces, wherever the pieces end.

use super::Redactor;

/// Holds text back for as long as it could be the start of a secret, and no longer.
pub struct StreamRedactor {
    redactor: Redactor,
    held: String,
    /// How many bytes at the start of `held` belong to a secret that has been replaced.
    replaced: usize,
}

impl StreamRedactor {
    /// For the secrets that `redactor` knows.
    pub fn new(redactor: Redactor) -> Self {
        Self { redactor, held: String::new(), replaced: 0 }
    }

    /// Adds a secret.
    pub fn add(&mut self, secret: &str) {
        self.redactor.add(secret);
    }

    /// Takes the next piece, and returns what may be shown now.
    pub fn push(&mut self, piece: &str) -> String {
        if self.redactor.is_empty() {
            return piece.to_owned();
        }
        self.held += piece;
        self.release(false)
    }

    /// Returns the rest of a text that has ended. That of a text that was cut short must not be shown,
    /// since it may be most of a secret. The next piece begins a new text.
    pub fn finish(&mut self) -> String {
        self.release(true)
    }

    fn release(&mut self, ended: bool) -> String {
        let (shown, covered) = self.redactor.scan(&self.held, &mut self.replaced, ended);
        self.held.drain(..covered);
        shown
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::{Redactor, StreamRedactor};
    use crate::types::Secret;

    fn stream(secrets: &[&str]) -> StreamRedactor {
        let mut stream = StreamRedactor::new(Redactor::default());
        secrets.iter().for_each(|secret| stream.add(secret));
        stream
    }

    fn in_pieces(secrets: &[&str], text: &str, size: usize) -> String {
        let (mut stream, chars) = (stream(secrets), Vec::from_iter(text.chars()));
        let shown = chars.chunks(size).map(|piece| stream.push(&String::from_iter(piece)));
        String::from_iter(shown) + &stream.finish()
    }

    #[test]
    fn only_what_could_start_a_secret_is_held_back() {
        let mut stream = stream(&["hunter2"]);
        assert_eq!(stream.push("the hun"), "the ");
        assert_eq!(stream.push("gry hunter"), "hungry ");
        assert_eq!(stream.push("2, hu"), "[secret], ");
        assert_eq!(stream.finish(), "hu");
    }

    #[test]
    fn secrets_that_overlap_leave_no_part_showing() {
        for size in 1..9 {
            assert_eq!(
                in_pieces(&["abc", "bcdefg", "ab"], "<abcdefg>ab", size),
                "<[secret]>[secret]"
            );
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn pieces_of_any_size_give_what_the_whole_gives(
            secret in "<[a\\\\\"\n/é😀u]{1,8}>",
            around in "[a\\\\u0d ]{0,8}",
            size in 1..6_usize,
        ) {
            let units = secret.encode_utf16().map(|unit| format!("\\u{unit:04x}"));
            let (units, quoted) = (String::from_iter(units), serde_json::to_string(&secret).unwrap());
            let text = format!("{around} {secret}{around} {quoted}{units} {around}");
            let whole = Redactor::new([&Secret::new(&*secret)]).text(text.clone());
            prop_assert_eq!(whole.matches("[secret]").count(), 3);
            prop_assert_eq!(in_pieces(&[&secret], &text, size), whole);
        }
    }
}
