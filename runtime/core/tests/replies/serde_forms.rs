//! Whatever a type's `Serialize` writes, its contract accepts, in each of serde's representations.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::net::IpAddr;
use std::num::NonZeroU8;
use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use arbitrary::{Arbitrary, Unstructured};
use preflow_core::flow::Params;
use preflow_core::types::{Data, Secret, to_json};
use proptest::collection::vec;
use proptest::prelude::any;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::reader::Reader;
use crate::{block, refused, taken};

macro_rules! types {
    ($($item:item)*) => {
        $(#[derive(Clone, Debug, PartialEq, Arbitrary, Serialize, Deserialize, JsonSchema)] $item)*
    };
}

types! {
    struct Click { x: i32, label: Option<String> }
    struct Key { code: char }
    struct Unit;
    struct Empty {}
    struct Pair(u8, String);
    struct Newtype(Vec<Click>);
    struct Generic<T> { inner: T, next: Option<Box<Generic<T>>> }

    #[serde(transparent)]
    struct Transparent { only: Click }

    enum External { Unit, Newtype(Click), Tuple(u8, bool), Struct { key: Key }, Nothing(()) }

    #[serde(tag = "type")]
    enum Internal { Click(Click), Key(Key), Unit, Struct { inner: Vec<Internal> }, Nested(Adjacent) }

    #[serde(tag = "type")]
    enum InternalOfMaps { Map(BTreeMap<String, u8>), Marker(Unit), Flat(Flat) }

    #[serde(tag = "t", content = "c")]
    enum Adjacent { Unit, Newtype(Click), Tuple(u8, bool), Struct { key: Key } }

    #[serde(untagged)]
    enum Untagged { Number(i64), Text(String), List(Vec<Untagged>), Key(Key), Click(Click), Unit }

    #[serde(rename_all = "kebab-case", rename_all_fields = "camelCase")]
    enum PartlyTagged { FirstOne { some_field: u8 }, Second, #[serde(untagged)] Other(u32) }

    #[serde(tag = "kind")]
    enum WithOther { Known, #[serde(other)] Unknown }

    #[serde(tag = "kind")]
    struct TaggedStruct { size: u8 }

    struct Flat { id: u8, #[serde(flatten)] key: Key }
    struct FlatOption { id: u8, #[serde(flatten)] key: Option<Key> }
    struct FlatEnums { id: u8, #[serde(flatten)] first: Internal, #[serde(flatten)] second: Choice }
    struct FlatMap { #[serde(rename = "the id")] id: u8, #[serde(flatten)] rest: BTreeMap<String, bool> }
    enum Choice { Left(u8), Right { key: Key } }

    #[serde(rename_all = "SCREAMING-KEBAB-CASE", deny_unknown_fields)]
    struct Attributes {
        #[serde(rename = "a.b/c", alias = "other")]
        renamed: u8,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        sparse_list: Vec<u8>,
        #[serde(skip_serializing_if = "Option::is_none")]
        sparse_option: Option<Key>,
        #[serde(skip)]
        #[arbitrary(default)]
        skipped: u8,
    }

    struct WrittenOnly { id: u8, #[serde(skip_deserializing)] #[arbitrary(default)] computed: u8 }

    #[serde(from = "String", into = "String")]
    struct Converted(String);

    struct Numbers { a: u8, b: i8, c: u64, d: i64, e: f32, f: f64, g: usize, h: NonZeroU8 }
    struct Standard { time: Duration, address: IpAddr, path: PathBuf, range: Range<u8>, result: Result<u8, Key> }
    struct Groups { array: [u8; 3], tuple: (u8, (), Option<bool>), sorted: BTreeSet<i8>, hashed: HashSet<String> }
    struct Maps { by_number: BTreeMap<i16, u8>, by_char: HashMap<char, Unit>, by_bool: BTreeMap<bool, u8> }
}

impl From<String> for Converted {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl From<Converted> for String {
    fn from(text: Converted) -> Self {
        text.0
    }
}

/// The JSON with one part, chosen at random, replaced or taken out.
fn spoilt(mut json: Value, random: &mut Unstructured<'_>) -> Value {
    let wrong =
        [json!(null), json!(-1), json!(0.5), json!(1_000), json!("x"), json!([]), json!({})];
    let mut part = &mut json;
    loop {
        let count = part.as_array().map(Vec::len).or(part.as_object().map(|it| it.len()));
        let at = random.choose_index(count.unwrap_or(0) + 1).unwrap();
        if at == count.unwrap_or(0) {
            *part = random.choose(&wrong).unwrap().clone();
            return json;
        }
        part = match part {
            Value::Array(items) => &mut items[at],
            other => other.as_object_mut().unwrap().values_mut().nth(at).unwrap(),
        };
    }
}

#[track_caller]
fn holds<T: Data + PartialEq + std::fmt::Debug + for<'a> Arbitrary<'a>>() {
    let (as_answer, as_input, tried) = (Reader::of::<T>(), Reader::of::<Vec<T>>(), Cell::new(0));
    let given = |json: &Value| Params::new(as_input.flow).set(0, &json!([json]));
    let config = Config {
        rng_seed: RngSeed::Fixed(18),
        failure_persistence: None,
        ..Config::with_cases(150)
    };
    let check = |(bytes, choices): (Vec<u8>, Vec<u8>)| {
        let Ok(value) = T::arbitrary(&mut Unstructured::new(&bytes)) else { return Ok(()) };
        // JSON has no NaN, and serde itself confuses some values, such as two variants with no tag.
        let json = to_json(&value).ok();
        let Some(json) = json.filter(|json| T::deserialize(json).is_ok_and(|it| it == value))
        else {
            return Ok(());
        };
        tried.set(tried.get() + 1);
        let read =
            as_answer.read(&block(&json)).unwrap_or_else(|faults| panic!("{json}: {faults}"));
        assert_eq!(T::deserialize(&read).unwrap(), value);
        given(&json).unwrap_or_else(|faults| panic!("{json}: {faults}"));

        let json = spoilt(json, &mut Unstructured::new(&choices));
        assert!(T::deserialize(&json).is_ok() || given(&json).is_err(), "{json} is accepted");
        Ok(())
    };
    TestRunner::new(config).run(&(vec(any::<u8>(), 0..120), vec(any::<u8>(), 8)), check).unwrap();
    assert!(tried.get() >= 30, "only {} values were tried", tried.get());
}

macro_rules! forms {
    ($($test:ident: $($ty:ty),*;)*) => {$(
        #[test]
        fn $test() {
            $(holds::<$ty>();)*
        }
    )*};
}

forms! {
    structs: Click, Unit, Empty, Pair, Newtype, Generic<Key>, Transparent, TaggedStruct;
    externally_tagged: External, PartlyTagged;
    internally_tagged: Internal, InternalOfMaps, WithOther;
    adjacently_tagged: Adjacent;
    untagged: Untagged;
    flattened: Flat, FlatOption, FlatEnums, FlatMap;
    attributes: Attributes, WrittenOnly, Converted;
    standard_types: Numbers, Standard, Groups, Maps;
}

#[test]
fn the_contract_line_shows_the_tag_of_a_variant_that_holds_a_struct() {
    let line = Reader::of::<Internal>().flow.contract(0).shown().to_string();
    assert!(line.contains(r#"{type: "Click"} and Click | {type: "Key"} and Key"#), "{line}");
}

#[test]
fn a_field_that_the_type_does_not_write_there_is_still_refused() {
    let faults = refused::<Generic<Click>>(r#"{"inner": {"x": 1}, "label": "misplaced"}"#);
    assert!(faults.starts_with("value.label: unknown field"), "{faults}");
}

#[test]
fn a_type_that_reads_other_names_than_it_writes_gets_all_that_it_was_given() {
    types! {
        #[serde(rename_all(deserialize = "camelCase"))]
        struct Required { user_name: String, level: Level }
        #[serde(rename_all(deserialize = "camelCase"))]
        struct Optional { user_name: Option<String> }
        #[serde(rename_all(deserialize = "snake_case"))]
        enum Level { VeryHigh }
    }
    let read = taken::<Required>(r#"{"userName": "Ada", "level": "very_high"}"#);
    let expected = Required { user_name: "Ada".into(), level: Level::VeryHigh };
    assert_eq!(Required::deserialize(read).unwrap(), expected);
    let read = taken::<Optional>(r#"{"userName": "Ada"}"#);
    assert_eq!(Optional::deserialize(read).unwrap().user_name.as_deref(), Some("Ada"));
    assert!(refused::<Optional>(r#"{"user_name": "Ada"}"#).contains("the contract has userName"));
}

#[test]
fn what_a_type_keeps_to_itself_is_not_kept_in_its_place() {
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all(deserialize = "camelCase"))]
    struct Login {
        api_key: Secret,
    }
    assert!(refused::<Login>(r#"{"apiKey": "hunter2"}"#).contains("does not survive JSON"));
}

#[test]
fn a_number_that_json_lacks_is_named_by_its_field() {
    let numbers =
        Numbers { a: 0, b: 0, c: 0, d: 0, e: 0.0, f: f64::INFINITY, g: 0, h: NonZeroU8::MIN };
    assert_eq!(to_json(&[numbers]).unwrap_err().to_string(), "in `f`, it holds inf");
}
