//! Programs, their builders and handles, the context and the store.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

use preflow::agent::Agent;
use preflow::{
    AnyProgram, Budget, Context, Control, DryRun, Error, Event, Failure, GraphMode, Overrides,
    Program, ResumeBuilder, Run, RunBuilder, RunId, Signature, StateOf, Status, Store, StoredRun,
    Summary, TaskId, Types,
};

use crate::memo;

/// Starts a run of any program, with every setting.
pub async fn start<S: Signature>(
    program: &'static Program<S>,
    (inputs, traits, flags): (S::Inputs, S::Traits, S::Flags),
    state: <S as Types>::State,
    agent: impl Agent,
    store: Store,
) -> Result<Run<S>, Error> {
    let _: [&'static str; 2] = [program.name(), program.description()];
    let overrides = Overrides::new().dir("prompts").remote("https://prompts.example");
    let _: Vec<String> = overrides.check(program).await?;
    let budget = Budget::default().tokens(1_u64).cost(1.0).time(Duration::ZERO);
    let run: RunBuilder<S> = program.run(inputs).traits(traits).flags(flags).dir(".");
    let run: RunBuilder<S, S::State> = run.state(state).agent(agent).store(store).budget(budget);
    let run = run.jobs(1_usize).graph(GraphMode::Planner).graph(GraphMode::Typed);
    run.overrides(overrides).approve_all().stop_when_waiting().start().await
}

/// Resumes a run of any program, with every setting.
pub async fn resume<S: Signature>(
    program: &'static Program<S>,
    state: S::State,
    agent: impl Agent,
    (store, id): (Store, RunId),
    task: &TaskId,
) -> Result<Run<S>, Error> {
    let run: ResumeBuilder<S> = program.resume(store, id).agent(agent).secret("key", "value");
    let run: ResumeBuilder<S, S::State> = run.state(state).overrides(Overrides::default());
    let run = run.answer(task, "a").approve("a").reject(task).reply("a", String::new()).from("a");
    run.budget(Budget::default()).jobs(1_usize).approve_all().stop_when_waiting().start().await
}

/// Takes a builder whose state has been given.
pub async fn dry_run<S: Signature, T: StateOf<S::State>>(
    run: RunBuilder<S, T>,
) -> Result<DryRun, Error> {
    run.dry_run().await
}

/// Uses a handle, in a future that another thread may run.
pub fn handle(
    [mut run, other]: [Run<memo::ProgramSignature>; 2],
) -> impl Future<Output = Result<(memo::Values, Summary), Error>> + Send {
    let control: Control = run.control();
    async move {
        let _: Option<Event> = run.next_event().await;
        let _: [&RunId; 2] = [run.id(), control.id()];
        run.answer("a", "b").await?;
        run.approve("a").await?;
        control.reject("a").await?;
        control.reply("a", "b").await?;
        control.cancel();
        Ok((run.finish().await?, other.summary().await?))
    }
}

/// Reads the context of any program.
pub fn context<S: Signature>(cx: &Context<S>) -> impl Future<Output = ()> + Send + 'static {
    let _: (&S::Inputs, &S::Traits) = (cx.inputs(), cx.traits());
    let _: (&S::Flags, &S::State) = (cx.flags(), cx.state());
    let _: (&Path, &RunId, &TaskId, u32) = (cx.dir(), cx.run_id(), cx.task(), cx.attempt());
    let _: (&[Failure], bool) = (cx.failures(), cx.is_cancelled());
    cx.progress("working");
    cx.cancelled()
}

/// Reads and prunes a store.
pub fn store(file: &Path) -> Result<[Vec<StoredRun>; 2], Error> {
    let store = Store::open(file)?;
    let run: StoredRun = store.find("last")?;
    let _: (&Path, RunId, String) = (store.path(), run.id, run.program);
    let _: (Option<PathBuf>, Option<Status>) = (run.dir, run.status);
    let _: [SystemTime; 2] = [run.started, run.updated];
    Ok([store.runs()?, store.prune(|run: &StoredRun| run.status.is_none())?])
}

/// Gives any programs the command line.
pub fn command_line(programs: &[&'static dyn AnyProgram]) -> ExitCode {
    preflow::cli::main(programs)
}
