//! Compares names by their words, as a reader of the code would.

use super::vocabulary::{self, COMMON_FIELDS, CURSOR, DISTINCT, FILLER, PLAIN, SETTING, listed};
use crate::spelling;

/// The words of a name in lower case, whether it is in camel, snake or kebab case.
fn words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut last = '_';
    for letter in name.chars() {
        if letter.is_alphanumeric() {
            let starts = !last.is_alphanumeric() || (letter.is_uppercase() && !last.is_uppercase());
            match words.last_mut() {
                Some(word) if !starts => word.extend(letter.to_lowercase()),
                _ => words.push(letter.to_lowercase().collect()),
            }
        }
        last = letter;
    }
    words
}

fn singular(word: &str) -> String {
    match (word.strip_suffix("ies"), word.strip_suffix('s')) {
        (Some(stem), _) => format!("{stem}y"),
        (None, Some(stem)) if !stem.ends_with(['s', 'u']) => stem.to_owned(),
        _ => word.to_owned(),
    }
}

/// A name, prepared for comparing.
pub(super) struct Words {
    joined: String,
    singular: String,
    /// The words that carry meaning, in the singular, with `id` for every kind of identifier.
    telling: Vec<String>,
    /// Those of them that say what the name is about: `patient`, of `patientUuid`.
    subject: Vec<String>,
    /// All its words, spelled out and sorted: `birth date`, of `dob` and of `dateOfBirth`.
    meaning: Vec<String>,
    /// The same, with one word for all that are akin.
    gist: Vec<String>,
}

/// How likely two fields of one record are to be two names for one thing, least first.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub(super) enum Kinship {
    None,
    /// `visitDate` and `admissionDate`.
    SameSort,
    /// `phone` and `guardianPhone`.
    SameSubject,
    /// `facilityCode` and `clinicId`; `phone` and `mobile`.
    Akin,
    /// `sex` and `gender`; `dateOfBirth`, `birth_date` and `dob`.
    Respelt,
}

/// How alike two names are, least first.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub(super) enum Likeness {
    None,
    /// `mappedPatients` and `patientBatch`.
    SharedWord,
    /// `validatedEvent` and `event`; `patients` and `patientList`.
    SameThing,
    /// `patient_list`, `patientlist` and `patinetList`; `patientId` and `patientUuid`.
    Misspelt,
}

impl Words {
    pub(super) fn of(name: &str) -> Self {
        let words = words(name);
        let telling = words.iter().map(|word| singular(word)).filter(|word| !listed(FILLER, word));
        let unify = |word: String| if listed("uid uuid", &word) { "id".to_owned() } else { word };
        let telling: Vec<String> = telling.map(unify).collect();
        let subject = telling.iter().filter(|word| !listed(SETTING, word)).cloned().collect();
        let joined = words.concat();
        let singulars: Vec<String> = words.iter().map(|word| singular(word)).collect();
        let meaning =
            sorted(singulars.iter().flat_map(|word| vocabulary::spelled_out(word).split(' ')));
        let gist = sorted(meaning.iter().map(|word| vocabulary::loosely(word)));
        Self { singular: singular(&joined), joined, telling, subject, meaning, gist }
    }

    pub(super) fn sounds_like_a_cursor(&self) -> bool {
        self.telling.iter().any(|word| listed(CURSOR, word))
    }

    pub(super) fn sounds_like_a_default(&self) -> bool {
        self.telling.iter().any(|word| listed("default fallback manual override", word))
    }

    pub(super) fn sounds_plain(&self) -> bool {
        !self.is_plural() && self.telling.last().is_some_and(|word| listed(PLAIN, word))
    }

    pub(super) fn is_an_id(&self) -> bool {
        self.telling.last().is_some_and(|word| word == "id")
    }

    pub(super) fn is_plural(&self) -> bool {
        self.joined != self.singular
    }

