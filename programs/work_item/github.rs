//! Speaks to GitHub through its command line, `gh`.

use std::process::Command;

use anyhow::{Context as _, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Context, origin};
use crate::git::{self, Git};

const MAX_OUTPUT_BYTES: usize = 64 << 20;

/// Starts the hidden mark of each text that this program posts.
pub(super) const MARK: &str = "<!-- preflow ";

/// `gh`, aimed at the repository that takes the pull requests of `origin`.
pub(super) struct GitHub<'a> {
    cx: &'a Context,
    git: &'a Git<'a>,
    /// Absent if `origin` is a folder. `gh` then chooses by itself.
    target: Option<Repository>,
    /// The owner of `origin`, if that is a fork of the target.
    fork_owner: Option<String>,
}

#[derive(Debug, PartialEq)]
struct Repository {
    host: String,
    owner: String,
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct PullRequest {
    pub(super) id: String,
    pub(super) url: String,
    pub(super) state: State,
    pub(super) title: String,
    pub(super) body: String,
    pub(super) base_ref_name: Option<String>,
    pub(super) head_ref_oid: String,
    is_cross_repository: bool,
    head_repository_owner: Option<Account>,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum State {
    Open,
    Merged,
    #[default]
    Closed,
}

#[derive(Deserialize)]
pub(super) struct Account {
    pub(super) login: String,
}

impl<'a> GitHub<'a> {
    /// The target is `origin`, unless that is a fork. It is then `gh`'s own choice: what
    /// `gh repo set-default` has named, or else the remote `upstream`.
    pub(super) async fn open(cx: &'a Context, git: &'a Git<'a>) -> anyhow::Result<Self> {
        let mut this = Self { cx, git, target: None, fork_owner: None };
        let url = origin::url(git).await?;
        let Some(mut origin) = Repository::parse(&url) else { return Ok(this) };
        let (chosen, _) = this.view(None).await?;
        if origin.host != chosen.host && !url.starts_with("http") {
            origin.host = ssh_host_name(cx, &origin.host).await.unwrap_or(origin.host);
        }
        // GitHub gives the name that a repository has now, in its own case.
        let (origin, is_fork) = this.view(Some(&origin.to_string())).await?;
        if is_fork && origin != chosen {
            (this.target, this.fork_owner) = (Some(chosen), Some(origin.owner));
        } else {
            this.target = Some(origin);
        }
        Ok(this)
    }

    /// Those from this branch of `origin`, newest first.
    pub(super) async fn pull_requests(&self, branch: &str) -> anyhow::Result<Vec<PullRequest>> {
        let fields =
            "id,url,state,title,body,baseRefName,headRefOid,isCrossRepository,headRepositoryOwner";
        let args = ["pr", "list", "--head", branch, "--state", "all", "--json", fields];
        let mut listed: Vec<PullRequest> = parse(&self.on_target(&args).await?)?;
        // Anyone can open a pull request from a fork, under any branch name.
        listed.retain(|it| match (&self.fork_owner, &it.head_repository_owner) {
            (None, _) => !it.is_cross_repository,
            (Some(ours), owner) => owner.as_ref().is_some_and(|owner| owner.login == *ours),
        });
        Ok(listed)
    }

    /// Returns the pull request's URL.
    pub(super) async fn create_pull_request(
        &self,
        branch: &str,
        base: Option<&str>,
        title: &str,
        body_file: &str,
    ) -> anyhow::Result<String> {
        let head =
            self.fork_owner.as_ref().map_or(branch.to_owned(), |it| format!("{it}:{branch}"));
        let mut args =
            vec!["pr", "create", "--head", &head, "--title", title, "--body-file", body_file];
        args.extend(base.iter().flat_map(|base| ["--base", base]));
        let printed = self.on_target(&args).await?;
        let url = printed.lines().rfind(|line| line.starts_with("http"));
        url.map(String::from).with_context(|| format!("`gh pr create` printed no URL: {printed:?}"))
    }

    pub(super) async fn set_body(&self, of: &PullRequest, body_file: &str) -> anyhow::Result<()> {
        let mutation = "mutation($id: ID!, $body: String!) {
            updatePullRequest(input: {pullRequestId: $id, body: $body}) { clientMutationId }
        }";
        let variables = ["-f", &format!("id={}", of.id), "-F", &format!("body=@{body_file}")];
        self.graphql::<Value>(mutation, &variables).await.map(drop)
    }

    pub(super) async fn ensure_branch(&self, branch: &str) -> anyhow::Result<()> {
        let Some(target) = &self.target else { return Ok(()) };
        let query = "query($owner: String!, $name: String!, $ref: String!) {
            repository(owner: $owner, name: $name) { ref(qualifiedName: $ref) { name } }
        }";
        let (owner, name) = (format!("owner={}", target.owner), format!("name={}", target.name));
        let variables = ["-f", &owner, "-f", &name, "-f", &format!("ref=refs/heads/{branch}")];
        let found: Value = self.graphql(query, &variables).await?;
        ensure!(
            !found["repository"]["ref"].is_null(),
            "{target} has no branch {branch} to aim a pull request at; push it, or set `base`"
        );
        Ok(())
    }

