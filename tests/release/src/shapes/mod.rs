//! A program with a key of each shape of type. A stored run describes the type of every finished task.

pub mod outside;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use self::outside::{
    Adjacent, Bounded, External, Flattened, Generic, Internal, Meters, Plan, Ticket, Untagged,
};

/// A flow takes a tuple only by a name.
pub type Pair = (String, u32);
/// A flow takes an array only by a name.
pub type Triple = [u8; 3];

preflow::flow! {
    /// Makes a value of each shape, and reads them all after an approval.
    program shapes;

    inputs {
        origin: Point = Point { x: 0.5, y: -1.0 },
        colours: Vec<Colour> = [Red],
        note: Option<String>,
    }

    /// A place.
    struct Point {
        /// Eastwards.
        x: f64,
        y: f32,
    }
    enum Colour { Red, DarkBlue, #[serde(rename = "LIGHT GREEN")] Green }
    enum Documented {
        /// The first.
        First,
        /// The second.
        Second,
        Third,
    }
    #[serde(rename_all = "camelCase")]
    struct Record {
        full_name: String,
        #[serde(rename = "first seen")]
        seen: Option<u64>,
        r#type: Colour,
        maybe_colour: Option<Colour>,
        maybe_point: Option<Point>,
        maybe_list: Option<Vec<i8>>,
        #[schemars(range(min = 1, max = 5))]
        stars: u8,
    }
    struct Tree { label: String, children: Vec<Tree> }
    struct Folder { files: Vec<File> }
    struct File { archive: Option<Folder> }
    struct Empty {}
    extern struct Ticket { subject: String, plan: Plan, .. }
    extern enum Plan { Free, Enterprise, .. }

    task text -> text: String { run: sample }
    task yes -> yes: bool { run: sample }
    task small -> small: i8 { run: sample }
    task large -> large: u64 { run: sample }
    task ratio -> ratio: f64 { run: sample }
    task point -> point: Point { run: sample }
    task colour -> colour: Colour { run: sample }
    task documented -> documented: Documented { run: sample }
    task record -> record: Record { run: sample }
    task tree -> tree: Tree { run: sample }
    task forest -> forest: Vec<Tree> { run: sample }
    task folder -> folder: Folder { run: sample }
    task empty -> empty: Empty { run: sample }
    task grid -> grid: Vec<Vec<u32>> { run: sample }
    task gaps -> gaps: Vec<Option<Point>> { run: sample }
    task counts -> counts: HashMap<String, u32> { run: sample }
    task by_colour -> by_colour: BTreeMap<Colour, Vec<String>> { run: sample }
    task sparse -> sparse: BTreeMap<String, Option<bool>> { run: sample }
    task ticket -> ticket: Ticket { run: sample }
    task plan -> plan: Plan { run: sample }
    task pair -> pair: Pair { run: sample }
    task triple -> triple: Triple { run: sample }
    task set -> set: BTreeSet<String> { run: sample }
    task letter -> letter: char { run: sample }
    task path -> path: std::path::PathBuf { run: sample }
    task span -> span: std::time::Duration { run: sample }
    task any -> any: serde_json::Value { run: sample }
    task meters -> meters: Meters { run: sample }
    task external -> external: Vec<External> { run: sample }
    task internal -> internal: Internal { run: sample }
    task adjacent -> adjacent: Adjacent { run: sample }
    task untagged -> untagged: Vec<Untagged> { run: sample }
    task flattened -> flattened: Flattened { run: sample }
    task generic -> generic: Generic<Meters> { run: sample }
    task bounded -> bounded: Bounded { run: sample }

    task list(
        text, yes, small, large, ratio, point, colour, documented, record, tree, forest, folder,
        empty, grid, gaps, counts, by_colour, sparse, ticket, plan, pair, triple, set, letter, path,
        span, any, meters, external, internal, adjacent, untagged, flattened, generic, bounded,
    ) -> list: String { when: ticket.plan == Enterprise, confirm: "List {{ticket.subject}}?" }
}

/// The value of each Rust task, by its key.
pub const SAMPLES: &str = include_str!("samples.json");

async fn sample<T: serde::de::DeserializeOwned>(cx: &Context) -> serde_json::Result<T> {
    let mut samples: serde_json::Value = serde_json::from_str(SAMPLES)?;
    serde_json::from_value(samples[cx.task().name().replace('-', "_")].take())
}
