//! Every form that a workflow file takes, and the errors for those that are none.

use std::fs;
use std::path::Path;

use preflow_programs::workflow_check::check_file;

use preflow_test_support::slashed;

use crate::scratch::{check, check_files, findings, folder, manual, refusal};

const WRITER: &str = "fn(state => ({ ...state, patient: { sex: 'F' } }));";
const READER: &str = "get('/x');\n\npost('/y', $.patient.gender);\n";

pub(crate) const SINGLE: &str = "\
name: Intake
jobs:
  prepare:
    name: Prepare
    adaptor: '@openfn/language-common@latest'
    body: |
      fn(state => {
        state.event = { sex: state.data.sex, dateOfBirth: state.data.dob };
        return state;
      });
  register:
    adaptor: '@openfn/language-http@latest'
    body: |

      // é
      post(`/units/${$.orgUnitId}`, { gender: $.event.gender });
  notify:
    body: post('/sms', $.validatedEvent.sex);
triggers:
  webhook: { type: webhook }
edges:
  webhook->prepare: { source_trigger: webhook, target_job: prepare, condition_type: always }
  prepare->register: { source_job: prepare, target_job: register, condition_type: on_job_success }
  prepare->notify: { source_job: Prepare, target_job: notify }
";

#[test]
fn findings_read_like_compiler_errors() {
    let expected = "\
unchecked:
  prepare: `state.data.sex` and `state.data.dob` (from the trigger)

expects, in the initial state:
  register: `state.orgUnitId`

error[field drift]: `register` reads `state.event.gender`, but `state.event` has only `sex` and `dateOfBirth`
  --> workflow.yaml:16:55
   |
16 | post(`/units/${$.orgUnitId}`, { gender: $.event.gender });
   |                                                 ^^^^^^
  ::: workflow.yaml:8:25
   |
 8 | state.event = { sex: state.data.sex, dateOfBirth: state.data.dob };
   |                 --- `prepare` writes `sex` here
   = help: did you mean `sex`?

error[key drift]: `notify` reads `state.validatedEvent`, which no job before it writes
  --> workflow.yaml:18:26
   |
18 | body: post('/sms', $.validatedEvent.sex);
   |                      ^^^^^^^^^^^^^^
  ::: workflow.yaml:8:15
   |
 8 | state.event = { sex: state.data.sex, dateOfBirth: state.data.dob };
   |       ----- `prepare` writes `state.event` here, with the fields that are read
   = help: did you mean `state.event`?

2 findings in 3 jobs: 1 read matched to a write, 2 unchecked.
";
    assert_eq!(check(SINGLE).to_string(), expected);
}

#[test]
fn the_manual_shows_a_real_report() {
    let manual = manual("workflow-check");
    let block = |fence| manual.split_once(fence).unwrap().1.split_once("```").unwrap().0;
    assert_eq!(check(block("```yaml\n")).to_string(), block("```text\n"));
}

#[test]
fn strict_makes_findings_of_expected_keys() {
    let dir = folder(&[("w.yaml", SINGLE)]);
    let analysis = check_file(&dir.dir(), Path::new("w.yaml"), true).unwrap();
    assert_eq!(findings(&analysis)[0], "register:16 state.orgUnitId");
}

