//! Compares names by their words, as a reader of the code would.

use super::vocabulary::{
    self, COMMON_FIELDS, CONFIGURING, CURSOR, DISTINCT, FILLER, OPTIONAL, PLAIN, PRECONDITION,
    RESULT_FIELDS, SETTING, SYSTEM, VALUE, listed,
};
use crate::spelling;

/// Two forms of a verb are taken to start with so many letters in common.
const STEM_LENGTH: usize = 5;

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
    /// For a name with a form's groups before it, its last part, joined: `village`, of `site/village`.
    ungrouped: Option<String>,
    /// Its last word but for a number, spelled out: `date`, of `paidAt` and of `date2`.
    sort: String,
}

/// How likely two fields of one record are to be two names for one thing, least first.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub(super) enum Kinship {
    None,
    /// `visitDate` and `admissionDate`.
    SameSort,
    /// `phone` and `guardianPhone`.
    SameSubject,
    /// `barcode` for `bottleBarcode`, but not the other way.
    Shortened,
    /// `village` and `site/village`; `collectedOn` and `collectionDate`; `facilityCode` and `clinicId`; `phone` and `mobile`.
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
        let ungrouped = name.rsplit_once(['/', '.']).map(|(_, last)| self::words(last).concat());
        let last = singulars.last().map_or("", |it| it.trim_end_matches(char::is_numeric));
        let sort = vocabulary::spelled_out(last).rsplit(' ').next().unwrap_or_default().to_owned();
        Self {
            singular: singular(&joined),
            joined,
            telling,
            subject,
            meaning,
            gist,
            ungrouped,
            sort,
        }
    }

    /// The same for all spellings of a name.
    pub(super) fn meaning(&self) -> String {
        self.meaning.join(" ")
    }

    /// Whether a record may well lack it, so that no job would check for it.
    pub(super) fn sounds_optional(&self) -> bool {
        self.joined.ends_with(['2', '3']) || self.meaning.iter().any(|word| listed(OPTIONAL, word))
    }

    /// Whether the sender would add it to every record, so that no job need check for it.
    pub(super) fn sounds_like_metadata(&self) -> bool {
        self.is_bare_id()
            || self.joined == "timestamp"
            || self.meaning.iter().any(|word| listed(SYSTEM, word))
    }

    pub(super) fn has_a_word_of_settings(&self) -> bool {
        self.telling.iter().any(|word| listed(CONFIGURING, word))
    }

    /// Whether a job would check it to decide whether to go on, and not in order to use it.
    pub(super) fn sounds_like_a_precondition(&self) -> bool {
        self.meaning.iter().any(|word| listed(PRECONDITION, word))
    }

    /// Whether it names a number or a text in nearly every system, as `vendorName` does and `name` does not.
    pub(super) fn sounds_like_a_value(&self) -> bool {
        let is_qualified = self.meaning.len() > 1 && !self.is_plural();
        self.sounds_plain() || (is_qualified && listed(VALUE, &self.sort))
    }

    pub(super) fn is_a_date(&self) -> bool {
        self.sort == "date" || self.sort == "time" || self.meaning.iter().any(|word| word == "date")
    }

    /// Whether it is `id` or `uuid`, which any record may have beside its other ids.
    pub(super) fn is_bare_id(&self) -> bool {
        self.telling == ["id"]
    }

    /// Whether it ends in the one word that `other` is: `Name` and `vendor_name` do in `name`.
    pub(super) fn ends_in(&self, other: &Self) -> bool {
        other.meaning.len() == 1 && self.sort == other.sort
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
        } else if is_same(&self.gist, &other.gist)
            || self.ungrouped.as_ref() == Some(&other.joined)
            || other.ungrouped.as_ref() == Some(&self.joined)
            || self.is_date_of_same_event(other)
        {
            Kinship::Akin
        } else if self.is_short_for(other) {
            Kinship::Shortened
        } else if !are_two_sorts && self.subject.iter().any(|word| other.subject.contains(word)) {
            Kinship::SameSubject
        } else if self.is_same_sort(other) && !self.telling.is_empty() {
            Kinship::SameSort
        } else {
            Kinship::None
        }
    }

    /// `collectedOn` and `collectionDate`.
    fn is_date_of_same_event(&self, other: &Self) -> bool {
        let stems = |words: &Self| -> Vec<String> {
            let event = words.meaning.iter().filter(|word| !listed("date time", word));
            event.map(|word| word.chars().take(STEM_LENGTH).collect()).collect()
        };
        self.is_a_date() && other.is_a_date() && stems(self) == stems(other)
    }

    /// Whether `other` is this with more words, or this in another group of a form.
    fn is_short_for(&self, other: &Self) -> bool {
        let is_regrouped = self.ungrouped.is_some() && self.ungrouped == other.ungrouped;
        let is_part = self.meaning.len() < other.meaning.len()
            && (self.sort == other.sort || other.sounds_like_a_value() && !self.subject.is_empty())
            && self.meaning.iter().all(|word| other.meaning.contains(word));
        is_regrouped || (is_part && !self.meaning.is_empty() && !self.is_bare_id())
    }

    pub(super) fn sounds_like_a_setting(&self) -> bool {
        self.telling
            .last()
            .is_some_and(|word| listed(SETTING, word.trim_end_matches(char::is_numeric)))
    }

    /// Whether both end in the same word, as two kinds of id or of date do.
    pub(super) fn is_same_sort(&self, other: &Self) -> bool {
        self.telling.last() == other.telling.last() || (self.is_a_date() && other.is_a_date())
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

/// Whether a database's reply may have the field, beside its rows or in place of any.
pub(super) fn is_of_a_result(field: &str) -> bool {
    is_commonplace(field) || listed(RESULT_FIELDS, field)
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
