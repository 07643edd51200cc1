//! The values that one number, length or text may take, and which of them stand for its intervals.

use std::cmp::Ordering;

use serde_json::{Number, Value};

use super::Cut;
use crate::flow::condition::order;
use crate::flow::contract::{Schema, is_within_bounds, resize_sample, sample};

/// No longer list is made up. A `for` could not take it either.
const MAX_LENGTH: i128 = 10_000;

pub(super) struct Scale<'a> {
    schema: Schema<'a>,
    kind: Kind,
    /// A block takes its bound from it, so it is not 0.
    pub(super) is_bound: bool,
    /// A blank text would mean the default.
    pub(super) has_default: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Integer,
    Single,
    Double,
    Length,
    Text,
}

/// The least and the most that a scale allows. Null is no limit.
pub(super) type Ends = [Value; 2];

impl<'a> Scale<'a> {
    /// `None` unless the schema is of something that could measure `now`.
    pub(super) fn of(schema: Schema<'a>, now: &Value, of_length: bool) -> Option<Self> {
        let is_map = schema.entries().is_some_and(|values| *values.json != false);
        let kind = match (schema.types().find(|kind| *kind != "null")?, of_length) {
            ("array", true) => Kind::Length,
            ("object", true) if is_map || schema.fields().iter().all(|field| !field.2) => {
                Kind::Length
            }
            ("string", false) if now.is_string() => Kind::Text,
            ("integer", false) if now.is_number() => Kind::Integer,
            ("number", false) if now.is_number() && schema.json["format"] == "float" => {
                Kind::Single
            }
            ("number", false) if now.is_number() => Kind::Double,
            _ => return None,
        };
        Some(Self { schema, kind, is_bound: false, has_default: false })
    }

    /// Makes `part` measure `point`.
    pub(super) fn set(&self, part: &mut Value, point: &Value, place: &str) {
        match point.as_u64().filter(|_| self.kind == Kind::Length) {
            Some(length) => resize_sample(self.schema, part, length as usize, place),
            None => part.clone_from(point),
        }
    }

    pub(super) fn other_than(&self, now: &Value) -> Value {
        match now.as_str() {
            Some(text) => format!("{text}x").into(),
            None => (1 + u8::from(now.as_f64() == Some(1.0))).into(),
        }
    }

    pub(super) fn ends(&self) -> Ends {
        let keys = match self.kind {
            Kind::Length => [["minItems", "minProperties"], ["maxItems", "maxProperties"]],
            _ => [["minimum", "exclusiveMinimum"], ["maximum", "exclusiveMaximum"]],
        };
        let mut ends =
            keys.map(|keys| keys.iter().find_map(|key| self.schema.json.get(key)).cloned());
        let least = self.is_bound.then_some(1).or((self.kind == Kind::Length).then_some(0));
        if let Some(least) = least.filter(|&it| ends[0].as_ref().and_then(Value::as_u64) < Some(it))
        {
            ends[0] = Some(least.into());
        }
        ends.map(Option::unwrap_or_default)
    }

    /// A label and a point for each way in which the cuts can come out.
    pub(super) fn intervals(
        &self,
        now: &Value,
        cuts: &[&Cut],
        room: &[Ends],
    ) -> Vec<(String, Value)> {
        let marks = sorted(cuts.iter().map(|cut| cut.1.clone()).collect());
        let mut best = self.candidates(now, &marks, room);
        best.retain(|point| self.allows(point));
        best.sort_by_key(|point| !room.iter().all(|ends| is_between(point, ends, Ordering::is_lt)));
        let outcome = |point: &Value| {
            let holds = |(operator, other): &&Cut| {
                order(point, other).is_some_and(|order| operator.holds_for(order))
            };
            Vec::from_iter(cuts.iter().map(holds))
        };
        let mut found: Vec<(Vec<bool>, String)> = Vec::new();
        for run in sorted(best.clone()).chunk_by(|a, b| outcome(a) == outcome(b)) {
            let (holds, label) = (outcome(&run[0]), self.label(run, &marks));
            match found.iter_mut().find(|known| known.0 == holds) {
                Some((_, known)) if *known != label => *known += &format!(" or {label}"),
                Some(_) => {}
                None => found.push((holds, label)),
            }
        }
        let point = |holds| best.iter().find(|point| outcome(point) == holds).cloned();
        found.into_iter().filter_map(|(holds, label)| Some((label, point(holds)?))).collect()
    }

