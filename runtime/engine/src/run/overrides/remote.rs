//! Fetches a program's prompts from a server.

use std::time::Duration;

use preflow_core::flow::table::Flow;
use preflow_core::types::Error;
use preflow_prompt::{File, MAX_FILE_BYTES, decode, strip_bom};
use reqwest::{Client, Response, Url};
use tokio::task::JoinSet;

use crate::sys::http;
use crate::sys::process::Env;

/// How long the whole set may take.
const DEADLINE: Duration = Duration::from_secs(5);

/// How many requests are under way at once.
const MAX_CONNECTIONS: usize = 6;

#[derive(Clone)]
pub(super) struct Remote {
    pub(super) url: String,
    /// Where the proxy is looked up.
    pub(super) env: Env,
}

/// The URL may hold a password or a token.
impl std::fmt::Debug for Remote {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Remote").finish_non_exhaustive()
    }
}

struct Wanted {
    name: String,
    url: Url,
    /// Whether it is one of the program's own prompts or partials. A server need not have the others.
    required: bool,
}

impl Remote {
    /// The server's version of each prompt that is not in `local`, or why the set did not arrive.
    ///
    /// # Errors
    ///
    /// If the URL is none. That is the user's to fix, so it is no reason to fall back.
    pub(super) async fn fetch(
        &self,
        flow: &Flow,
        local: &[File],
    ) -> Result<Result<Vec<File>, String>, Error> {
        let base = http::url(&self.url)
            .map_err(|why| Error::Invalid(format!("the address of the remote prompts: {why}")))?;
        let is_local = |name: &str| {
            local.iter().any(|file| File::canonical_name(&file.name) == File::canonical_name(name))
        };
        let wanted =
            flow.built_in_files().into_iter().filter(|file| !is_local(&file.name)).map(|file| {
                let mut url = base.clone();
                if let Ok(mut path) = url.path_segments_mut() {
                    path.pop_if_empty()
                        .push(flow.name)
                        .extend(format!("{}.md", file.name).split('/'));
                }
                let is_own =
                    file.path.replace('\\', "/").ends_with(&format!("agent/{}.md", file.name));
                // A program that gains a frame must not turn its users' servers away.
                let is_frame = file.name.starts_with("frame/");
                let required = is_own && !is_frame || !file.name.contains('/');
                Wanted { required, name: file.name, url }
            });
        let wanted = wanted.collect();
        let all = async { fetch_all(&http::client(&base, &self.env)?, wanted).await };
        let late = |_| {
            Err(format!("{} did not answer within {} seconds", shown(&base), DEADLINE.as_secs()))
        };
        Ok(tokio::time::timeout(DEADLINE, all).await.unwrap_or_else(late))
    }
}

async fn fetch_all(client: &Client, wanted: Vec<Wanted>) -> Result<Vec<File>, String> {
    let (mut wanted, mut running, mut files) = (wanted.into_iter(), JoinSet::new(), Vec::new());
    loop {
        for file in wanted.by_ref().take(MAX_CONNECTIONS - running.len()) {
            running.spawn(fetch_one(client.clone(), file));
        }
        let Some(done) = running.join_next().await else { return Ok(files) };
        files.extend(done.map_err(|error| error.to_string())??);
    }
}

async fn fetch_one(
    client: Client,
    Wanted { name, url, required }: Wanted,
) -> Result<Option<File>, String> {
    let path = shown(&url);
    let failed = |error: reqwest::Error| format!("{path}: {}", http::cause(&error.without_url()));
    let absent = |why: String| if required { Err(why) } else { Ok(None) };
    let response = client.get(url).send().await.map_err(failed)?;
    match response.status() {
        status if status == 200 => {}
        // A bucket answers 403 for a file that it doesn't have.
        status if status == 404 || status == 403 => return absent(format!("{path}: {status}")),
        status if status.is_redirection() => {
            return Err(format!("{path}: {status}, and redirects are not followed"));
        }
        status => return Err(format!("{path}: {status}")),
    }
    let bytes = body(response).await.map_err(failed)?;
    let text = decode(&path, bytes).map_err(|fault| format!("{path}: {}", fault.message()))?;
    if is_web_page(&text) {
        return absent(format!("{path} is a web page, not a prompt"));
    }
    Ok(Some(File { name, path, text: text.into() }))
}

/// The body, up to the first chunk that takes it past the limit.
async fn body(mut response: Response) -> reqwest::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while bytes.len() <= MAX_FILE_BYTES
        && let Some(chunk) = response.chunk().await?
    {
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

/// Login pages, and servers that answer every path with their front page, say 200 too.
fn is_web_page(text: &str) -> bool {
    let text = strip_bom(text).trim_start();
    ["<!doctype html", "<html"]
        .iter()
        .any(|start| text.get(..start.len()).is_some_and(|head| head.eq_ignore_ascii_case(start)))
}

/// The address without its password and query.
fn shown(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}
