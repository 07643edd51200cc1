//! A value of every kind that TOML has trouble with.

use std::collections::BTreeMap;

use serde_json::Value;

preflow::flow! {
    program zoo;

    enum Diet { Plants, Meat { kilos: f32, source: Option<String> } }
    struct Animal {
        name: String,
        keeper: Option<String>,
        diets: Vec<Diet>,
        chip: u64,
        offset: i64,
        weight: f64,
        visits: Vec<Option<u8>>,
        nicknames: Vec<Option<String>>,
        notes: BTreeMap<String, Option<String>>,
    }

    task find -> animal: Animal;
    task choose -> diet: Diet;
    task observe -> anything: Value;
    task feed(animal, diet, anything);
    for nickname in animal.nicknames {
        task greet(nickname);
    }
}
