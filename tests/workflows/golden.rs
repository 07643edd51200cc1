//! The golden workflows, built from the replies in `golden/`.

use std::fs;
use std::path::Path;

use preflow::agent::{Agent, Record, Replay};
use preflow::testing::{Line, Script};
use preflow_programs::workflow_builder::{Design, Inputs, PROGRAM};
use preflow_programs::workflow_check::check_file;
use serde::Deserialize;
use tempfile::TempDir;

use crate::adaptors::stand_ins;
use crate::scratch::manual;

pub(crate) const SIX: [&str; 6] =
    ["sync-vague", "sync-detailed", "kobo-vague", "kobo-detailed", "event-vague", "event-detailed"];

#[derive(Clone, Deserialize)]
pub(crate) struct Golden {
    pub request: String,
    pub design: Design,
    pub jobs: Vec<String>,
    pub drift: Vec<Plant>,
}

/// An edit that makes one job drift.
#[derive(Clone, Deserialize)]
pub(crate) struct Plant {
    pub kind: String,
    pub job: usize,
    pub from: String,
    pub to: String,
    /// How far below the first changed line the drift is.
    #[serde(default)]
    pub lines_down: usize,
}

/// The files that a build leaves.
#[derive(Debug, PartialEq)]
pub(crate) struct Built {
    pub workflow: String,
    pub plan: String,
    pub mapping: String,
}

impl Golden {
    pub(crate) fn named(name: &str) -> Self {
        let path = format!("{}/tests/workflows/golden/{name}.yaml", env!("CARGO_MANIFEST_DIR"));
        serde_saphyr::from_str(&fs::read_to_string(path).unwrap()).unwrap()
    }

    /// An agent that gives this design and, in the first round, these jobs.
    pub(crate) fn script(&self) -> Script {
        let script = Script::new().on("design", Line::value(&self.design));
        (self.jobs.iter().enumerate()).fold(script, |script, (item, code)| {
            script.on(&format!("write-job#1[{item}]"), Line::value(code))
        })
    }

    pub(crate) fn edited(&self, job: usize, from: &str, to: &str) -> Self {
        assert!(self.jobs[job].contains(from), "job {job} has no {from:?}");
        let mut edited = self.clone();
        edited.jobs[job] = self.jobs[job].replacen(from, to, 1);
        edited
    }

    /// Its request, and the stand-in adaptors, so that npm is never asked.
    pub(crate) fn inputs(&self) -> Inputs {
        Inputs { adaptors: Some(stand_ins().to_owned()), ..Inputs::new(&*self.request) }
    }

    pub(crate) async fn build(&self, agent: impl Agent) -> Result<Built, String> {
        self.build_from(self.inputs(), agent).await
    }

    pub(crate) async fn build_from(
        &self,
        inputs: Inputs,
        agent: impl Agent,
    ) -> Result<Built, String> {
        let dir = TempDir::new().unwrap();
        let run = PROGRAM.run(inputs).dir(dir.path()).agent(agent).await;
        if let Err(error) = run {
            assert_eq!(
                fs::read_dir(dir.path()).unwrap().count(),
                0,
                "a failed build saves nothing"
            );
            return Err(error.to_string());
        }
        let [analysis, of_plan] = ["workflow.yaml", "workflow.json"]
            .map(|file| check_file(dir.path(), Path::new(file), true).unwrap());
        assert!(analysis.drift.is_empty() && analysis.broken.is_empty(), "{analysis}");
        assert_eq!(
            (of_plan.jobs, of_plan.matched, of_plan.drift),
            (analysis.jobs, analysis.matched, Vec::new())
        );
        let read = |name| fs::read_to_string(dir.path().join(name)).unwrap();
        Ok(Built {
            workflow: read("workflow.yaml"),
            plan: read("workflow.json"),
            mapping: read("mapping.md"),
        })
    }
}

/// The lines of one section of a prompt.
pub(crate) fn section<'a>(prompt: &'a str, heading: &str) -> Vec<&'a str> {
    let lines = prompt.lines().skip_while(|line| !line.starts_with(heading)).skip(1);
    lines.take_while(|line| !line.starts_with("## ")).filter(|line| !line.is_empty()).collect()
}

#[tokio::test]
async fn each_is_built_in_one_round_and_replays_to_the_same_files() {
    for (name, steps) in
        SIX.into_iter().chain(["relay", "orders", "lab"]).zip([2, 2, 2, 5, 3, 8, 2, 8, 8])
    {
        let golden = Golden::named(name);
        let (script, dir) = (golden.script(), TempDir::new().unwrap());
        let recording = dir.path().join("replies.toml");
        let built = golden.build(Record::new(script.clone(), &recording).unwrap()).await;
        let built = built.unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!(script.requests().len(), 1 + steps, "{name}");
        assert_eq!(golden.build(Replay::open(&recording).unwrap()).await.unwrap(), built);

        let saved: serde_json::Value = serde_saphyr::from_str(&built.workflow).unwrap();
        for (step, code) in golden.design.steps.iter().zip(&golden.jobs) {
            assert_eq!(saved["jobs"][&step.id]["body"], **code);
        }
    }
}

#[tokio::test]
async fn every_job_is_given_the_same_contract_lines() {
    for name in SIX {
        let golden = Golden::named(name);
        let script = golden.script();
        golden.build(script.clone()).await.unwrap();
        let requests = script.requests_for("write-job");
        let lines = section(&requests[0].contract, "## Contracts");
        assert!(requests.iter().all(|request| section(&request.contract, "## Contracts") == lines));
        assert_eq!(lines.len(), golden.design.contracts.len());
        for (line, contract) in lines.iter().zip(&golden.design.contracts) {
            assert!(line.starts_with(&format!("- `state.{}`", contract.key)), "{line}");
            assert!(line.contains(&format!("Written by {} alone", contract.owner)), "{line}");
            assert!(
                contract.fields.iter().all(|field| line.contains(&format!("`{}`", field.name)))
            );
        }
    }
}

#[tokio::test]
async fn the_functions_and_options_that_the_user_names_reach_their_steps_unchanged() {
    let golden = Golden::named("relay");
    let script = golden.script();
    golden.build(script.clone()).await.unwrap();
    let quoted = |task| {
        section(&script.requests_for(task)[0].contract, "## What the user specified").concat()
    };
    let (build, import) = (quoted("write-job#1[0]"), quoted("write-job#1[1]"));
    assert!(build.contains("use each() to go") && build.contains("with fields()."), "{build}");
    assert!(import.contains("tracker.import, using the strategy CREATE_AND_UPDATE"), "{import}");
    assert!(!build.contains("tracker.import") && !import.contains("each()"));
}

#[tokio::test]
async fn the_manual_shows_what_is_really_written() {
    let golden = Golden::named("sync-detailed");
    let script = golden.script();
    let built = golden.build(script.clone()).await.unwrap();
    let manual = manual("workflow-builder");
    let request = &script.requests_for("write-job")[0];
    let edges = &built.workflow[built.workflow.find("triggers:").unwrap()..];
    for text in
        [&golden.request, &built.mapping, edges, section(&request.contract, "## Contracts")[0]]
    {
        assert!(manual.contains(text), "the manual lacks:\n{text}");
    }
}