    /// At least one in each interval, and the better first.
    fn candidates(&self, now: &Value, marks: &[Value], room: &[Ends]) -> Vec<Value> {
        let mut all = [std::slice::from_ref(now), marks].concat();
        let ends = [self.ends()].into_iter().chain(room.iter().cloned()).flatten();
        let anchors = sorted(marks.iter().cloned().chain(ends.filter(Value::is_number)).collect());
        let step = self.schema.json["multipleOf"].as_f64().filter(|&step| step > 0.0);
        match self.kind {
            Kind::Text => all.extend(["text", "other"].map(|place| sample(self.schema, place))),
            Kind::Integer | Kind::Length => {
                // A partner needs a number of its own between this one and a mark.
                let offsets = if room.is_empty() { [0, -1, 1, -2, 2] } else { [-2, 2, 0, -1, 1] };
                let step = step.map_or(1, |step| (step as i128).max(1));
                let whole = |it: &Value| it.as_number()?.as_i128().or(Some(it.as_f64()? as i128));
                let anchors = Vec::from_iter(anchors.iter().filter_map(whole));
                let near =
                    |by: i128| anchors.iter().map(move |at| (at / step).saturating_add(by) * step);
                let near = offsets.into_iter().flat_map(near);
                all.extend(near.filter_map(Number::from_i128).map(Value::Number));
            }
            Kind::Single | Kind::Double => {
                let anchors = Vec::from_iter(anchors.iter().filter_map(Value::as_f64));
                let step = step.unwrap_or(1.0);
                let middles = anchors.windows(2).map(|pair| short_between(pair[0], pair[1]));
                let near = anchors.iter().flat_map(|&at| {
                    let multiple = |by| ((at / step).round() + by) * step;
                    [multiple(-1.0), multiple(1.0), at, at / 2.0, at * 2.0]
                });
                let stored =
                    |it: f64| if self.kind == Kind::Single { f64::from(it as f32) } else { it };
                all.extend(middles.chain(near).map(stored).map(Value::from));
            }
        }
        all
    }

    fn allows(&self, point: &Value) -> bool {
        let integer = point.as_number().and_then(Number::as_i128);
        let is_of_its_type = match self.kind {
            Kind::Text => {
                !(self.has_default && point.as_str().is_some_and(|it| it.trim().is_empty()))
            }
            Kind::Length => integer.is_some_and(|length| length <= MAX_LENGTH),
            Kind::Integer => integer.is_some_and(|number| self.fits_its_bits(number)),
            Kind::Single | Kind::Double => point.is_number(),
        };
        let is_within = match self.kind {
            Kind::Length => is_between(point, &self.ends(), Ordering::is_le),
            _ => is_within_bounds(self.schema, point) && !(self.is_bound && *point == 0),
        };
        is_of_its_type && is_within
    }

    /// A schema gives the range of a wide integer only as its format.
    fn fits_its_bits(&self, number: i128) -> bool {
        let format = self.schema.json["format"].as_str().unwrap_or_default();
        let bits =
            format.trim_start_matches(char::is_alphabetic).parse().unwrap_or(64).clamp(8, 64);
        let least = if format.starts_with('u') { 0 } else { -(1_i128 << (bits - 1)) };
        (least..least + (1 << bits)).contains(&number)
    }

    /// Names the points from the first of `run` to its last by the marks around them.
    fn label(&self, run: &[Value], marks: &[Value]) -> String {
        let (first, last) = (&run[0], &run[run.len() - 1]);
        let is = |a: &Value, b: &Value, test: fn(Ordering) -> bool| order(a, b).is_some_and(test);
        let shown = |mark: &Value| match (self.kind, mark.as_f64()) {
            (Kind::Single, Some(number)) => format!("{:?}", number as f32),
            _ => mark.to_string(),
        };
        let is_mark = |point: &Value| marks.iter().any(|mark| is(mark, point, Ordering::is_eq));
        if run.len() == 1 && is_mark(first) {
            return shown(first);
        }
        if self.kind == Kind::Text {
            return "any other".to_owned();
        }
        let below = marks.iter().rfind(|mark| is(mark, first, Ordering::is_le));
        let above = marks.iter().find(|mark| is(mark, last, Ordering::is_ge));
        let sides = [
            below.map(|mark| format!("{} {}", if is_mark(first) { "≥" } else { ">" }, shown(mark))),
            above.map(|mark| format!("{} {}", if is_mark(last) { "≤" } else { "<" }, shown(mark))),
        ];
        let label = Vec::from_iter(sides.into_iter().flatten()).join(" and ");
        if label.is_empty() { "any".to_owned() } else { label }
    }
}

fn is_between(point: &Value, [least, most]: &Ends, test: fn(Ordering) -> bool) -> bool {
    order(least, point).is_none_or(test) && order(point, most).is_none_or(test)
}

fn sorted(mut points: Vec<Value>) -> Vec<Value> {
    points.sort_by(|a, b| order(a, b).unwrap_or(Ordering::Equal));
    points.dedup_by(|a, b| order(a, b) == Some(Ordering::Equal));
    points
}

/// A number near the middle, with few digits.
fn short_between(low: f64, high: f64) -> f64 {
    let (middle, slack) = (low.midpoint(high), (high - low) / 4.0);
    let mut rounded = (0..17).filter_map(|digits| format!("{middle:.digits$e}").parse().ok());
    rounded.find(|near: &f64| (near - middle).abs() < slack).unwrap_or(middle)
}
