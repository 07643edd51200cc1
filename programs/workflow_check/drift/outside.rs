//! Field drift in a record that is stored as it came. Nothing shows which fields it has, but two
//! jobs that call one thing by two names cannot both be right. Such a finding is only likely.

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{self, Kinship};
use super::records::{Document, Field, Record};
use super::{DriftFinder, Explanation, Verdict};
use crate::workflow_check::analysis::DriftKind;
use crate::workflow_check::js::tree::Name;
use crate::workflow_check::trace::{Access, Outcome, Read, ReadId, Site, TracedId, Use};

/// No more uses of one record than this are searched for a name.
pub(super) const MAX_USES_SEARCHED: usize = 500;

/// Where each field of outside data is first put in an object under each other name.
pub(super) type Aliases<'a> = FxHashMap<(TracedId, &'a Name), Site>;

/// What shows that one field is read in place of another, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    /// The other is checked and never used, and this is used and never checked.
    LeftOver,
    /// Both hold records, with the same fields.
    SameFields,
    Name(Kinship),
    /// A job gives the other this name in an object of its own.
    Alias,
}

/// The fields of one record, to be compared with each other.
struct Rivalry<'f, 'a> {
    finder: &'f DriftFinder<'a>,
    aliases: &'f Aliases<'a>,
    record: &'f Record<'a>,
    is_thorough: bool,
    has_one_stray: bool,
}

impl<'a> DriftFinder<'a> {
    pub(super) fn fields_from_outside(&self) -> Vec<(&'a Read, Verdict)> {
        let documents = self.shared_documents();
        if documents.is_empty() {
            return Vec::new();
        }
        let aliases = self.aliases();
        let doubted = documents.iter().flat_map(|document| self.doubted(document, &aliases));
        self.unanimous_drift(doubted.collect())
    }

    pub(super) fn aliases(&self) -> Aliases<'a> {
        self.log.aliases.iter().rev().map(|it| ((it.part, &it.name), it.site)).collect()
    }

    fn doubted(
        &self,
        document: &Document<'a>,
        aliases: &Aliases<'a>,
    ) -> Vec<(ReadId, Explanation)> {
        let places = self.places(document);
        let mut doubted = Vec::new();
        for record in &document.records {
            let is_thorough = document.is_checked_thoroughly(record);
            let rivalry = Rivalry {
                finder: self,
                aliases,
                record,
                is_thorough,
                has_one_stray: document.has_one_stray(),
            };
            for (position, field) in record.fields.iter().enumerate() {
                let rival = rivalry.strongest(position);
                let explanation = match rival {
                    Some((evidence, rival)) if evidence > Evidence::LeftOver => {
                        Some(rivalry.explain(field, rival, evidence))
                    }
                    _ => (places.elsewhere(record, field))
                        .or_else(|| self.beside_the_record(field).filter(|_| is_thorough))
                        .or_else(|| rival.map(|(it, rival)| rivalry.explain(field, rival, it))),
                };
                let Some(explanation) = explanation else { continue };
                let reads = field.uses.iter().filter_map(|it| it.read());
                let reads = reads.filter(|&read| !self.log.reads[read].has_fallback);
                doubted.extend(reads.map(|read| (read, explanation.clone())));
            }
        }
        doubted
    }

    pub(super) fn unanimous_drift(
        &self,
        doubted: Vec<(ReadId, Explanation)>,
    ) -> Vec<(&'a Read, Verdict)> {
        let agreed = self.unanimous(doubted).into_iter();
        agreed.map(|(read, explanation)| (read, Verdict::Drift(explanation))).collect()
    }

    /// A value may be any of several records. A read of it is drift only if it is so for each, and
    /// no other pass through its code finds the name.
    pub(super) fn unanimous(
        &self,
        doubted: Vec<(ReadId, Explanation)>,
    ) -> Vec<(&'a Read, Explanation)> {
        if doubted.is_empty() {
            return Vec::new();
        }
        let mut undoubted = vec![0_usize; self.log.reads.len()];
        let uses = self.log.traced.iter().flat_map(|traced| &traced.uses);
        uses.filter_map(Use::read).for_each(|read| undoubted[read] += 1);
        doubted.iter().for_each(|(read, _)| undoubted[*read] -= 1);
        let unknown =
            self.reads.iter().filter(|read| matches!(read.outcome, Outcome::Unchecked(_)));
        let unknown: FxHashSet<_> = unknown.map(|read| (read.site, &read.name)).collect();
        let agreed = doubted.into_iter().filter(|(read, _)| undoubted[*read] == 0);
        agreed
            .map(|(read, explanation)| (&self.log.reads[read], explanation))
            .filter(|(read, _)| unknown.contains(&(read.site, &read.name)))
            .collect()
    }

    /// The place where a job first names `field`, labelled with what it does there.
    pub(super) fn naming(&self, field: &Field) -> (Site, String) {
        let Use { name, site, access, .. } = field.uses[0];
        let verb = match access {
            Access::Write => "sets",
            _ if field.is_vouched_for => "checks",
            _ => "reads",
        };
        (*site, format!("`{}` {verb} `{name}` here", self.step(site.unit)))
    }
}

