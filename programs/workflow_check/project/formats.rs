//! Finds the workflows in a file. The formats mix freely in the wild, so one reader takes them
//! all: `jobs` or `steps`, as a map or a list, joined by `edges` or by `next`.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rustc_hash::FxHashMap;

use super::yaml::{self, Node};
use super::{
    Condition, Edge, Graph, Job, JobId, Project, Script, Source, Start, Unreadable, Workflow,
    folder,
};
use crate::spelling;

const TRIGGER_TYPES: [&str; 3] = ["webhook", "cron", "kafka"];

/// Where a workflow's file is, so that bodies kept in other files can be found.
#[derive(Clone, Copy)]
pub(super) struct Location<'a> {
    pub file: &'a Path,
    /// The folder that the user named, if not the file.
    pub folder: Option<&'a Path>,
}

pub(super) fn read(source: Arc<Source>, location: Option<Location>) -> Result<Project> {
    let workflows = workflows(&source, location)?;
    ensure!(
        !workflows.is_empty(),
        "{} is not an OpenFn workflow: it has no `jobs` with a `body`, no `steps` with an \
         `expression`, and no `workflows` that have them",
        source.name
    );
    Ok(Project { workflows, ..Project::default() })
}

/// The workflows of `source`, which has none if it is some other YAML or JSON.
pub(super) fn workflows(source: &Arc<Source>, location: Option<Location>) -> Result<Vec<Workflow>> {
    let root = yaml::parse(source)?;
    let nodes: Vec<(Option<&Node>, &Node)> = match root.get("workflows") {
        Some(workflows) => workflows.members().collect(),
        None => vec![(None, root.get("workflow").unwrap_or(&root))],
    };
    let mut jobs = nodes.iter().flat_map(|&(_, node)| members(node, &["jobs", "steps"]));
    let marks = ["body", "expression", "adaptor", "adaptors"];
    if !jobs.any(|(_, job)| first_of(job, &marks).is_some()) {
        return Ok(Vec::new());
    }
    let workflows = nodes.into_iter().map(|(key, node)| {
        let name = label(key, node).unwrap_or(&source.name);
        Reader { location, ..Reader::default() }.workflow(name, node)
    });
    workflows.collect()
}

#[derive(Default)]
struct Reader<'a> {
    location: Option<Location<'a>>,
    jobs: Vec<Job>,
    edges: Vec<Edge>,
    /// What each name in an edge stands for. `None` is a trigger.
    names: FxHashMap<&'a str, Option<JobId>>,
}

impl<'a> Reader<'a> {
    fn workflow(mut self, name: &str, node: &'a Node) -> Result<Workflow> {
        let steps: Vec<_> = members(node, &["jobs", "steps"]).collect();
        let ids = steps.iter().map(|&(key, step)| self.step(key, step));
        let ids = ids.collect::<Result<Vec<_>>>()?;
        for (&(_, step), &id) in steps.iter().zip(&ids) {
            for alias in ["id", "name"].into_iter().filter_map(|key| step.text_of(key)) {
                self.names.entry(alias).or_insert(id);
            }
        }
        for (&(_, step), &id) in steps.iter().zip(&ids) {
            self.next(id, step)?;
        }
        for (_, edge) in members(node, &["edges"]) {
            self.edge(edge)?;
        }
        let triggers: Vec<_> = members(node, &["triggers"]).chain(steps).collect();
        let cursor_job = triggers.iter().find_map(|(_, trigger)| {
            *self
                .names
                .get(first_of(trigger, &["cron_cursor_job", "cron_cursor_job_id"])?.text()?)?
        });
        Ok(Workflow {
            name: name.to_owned(),
            start: start(
                triggers.iter().filter_map(|&(key, node)| trigger_type(key, node)).collect(),
            ),
            cursor_job,
            has_globals: node.get("globals").is_some(),
            graph: self.graph()?,
            jobs: self.jobs,
            edges: self.edges,
        })
    }