    pub(super) fn kinship(&self, other: &Self) -> Kinship {
        let is_same = |a: &[String], b: &[String]| !a.is_empty() && a == b;
        let is_same_number = self.is_plural() == other.is_plural();
        // `patientId` and `patientName` are two things, whatever else they share.
        let are_two_sorts = self.sounds_like_a_setting()
            && other.sounds_like_a_setting()
            && !self.is_same_sort(other);
        if self.joined == other.joined
            || (is_same_number
                && (is_same(&self.meaning, &other.meaning) || is_slip(&self.joined, &other.joined)))
        {
            Kinship::Respelt
        } else if is_same(&self.gist, &other.gist) {
            Kinship::Akin
        } else if !are_two_sorts && self.subject.iter().any(|word| other.subject.contains(word)) {
            Kinship::SameSubject
        } else if self.is_same_sort(other) && !self.telling.is_empty() {
            Kinship::SameSort
        } else {
            Kinship::None
        }
    }

    pub(super) fn sounds_like_a_setting(&self) -> bool {
        self.telling.last().is_some_and(|word| listed(SETTING, word))
    }

    /// Whether both end in the same word, as two kinds of id or of date do.
    pub(super) fn is_same_sort(&self, other: &Self) -> bool {
        self.telling.last() == other.telling.last()
    }

    pub(super) fn likeness(&self, other: &Self) -> Likeness {
        let (a, b) = (&self.telling, &other.telling);

        let same_word = self.singular == other.singular;
        let respelt = if a == b {
            self.sounds_like_a_setting()
        } else {
            is_slip(&self.joined, &other.joined)
        };
        if self.joined == other.joined || (respelt && !same_word) {
            Likeness::Misspelt
        } else if same_word || self.qualifies(other) || other.qualifies(self) {
            Likeness::SameThing
        } else if self.subject.iter().any(|word| other.subject.contains(word)) {
            Likeness::SharedWord
        } else {
            Likeness::None
        }
    }

    /// Whether this is `other` with words put before it, or with one more said of its subject:
    /// `validatedEvent` and `event`; `fhirPatientId` and `fhirId`.
    fn qualifies(&self, other: &Self) -> bool {
        let (long, short) = (&self.telling, &other.telling);
        let is_narrower = self.is_same_sort(other)
            && (long.len(), self.subject.len()) == (short.len() + 1, other.subject.len() + 1)
            && short.iter().all(|word| long.contains(word));
        !short.is_empty() && *short != ["id"] && (long.ends_with(short) || is_narrower)
    }
}

fn sorted<'a>(words: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut words: Vec<String> = words.filter(|word| !word.is_empty()).map(str::to_owned).collect();
    words.sort_unstable();
    words.dedup();
    words
}

/// One wrong letter in a long enough name. `step1` and `step2`, or `teamA` and `teamB`, are meant.
fn is_slip(a: &str, b: &str) -> bool {
    let numbered =
        a.contains(|c: char| c.is_ascii_digit()) || b.contains(|c: char| c.is_ascii_digit());
    let lettered = a.len() == b.len()
        && a.get(..a.len().saturating_sub(1)).is_some_and(|stem| b.starts_with(stem));
    let comparable = (6..=64).contains(&a.len().min(b.len())) && a.len().abs_diff(b.len()) <= 1;
    let is_distinct = || DISTINCT.split(' ').any(|word| a.contains(word) != b.contains(word));
    comparable && !numbered && !lettered && strsim::osa_distance(a, b) == 1 && !is_distinct()
}

pub(super) fn is_commonplace(field: &str) -> bool {
    listed(COMMON_FIELDS, field)
}

/// The candidate that `name` most likely stands for.
pub(super) fn closest<'a>(name: &str, candidates: &[&'a str]) -> Option<&'a str> {
    let words = Words::of(name);
    let best = |least| {
        let scored = candidates.iter().rev().map(|&it| (words.likeness(&Words::of(it)), it));
        scored
            .filter(|&(likeness, _)| likeness >= least)
            .max_by_key(|&(likeness, _)| likeness)
            .map(|(_, it)| it)
    };
    best(Likeness::Misspelt)
        .or_else(|| {
            candidates.iter().copied().find(|it| words.kinship(&Words::of(it)) >= Kinship::Akin)
        })
        .or_else(|| spelling::nearest(name, candidates.iter().copied()))
        .or_else(|| best(Likeness::SharedWord))
}