impl<'f, 'a> Rivalry<'f, 'a> {
    /// The field that the one at `position` most seems to be read in place of.
    fn strongest(&self, position: usize) -> Option<(Evidence, &'f Field<'a>)> {
        let fields = &self.record.fields;
        let field = Some(&fields[position]).filter(|it| !it.is_vouched_for)?;
        let rivals = fields.iter().enumerate().filter(|(at, rival)| {
            // If the job that first names the one knows of both, the record may have both.
            rival.rank(*at) > field.rank(position) && !field.is_named_with(rival)
        });
        let weighed = rivals.filter_map(|(_, rival)| Some((self.evidence(field, rival)?, rival)));
        weighed.rev().max_by_key(|(evidence, _)| *evidence)
    }

    fn evidence(&self, field: &Field<'a>, rival: &Field<'a>) -> Option<Evidence> {
        let kinship = field.words.kinship(&rival.words);
        let is_passed_over = rival.is_vouched_for && !rival.is_named_with(field);
        if self.is_alike_enough(field, rival, kinship) {
            Some(Evidence::Name(kinship))
        } else if self.alias(field, rival).is_some()
            && !field.words.is_bare_id()
            && (is_passed_over || !names::is_commonplace(field.name))
        {
            Some(Evidence::Alias)
        } else if is_passed_over && field.is_relied_on && self.has_fields_of(field, rival) {
            Some(Evidence::SameFields)
        } else {
            let is_stray = self.is_thorough && field.is_stray();
            (is_stray && rival.is_spare() && self.stands_out(field)).then_some(Evidence::LeftOver)
        }
    }

    /// Whether there is a spare field for each stray one, or this is the stray that matters.
    fn stands_out(&self, field: &Field) -> bool {
        let Record { strays, spares, .. } = *self.record;
        strays <= spares.min(2) || (strays == 2 && self.is_needed(field))
    }

    /// The less alike their names, the more else must show that they are for one thing.
    fn is_alike_enough(&self, field: &Field, rival: &Field, kinship: Kinship) -> bool {
        let reads_both = rival.is_named_with(field);
        let is_passed_over = rival.is_vouched_for && !reads_both;
        let is_stray = self.is_thorough && field.is_stray();
        let is_same_sort = field.words.is_same_sort(&rival.words);
        match kinship {
            Kinship::Respelt => true,
            Kinship::Akin => !reads_both,
            Kinship::Shortened => rival.is_only_tested || (is_passed_over && field.is_relied_on),
            Kinship::SameSubject => {
                rival.is_only_tested || (is_stray && is_passed_over && is_same_sort)
            }
            Kinship::SameSort => {
                let is_telling =
                    field.words.is_a_date() || (self.has_one_stray && field.words.is_an_id());
                let is_telling = is_telling && !field.words.sounds_like_metadata();
                is_stray && (rival.is_spare() || (is_passed_over && is_telling))
            }
            Kinship::None => false,
        }
    }

    fn alias(&self, field: &Field<'a>, rival: &Field) -> Option<Site> {
        let part = self.finder.log.part(self.record.id, rival.name)?;
        self.aliases.get(&(part, field.name)).copied()
    }

    /// Whether all that is read from inside `field` is named inside `rival` too.
    fn has_fields_of(&self, field: &Field, rival: &Field) -> bool {
        let log = self.finder.log;
        let inside = |field: &Field| -> FxHashSet<(&Name, bool)> {
            let uses = log.part(self.record.id, field.name).map(|id| &log.traced[id].uses);
            let uses = uses.into_iter().flatten().take(MAX_USES_SEARCHED);
            uses.map(|it| (&it.name, it.of_item)).collect()
        };
        let own = inside(field);
        own.iter().any(|(name, _)| !names::is_commonplace(name)) && own.is_subset(&inside(rival))
    }

    /// Whether code computes with it or looks into it, and so cannot do without it.
    fn is_needed(&self, field: &Field) -> bool {
        let log = self.finder.log;
        let part = log.part(self.record.id, field.name).map(|id| &log.traced[id]);
        part.is_some_and(|it| it.iterated || !it.uses.is_empty() || !it.plain_reads.is_empty())
    }

    fn explain(&self, field: &Field<'a>, rival: &Field, evidence: Evidence) -> Explanation {
        let (site, label) = self.finder.naming(rival);
        let (step, name) = (self.finder.step(site.unit), rival.name);
        if evidence == Evidence::LeftOver {
            let fault = format!("which is not among the fields that `{step}` checks");
            return Explanation::likely(DriftKind::Field, fault)
                .relate([(site, format!("`{step}` checks the record here"))])
                .help("the record is stored as it came; see which fields it really has");
        }
        let alias = self.alias(field, rival).filter(|_| evidence == Evidence::Alias).map(|site| {
            let step = self.finder.step(site.unit);
            (site, format!("`{}` is what `{step}` calls it in another object", field.name))
        });
        let fault = format!("but `{step}` takes the same record to have `{name}`");
        Explanation::likely(DriftKind::Field, fault)
            .relate([(site, label)])
            .relate(alias)
            .suggest(name, name)
    }
}