    /// Adds the job at `node`. A step can be a trigger instead, which has no id.
    fn step(&mut self, key: Option<&'a Node>, node: &'a Node) -> Result<Option<JobId>> {
        if node.is_scalar() {
            return Err(node.place.error("expected a job, with a `body` or an `expression`"));
        }
        let id = trigger_type(key, node).is_none().then_some(self.jobs.len());
        let name = label(key, node);
        if let Some(name) = name.filter(|name| self.names.insert(name, id).is_some()) {
            return Err(node.place.error(format_args!("two steps have the id `{name}`")));
        }
        if let Some(index) = id {
            let defaults = members(node, &["state"]).filter_map(|(key, _)| key?.text());
            self.jobs.push(Job {
                id: name.map_or_else(|| format!("job-{}", index + 1), str::to_owned),
                adaptor: short_adaptor(node.text_of("adaptor").unwrap_or_default()).to_owned(),
                major_version: node.text_of("adaptor").and_then(major_version),
                body: self.body(node),
                defaults: defaults.map(str::to_owned).collect(),
                triggered: false,
            });
        }
        Ok(id)
    }

    fn body(&self, job: &Node) -> Result<Script, Unreadable> {
        let Some(body) = first_of(job, &["body", "expression"]) else { return Ok(job.script()) };
        let content = body.get("content").filter(|content| content.text() != Some(""));
        let path = match (body.text(), content, body.get("path")) {
            (Some(text), ..) if is_path(text) => Some(body),
            (Some(_), ..) => return Ok(body.script()),
            (None, Some(content), _) => return Ok(content.script()),
            (None, None, None) if body.get("content").is_some() => return Ok(body.script()),
            (None, None, path) => path,
        };
        let place = &path.unwrap_or(body).place;
        let text = path.and_then(Node::text).context("a body is code, or has `content` or `path`");
        text.and_then(|path| self.body_file(Path::new(path.trim()), &place.source.name))
            .map_err(|reason| Unreadable { place: place.clone(), reason: reason.to_string() })
    }

    /// A workflow may be a stranger's and findings quote the code, so no path or link may lead
    /// out of the project.
    fn body_file(&self, path: &Path, beside: &str) -> Result<Script> {
        let path = path.strip_prefix(".").unwrap_or(path);
        let shown = Path::new(beside).with_file_name(path).display().to_string();
        let Some(folder) = self.location.and_then(|it| it.file.parent()) else {
            bail!("its body is the path {shown}, not code");
        };
        let folder = dunce::canonicalize(folder.join("."))?;
        let file = dunce::canonicalize(folder.join(path));
        let file = file.map_err(|cause| anyhow!("cannot read {shown}: {cause}"))?;
        let named = self.location.and_then(|it| dunce::canonicalize(it.folder?).ok());
        let root = folder
            .ancestors()
            .find(|dir| folder::is_root(dir))
            .or(named.as_deref())
            .unwrap_or(&folder);
        ensure!(file.starts_with(root), "{shown} is outside the project, {}", root.display());
        Ok(Script::whole_file(Source::read(&file, shown)?))
    }

    fn next(&mut self, from: Option<JobId>, step: &Node) -> Result<()> {
        let Some(next) = step.get("next") else { return Ok(()) };
        if next.is_scalar() {
            return self.connect(from, next, Condition::Success);
        }
        for (target, edge) in next.members() {
            let written = edge.get("condition").unwrap_or(edge);
            self.connect(
                from,
                target.unwrap_or(edge),
                target.map_or(Condition::Success, |_| condition(written)),
            )?;
        }
        Ok(())
    }

    fn edge(&mut self, edge: &Node) -> Result<()> {
        let target = first_of(edge, &["target_job", "target_job_id"]);
        let target = target.ok_or_else(|| edge.place.error("this edge has no `target_job`"))?;
        let from = match first_of(edge, &["source_job", "source_job_id"]) {
            Some(source) => self.named(source)?,
            None if first_of(edge, &["source_trigger", "source_trigger_id"]).is_some() => None,
            None => {
                return Err(edge.place.error("this edge has no `source_job` or `source_trigger`"));
            }
        };
        let condition = match edge.get("condition_type") {
            Some(kind) if kind.text() == Some("js_expression") => {
                edge.get("condition_expression").map_or(Condition::Success, condition)
            }
            Some(kind) => named_condition(kind).ok_or_else(|| {
                let known = "`always`, `on_job_success`, `on_job_failure` or `js_expression`";
                kind.place.error(format_args!("`condition_type` must be {known}"))
            })?,
            None => edge.get("condition").map_or(Condition::Success, condition),
        };
        self.connect(from, target, condition)
    }