#[test]
fn a_file_as_people_save_it_gives_the_same_result() {
    let crlf = SINGLE.replace('\n', "\r\n");
    let utf16 = format!("\u{feff}{crlf}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let bom = format!("\u{feff}{}", SINGLE.trim_end());
    let dir = folder(&[]);
    for bytes in [crlf.into_bytes(), bom.into_bytes(), utf16] {
        fs::write(dir.path("workflow.yaml"), bytes).unwrap();
        assert_eq!(
            check_file(&dir.dir(), Path::new("workflow.yaml"), false).unwrap(),
            check(SINGLE)
        );
    }
}

#[test]
fn a_project_export_has_bodies_as_text_content_or_paths() {
    let export = format!(
        "workflows:
  one:
    jobs:
      a: {{ body: {{ path: ./jobs/a.js }} }}
      b: {{ body: {{ path: jobs/b.js, content: null }} }}
    edges: &edges
      a->b: {{ source_job: a, source_trigger: null, target_job: b }}
  two:
    jobs:
      a:
        <<: {{ body: {WRITER:?} }}
      b:
        body:
          path: missing.js
          content: |
            post('/y', $.patient.gender);
    edges: *edges
"
    );
    let files = [("project.yaml", &*export), ("jobs/a.js", WRITER), ("jobs/b.js", READER)];
    let analysis = check_files(&files).unwrap();
    assert_eq!(findings(&analysis), ["b:3 state.patient.gender", "b:16 state.patient.gender"]);
    let places: Vec<_> = analysis.drift.iter().map(|it| (&*it.workflow, &*it.file)).collect();
    assert_eq!(places, [("one", "jobs/b.js"), ("two", "project.yaml")]);
}

#[test]
fn steps_in_yaml_have_triggers_paths_and_conditions() {
    let steps = "\
steps:
  - { id: b, expression: ./b.js, state: { patients: [] } }
  - { id: cron, type: cron, next: { a: { condition: always } } }
  - id: a
    expression: a.js
    next:
      b:
        condition: >
          !state.errors &&
          state.patient.Sex
";
    let reader = format!("{READER}post('/z', $.patients[0].x);");
    let analysis =
        check_files(&[("w/w.yaml", steps), ("w/a.js", WRITER), ("w/b.js", &reader)]).unwrap();
    assert_eq!(findings(&analysis), ["b:10 state.patient.Sex", "b:3 state.patient.gender"]);
    assert_eq!(analysis.jobs, 2);
}

#[test]
fn steps_in_json_point_into_the_escaped_text() {
    let json = format!(
        "{{\"workflow\": {{\"steps\": [\n\t{{\"id\": \"a\", \"expression\": {WRITER:?}, \"next\": \"b\"}},\n\
         \t{{\"id\":\"b\",\"expression\":\"get(\\\"\\u00e9\\ud83d\\ude00\\\");\\n\\tpost($.patient.gender)\"}}]}}}}"
    );
    let analysis = check_files(&[("workflow.json", &json)]).unwrap();
    assert_eq!(findings(&analysis), ["b:3 state.patient.gender"]);
    let lines: Vec<&str> = analysis.drift[0].message.lines().collect();
    assert_eq!(lines[3].find("gender"), lines[4].find("^^^^^^"));
}

#[test]
fn a_job_that_cannot_be_read_is_reported_and_the_rest_are_checked() {
    let steps = "\
steps:
  - { id: a, expression: a.js, next: [b, c, d, e] }
  - { id: b, expression: 'fn(state => {', next: f }
  - { id: c, expression: gone.js }
  - { id: d, expression: ../secret.js }
  - { id: e, expression: 'post($.patient.gender)' }
  - { id: f, expression: 'post($.patient.gender, $.patients)' }
";
    let analysis =
        check_files(&[("p/w.yaml", steps), ("p/a.js", WRITER), ("secret.js", "hunter2 (")])
            .unwrap();
    assert_eq!(findings(&analysis), ["e:6 state.patient.gender"]);
    let causes: Vec<_> = analysis.broken.iter().map(|it| slashed(&it.cause)).collect();
    assert!(
        causes[0].starts_with("p/w.yaml:4:26: `c` cannot be read: cannot read p/gone.js"),
        "{causes:?}"
    );
    assert!(
        causes[1].contains("`d` cannot be read: p/../secret.js is outside the project"),
        "{causes:?}"
    );
    assert!(
        causes[2].starts_with("p/w.yaml:3:") && causes[2].contains("`b` cannot be parsed"),
        "{causes:?}"
    );
    assert!(!analysis.to_string().contains("hunter2"));
}

#[test]
fn the_project_reaches_up_to_its_openfn_yaml() {
    let files = [
        ("p/w/w.yaml", "steps: [{ expression: ../a.js }]"),
        ("p/openfn.yaml", ""),
        ("p/a.js", WRITER),
    ];
    assert_eq!(check_files(&files).unwrap().broken, []);
}

#[cfg(unix)]
#[test]
fn a_link_cannot_lead_out_of_the_project() {
    let dir = folder(&[("p/w.yaml", "steps: [{ expression: a.js }]"), ("secret.js", WRITER)]);
    std::os::unix::fs::symlink("../secret.js", dir.path("p/a.js")).unwrap();
    let analysis = check_file(&dir.dir(), Path::new("p/w.yaml"), false).unwrap();
    assert!(analysis.broken[0].cause.contains("outside the project"));
}

#[test]
fn a_folder_is_searched_for_its_workflows() {
    let steps =
        "steps: [{ id: a, expression: ../../shared/a.js, next: b }, { id: b, expression: b.js }]";
    let dir = folder(&[
        ("p/shared/a.js", WRITER),
        ("p/workflows/one/one.yaml", steps),
        ("p/workflows/one/b.js", READER),
        ("p/workflows/torn.yml", "steps: [{ expression: "),
        ("p/two.yaml", SINGLE),
        ("p/package.json", "{}"),
        ("p/tsconfig.json", "{ /* not JSON"),
        ("p/projectState.json", SINGLE),
        ("p/.projects/main.yaml", SINGLE),
        ("p/node_modules/x/w.yaml", SINGLE),
        ("empty/notes.yaml", "a: 1"),
    ]);
    let check = |path| check_file(&dir.dir(), Path::new(path), false);
    let analysis = check("p").unwrap();
    let files: Vec<_> = analysis.drift.iter().map(|it| slashed(&it.file)).collect();
    assert_eq!(files, ["p/two.yaml", "p/two.yaml", "p/workflows/one/b.js"]);
    assert_eq!(analysis.broken.len(), 1);
    assert!(
        slashed(&analysis.broken[0].cause).starts_with("p/workflows/torn.yml:1:"),
        "{analysis}"
    );

    dir.write("p/openfn.yaml", "");
    assert_eq!(check("p/openfn.yaml").unwrap(), analysis);
    assert!(check("empty").unwrap_err().to_string().starts_with("empty holds no OpenFn workflow"));
}

#[test]
fn a_trigger_may_name_the_job_that_keeps_the_cursor_and_a_workflow_may_have_globals() {
    let steps = "\
steps:
  - { id: cron, type: cron, cron_cursor_job_id: a, next: a }
  - { id: a, expression: 'get($.cursor); fn(s => ({ ...s, cursor: NOW }))', next: b }
  - { id: b, expression: 'fn(s => ({}))' }
";
    assert_eq!(
        findings(&check(&steps.replace("_id: a", "_id: b"))),
        ["a:3 state.cursor", "a:3 NOW"]
    );
    assert_eq!(findings(&check(&format!("{steps}globals: ./globals.js"))), [""; 0]);
}

#[test]
fn operations_that_never_run_are_named_as_the_cause() {
    let steps = "\
steps:
  - { id: a, expression: 'get(1), fn(s => ({ ...s, total: 1 }))', next: b }
  - { id: b, expression: post($.total) }
";
    let report = check(steps).to_string();
    assert!(report.contains("help: operations that are joined by commas never run"), "{report}");
}

#[test]
fn what_is_no_workflow_is_refused_with_its_place() {
    let jobs = "jobs: { fetch: { body: a() }, send: { body: b() } }\nedges:\n";
    let edge = |from, to| format!("- {{ source_job: {from}, target_job: {to} }}\n");
    let cases = [
        ("jobs:\n  a: [1,\n b: }".to_owned(), "workflow.yaml:2:6: this is not valid YAML or JSON"),
        ("# nothing\n".to_owned(), "workflow.yaml is empty"),
        ("just text".to_owned(), "workflow.yaml is not an OpenFn workflow"),
        ("jobs: { test: { steps: [{ run: make }] } }".to_owned(), "is not an OpenFn workflow"),
        (
            "jobs:\n  a: { body: a() }\n  a: { body: b() }".to_owned(),
            ":3:3: the key `a` is given twice",
        ),
        ("steps: [{ id: a, expression: a() }, { id: a }]".to_owned(), "two steps have the id `a`"),
        (format!("{jobs}---\n{jobs}"), ":4:1: a second YAML document"),
        (format!("{jobs}- {{ source_job: fetch }}"), ":3:3: this edge has no `target_job`"),
        (
            format!("{jobs}{}", edge("fetch", "sned")),
            ":3:36: an edge names the unknown job `sned`; did you mean `send`?",
        ),
        (
            format!("{jobs}{}{}", edge("fetch", "send"), edge("send", "fetch")),
            ":4:35: the edges form a cycle: fetch -> send -> fetch",
        ),
        (format!("{jobs}{}", edge("send", "send")), "a cycle: send -> send"),
        (
            format!("{jobs}- {{ source_job: fetch, target_job: send, condition_type: on_sucess }}"),
            "`condition_type` must be `always`, ",
        ),
    ];
    for (yaml, expected) in cases {
        let error = refusal(&yaml);
        assert!(error.contains(expected), "{yaml}\ngave: {error}");
    }
}

#[test]
fn control_characters_do_not_reach_the_report() {
    let yaml =
        SINGLE.replace("post('/sms', $.validatedEvent.sex);", r#""post('\e[2J\u202e', $.Event)""#);
    let yaml = yaml.replace("notify:", r#""\e[31m":"#).replace("job: notify", r#"job: "\e[31m""#);
    let report = check(&yaml).to_string();
    assert!(report.contains("state.Event") && !report.contains(['\u{1b}', '\u{202e}']), "{report}");
}
