//! `workflow-builder`: builds an OpenFn workflow from a request, with one agent for each job.
//!
//! The agents cannot see each other. What keeps them in step is a design with a contract for each
//! key of the state, which Rust checks before any code is written and checks every job against after.

mod adaptor;
mod addresses;
mod contract;
mod files;
mod inspect;
mod prose;
mod review;
mod rounds;
mod steps;
mod syntax;

preflow::flow! {
    /// Builds an OpenFn workflow whose jobs agree on their data, and a mapping document.
    program workflow_builder { returns: summary }

    inputs {
        /// What the workflow should do.
        request: String,
        /// The folder for workflow.yaml, workflow.json and mapping.md.
        out: String = ".",
        /// A folder whose node_modules has the adaptors. Without one, npm fetches any that are not installed.
        adaptors: Option<String>,
    }
    flags {
        /// Replaces those files if they exist.
        overwrite: bool = false,
    }

    /// Stops before any agent is paid if the result could not be saved.
    task check_folder { run: blocking files::check_folder }

    repeat 3 until review.passed or continue {
        /// Designs the steps, and the contracts between them.
        task design(prev design, prev review) -> design: Design { after: [check_folder] }
        task check_design(design) -> review: Review { run: blocking review::check }
    }
    task settle(design, review) -> contracts: Vec<String> { run: review::settle }

    repeat 3 until draft.passed or continue {
        /// Orders every job in the first round, and after that those which have faults.
        task assign(design, prev draft) -> orders: Vec<Order> { after: [settle], run: rounds::assign }
        for order in orders {
            /// Writes or repairs the code of one job.
            task write_job(order, contracts) -> code: String;
        }
        task check_jobs(design, orders, code, prev draft) -> draft: Draft { run: blocking rounds::check }
    }
    task save(design, draft) -> summary: String { sink, run: blocking files::save }

    template mapping(Mapping);

    /// The plan of a workflow.
    struct Design {
        /// A short title.
        name: String,
        /// What the workflow does, and what was assumed where the request is silent.
        summary: String,
        /// A cron expression of five fields. Without one, a webhook starts the workflow.
        cron: Option<String>,
        /// The steps, each after those that it follows.
        steps: Vec<Step>,
        /// One for each key that a step leaves on the state.
        contracts: Vec<Contract>,
    }

    /// What one job is for.
    struct Step {
        /// Lower-case words joined by hyphens.
        id: String,
        /// A short title.
        name: String,
        /// The adaptor's package, such as `@openfn/language-http@latest`.
        adaptor: String,
        /// The step that it follows. Only the first step has none.
        after: Option<Link>,
        /// Further edges to it, if it handles the failure of several steps or if paths join here.
        #[doc(hidden)]
        also_after: Option<Vec<Link>>,
        /// What it achieves, in a sentence or two.
        goal: String,
        /// The keys of other steps that it reads.
        reads: Vec<String>,
        /// What it must do.
        must: Vec<String>,
        /// What it must never do.
        never: Vec<String>,
        /// The passages of the request that specify this step, copied exactly.
        verbatim: Vec<String>,
        /// What it needs and the request does not give, other than its system's address and login.
        #[doc(hidden)]
        settings: Option<Vec<Setting>>,
    }

    /// A value that the user supplies in a step's credential.
    #[doc(hidden)]
    struct Setting {
        /// Its name in `state.configuration`.
        name: String,
        /// What to put there.
        description: String,
    }

    /// An edge that leads to a step.
    struct Link {
        /// The id of the step before.
        step: String,
        /// How that step must have ended.
        on: Ending,
        /// A JavaScript test of `state` that must hold too. Only with `success`.
        condition: Option<String>,
    }

    /// How a step ended.
    enum Ending { Success, Failure }

    /// What one key of the state holds.
    struct Contract {
        /// The key, without `state.`.
        key: String,
        /// The id of the step that writes it.
        owner: String,
        /// The steps that write it on other paths, if paths join before it is read.
        #[doc(hidden)]
        other_owners: Option<Vec<String>>,
        /// What kind of thing it is.
        holds: Holds,
        /// What it means.
        description: String,
        /// Every field of the record, or of each record in the list. None for a `value`.
        fields: Vec<Field>,
    }

    /// One record, a list of records, or a plain value: a text, a number, a boolean or a list of those.
    enum Holds { Record, List, Value }

    /// A field of a record.
    struct Field {
        /// The exact name.
        name: String,
        /// Its type, its format and where it comes from.
        description: String,
        /// The only values that it can take, if they are a fixed list.
        codes: Vec<Code>,
    }

    /// An entry of a code list.
    struct Code { value: String, meaning: String }

    /// What is wrong with a design.
    struct Review { passed: bool, faults: Vec<String> }

    /// One job to write.
    struct Order {
        step: Step,
        /// When the job runs, and so what it starts with.
        starts: String,
        /// The keys that it must write.
        owns: Vec<String>,
        /// The keys that it reads, and that some paths to it do not bring.
        #[doc(hidden)]
        may_lack: Option<Vec<String>>,
        /// The steps before it that may have failed.
        #[doc(hidden)]
        may_have_failed: Option<Vec<String>>,
        /// Its adaptor, if the package could be read.
        #[doc(hidden)]
        adaptor: Option<Adaptor>,
        repair: Option<Repair>,
    }

    /// What an adaptor's package says of itself.
    #[doc(hidden)]
    struct Adaptor {
        /// As the design names it.
        specifier: String,
        version: String,
        /// Every name that a job can call. `util.*` is a namespace whose members are not listed.
        exports: Vec<String>,
        /// Its own operations and their options, as TypeScript.
        reference: String,
        /// What its credential must hold.
        credential: Vec<Setting>,
    }

    /// A job that came back, and the jobs before it that it takes data from.
    struct Repair { job: Job, upstream: Vec<Job> }

    /// The code of a step, and what is wrong with it.
    struct Job { step: String, code: String, faults: Vec<String> }

    /// Every job as it stands after a round, and the adaptors that they were checked against.
    struct Draft {
        passed: bool,
        jobs: Vec<Job>,
        #[doc(hidden)]
        adaptors: Option<Vec<Adaptor>>,
    }

    /// The mapping document. Its texts are Markdown.
    struct Mapping {
        name: String,
        summary: String,
        steps: Vec<StepRow>,
        #[doc(hidden)]
        settings: Vec<SettingRow>,
        keys: Vec<KeySection>,
    }

    /// Something that the user must supply, in the mapping document.
    #[doc(hidden)]
    struct SettingRow { step: String, name: String, place: String, description: String }

    /// A step, in the mapping document.
    struct StepRow { id: String, adaptor: String, runs: String, goal: String }

    /// A key, in the mapping document.
    struct KeySection {
        key: String,
        holds: String,
        description: String,
        owner: String,
        readers: String,
        fields: Vec<FieldRow>,
    }

    /// A field, in the mapping document.
    struct FieldRow { name: String, description: String, readers: String, codes: Vec<Code> }
}
