//! Adds to a random flow the parts of the language that the oracle does not model.

use fastrand::Rng;

use super::{Flow, Kind, Node};

/// Declarations that go together.
#[derive(Clone)]
pub(crate) struct Extra {
    pub inputs: &'static str,
    pub traits: &'static str,
    pub items: &'static str,
}

const NOTHING: Extra = Extra { inputs: "", traits: "", items: "" };

const EXTRAS: [Extra; 10] = [
    Extra {
        inputs: "ticket: Ticket,",
        items: "extern struct Ticket { is_urgent: bool, plan: Plan, .. }
            task page_someone(ticket) { when: ticket.is_urgent && ticket.plan != B }",
        ..NOTHING
    },
    Extra {
        traits: "likely_kind: Option<Kind>,",
        items: "task guess_kind { when: !has(traits.likely_kind) || traits.likely_kind == A }",
        ..NOTHING
    },
    Extra { inputs: "token: Option<Secret>, password: Secret,", ..NOTHING },
    Extra {
        inputs: "r#type: String = \".\", max_count: Option<u32>,",
        items: "task r#match(max_count?) -> r#ref: f64 { dir: r#type, retries: 3, timeout: \"90s\" }",
        ..NOTHING
    },
    Extra {
        items: "#[serde(rename_all = \"camelCase\")]
            struct Receipt { job_count: usize, by_kind: BTreeMap<Kind, Vec<Option<V>>>, file: PathBuf }
            template short_receipt(Receipt) { lenient }
            template tree(V);",
        ..NOTHING
    },
    Extra {
        items: "#[serde(rename_all = \"UPPERCASE\")] enum Level { VeryLow, High }
            task rate_it -> levels: HashMap<String, Level> { run: blocking rate }",
        ..NOTHING
    },
    Extra {
        items: "for entry in list { task first_pass(entry) -> found: PathBuf { optional } }
            for entry in found { task second_pass(entry) { when: has(entry) } }",
        ..NOTHING
    },
    Extra {
        inputs: "deal: Deal,",
        items: "extern enum Deal { Paid { seat_count: u32, .. }, Free, .. }
            task bill { when: deal == Paid && deal.seat_count > 2, ask: \"Bill {{deal.seat_count}}?\" }",
        ..NOTHING
    },
    Extra { items: "task ask_first { seeded, confirm: \"Go on with {{mode}}?\" }", ..NOTHING },
    Extra {
        items: "task tidy_up { edits } task look_over { after: [editors], exclusive }
            task wrap_up { sink, always }",
        ..NOTHING
    },
];

/// A random flow with some of the extras, and more options on its tasks.
pub(crate) fn flow_with_extras(seed: u64, size: usize) -> Flow {
    let (mut flow, mut random) = (super::flow(seed, size), Rng::with_seed(!seed));
    flow.extras = EXTRAS.into_iter().filter(|_| random.u8(..3) == 0).collect();
    add_options(&mut flow.nodes, &mut random);
    flow
}

fn add_options(nodes: &mut [Node], random: &mut Rng) {
    for node in nodes {
        if let Kind::Task(task) = &mut node.kind
            && task.more_options.is_empty()
        {
            task.more_options.extend(["edits", "run: work"].iter().filter(|_| random.u8(..4) == 0));
        }
        add_options(&mut node.body, random);
    }
}