    /// The name of the git remote that is the target.
    pub(super) async fn target_remote(&self) -> anyhow::Result<String> {
        for remote in self.git.run(&["remote"]).await?.lines() {
            let url = self.git.run(&["remote", "get-url", "--", remote]).await?;
            if let (Some(it), Some(target)) = (Repository::parse(&url), &self.target)
                && it.owner.eq_ignore_ascii_case(&target.owner)
                && it.name.eq_ignore_ascii_case(&target.name)
            {
                return Ok(remote.to_owned());
            }
        }
        Ok(origin::NAME.to_owned())
    }

    /// The `data` that a query gives. `variables` are options of `gh api`.
    pub(super) async fn graphql<T: DeserializeOwned>(
        &self,
        query: &str,
        variables: &[&str],
    ) -> anyhow::Result<T> {
        #[derive(Deserialize)]
        struct Response<T> {
            data: T,
        }
        let query = format!("query={query}");
        let mut args = [&["api", "graphql", "-f", &query], variables].concat();
        args.extend(self.target.iter().flat_map(|target| ["--hostname", &target.host]));
        Ok(parse::<Response<T>>(&self.run(&args).await?)?.data)
    }

    /// A repository, or the one that `gh` chooses, and whether it is a fork.
    async fn view(&self, name: Option<&str>) -> anyhow::Result<(Repository, bool)> {
        let args = [&["repo", "view", "--json", "url,isFork", "--"], name.as_slice()].concat();
        let viewed: Value = parse(&self.run(&args).await?)?;
        let repository = viewed["url"].as_str().and_then(Repository::parse);
        Ok((repository.context("`gh repo view` printed no URL")?, viewed["isFork"] == true))
    }

    async fn on_target(&self, args: &[&str]) -> anyhow::Result<String> {
        match &self.target {
            Some(target) => self.run(&[args, &["--repo", &target.to_string()]].concat()).await,
            None => self.run(args).await,
        }
    }

    async fn run(&self, args: &[&str]) -> anyhow::Result<String> {
        gh(self.cx, self.git, args).await
    }
}

/// What `gh` prints, in the folder of `git`. If it fails, the error has its own words.
pub(super) async fn gh(cx: &Context, git: &Git<'_>, args: &[&str]) -> anyhow::Result<String> {
    let mut command = Command::new("gh");
    command.args(args).current_dir(git.dir()).env("GH_PROMPT_DISABLED", "1");
    // Either would put colour codes into the JSON.
    command.env_remove("GH_FORCE_TTY").env_remove("CLICOLOR_FORCE");
    git::forget_location(&mut command);
    let output = preflow::process::output(command, cx.run_id(), MAX_OUTPUT_BYTES)
        .await
        .context("`gh`, the GitHub command line, does not start")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`gh {}` failed: {}", args[..2].join(" "), complaint.trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn parse<T: DeserializeOwned>(printed: &str) -> anyhow::Result<T> {
    serde_json::from_str(printed).context("cannot understand what `gh` printed")
}

/// The host behind an alias in the SSH config. Asking for it makes no connection.
async fn ssh_host_name(cx: &Context, alias: &str) -> Option<String> {
    let mut command = Command::new("ssh");
    command.args(["-G", "--", alias]);
    let output = preflow::process::output(command, cx.run_id(), MAX_OUTPUT_BYTES).await.ok()?;
    let config = String::from_utf8_lossy(&output.stdout);
    let name = config.lines().find_map(|line| line.strip_prefix("hostname "))?;
    // ssh.github.com is github.com, on the port of HTTPS.
    Some(name.trim_start_matches("ssh.").to_owned())
}

impl Repository {
    /// Reads a remote's URL, in any of git's forms.
    fn parse(url: &str) -> Option<Self> {
        let (server, path) = match url.split_once("://") {
            Some((_, rest)) => rest.split_once('/')?,
            None => url.split_once(':').filter(|(server, _)| !server.contains('/'))?,
        };
        let host = server.rsplit('@').next()?.split(':').next()?.to_ascii_lowercase();
        let (owner, name) = path.trim_matches('/').split_once('/')?;
        let name = name.strip_suffix(".git").unwrap_or(name);
        // One letter is a drive.
        (host.len() > 1 && !name.contains('/')).then(|| Self {
            host,
            owner: owner.to_owned(),
            name: name.to_owned(),
        })
    }
}

impl std::fmt::Display for Repository {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}/{}", self.host, self.owner, self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::Repository;

    #[test]
    fn each_form_of_a_remote_is_read() {
        let read = |url| Repository::parse(url).map(|it| it.to_string());
        for url in [
            "https://github.example/acme/shop",
            "https://me:token@GitHub.example/acme/shop.git/",
            "ssh://git@github.example:22/acme/shop.git",
            "git@github.example:acme/shop.git",
            "github.example:/acme/shop",
        ] {
            assert_eq!(read(url).as_deref(), Some("github.example/acme/shop"), "{url}");
        }
        for folder in ["../shop.git", "/git/a:b/shop", "file:///git/shop", "C:/git/shop"] {
            assert_eq!(read(folder), None, "{folder}");
        }
    }
}