    fn connect(&mut self, from: Option<JobId>, target: &Node, condition: Condition) -> Result<()> {
        let to =
            self.named(target)?.ok_or_else(|| target.place.error("an edge leads to a trigger"))?;
        match from {
            Some(from) => {
                self.edges.push(Edge { from, to, condition, place: target.place.clone() })
            }
            None => self.jobs[to].triggered = true,
        }
        Ok(())
    }

    fn named(&self, node: &Node) -> Result<Option<JobId>> {
        let name = node.text().unwrap_or_default();
        self.names.get(name).copied().ok_or_else(|| {
            let nearest = spelling::nearest(name, self.jobs.iter().map(|job| &*job.id));
            let hint = nearest.map(|id| format!("; did you mean `{id}`?")).unwrap_or_default();
            node.place.error(format_args!("an edge names the unknown job `{name}`{hint}"))
        })
    }

    fn graph(&self) -> Result<Graph> {
        let pairs = self.edges.iter().map(|edge| (edge.from, edge.to)).collect();
        Graph::new(self.jobs.len(), pairs).map_err(|cycle| {
            let (first, last) = (&self.edges[cycle[0]], &self.edges[cycle[cycle.len() - 1]]);
            let jobs = cycle.iter().map(|&edge| self.edges[edge].from).chain([first.from]);
            let path: Vec<&str> = jobs.map(|job| &*self.jobs[job].id).collect();
            last.place.error(format_args!("the edges form a cycle: {}", path.join(" -> ")))
        })
    }
}

fn first_of<'a>(node: &'a Node, keys: &[&str]) -> Option<&'a Node> {
    keys.iter().find_map(|key| node.get(key))
}

/// The members under the first of `keys`, but for those that a deployment has marked as deleted.
fn members<'a>(
    node: &'a Node,
    keys: &[&str],
) -> impl Iterator<Item = (Option<&'a Node>, &'a Node)> + use<'a> {
    let members = first_of(node, keys).into_iter().flat_map(Node::members);
    members.filter(|(_, member)| member.text_of("delete") != Some("true"))
}

fn label<'a>(key: Option<&'a Node>, node: &'a Node) -> Option<&'a str> {
    key.or_else(|| first_of(node, &["id", "name"]))?.text()
}

fn trigger_type<'a>(key: Option<&'a Node>, node: &'a Node) -> Option<&'a str> {
    let has_code = first_of(node, &["body", "expression"]).is_some();
    let kind = node.text_of("type").or_else(|| label(key, node))?;
    (!has_code && TRIGGER_TYPES.contains(&kind)).then_some(kind)
}

fn start(triggers: Vec<&str>) -> Start {
    match triggers[..] {
        [] => Start::Manual,
        _ if triggers.contains(&"cron") => Start::Cron,
        _ => Start::Message,
    }
}

fn named_condition(node: &Node) -> Option<Condition> {
    match node.text().map(str::trim) {
        None
        | Some("" | "true" | "false" | "always" | "on_job_success" | "on_upstream_success") => {
            Some(Condition::Success)
        }
        Some("on_job_failure" | "on_upstream_fail") => Some(Condition::Failure),
        Some(_) => None,
    }
}

fn condition(node: &Node) -> Condition {
    named_condition(node).unwrap_or_else(|| Condition::Expression(node.script()))
}

fn is_path(text: &str) -> bool {
    let text = text.trim();
    let code = text.contains('\n') || text.contains("=>") || text.contains("//");
    !code && [".js", ".mjs", ".cjs"].iter().any(|suffix| text.ends_with(suffix))
}

/// `@openfn/language-http@7.0.0` is `http`.
fn short_adaptor(specifier: &str) -> &str {
    let name = specifier.trim_start_matches("@openfn/language-");
    name.split_once('@').map_or(name, |(name, _version)| name)
}

fn major_version(specifier: &str) -> Option<u32> {
    let (_, version) = specifier.rsplit_once('@')?;
    version.trim_start_matches(['^', '~', 'v']).split('.').next()?.parse().ok()
}
