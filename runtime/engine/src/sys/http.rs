//! Builds HTTP clients: rustls with the platform's roots, and no proxy but the one given.

use std::error::Error;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use reqwest::{Client, NoProxy, Proxy, Url, redirect};
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;

use crate::sys::process::Env;

/// Reads an `http` or `https` URL.
pub fn url(text: &str) -> Result<Url, String> {
    match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        Err(error) if text.starts_with("http") => Err(format!("`{text}` is not a URL: {error}")),
        _ => Err(format!("`{text}` is not a URL: it must start with http:// or https://")),
    }
}

/// A client for the server at `url`, through the proxy that `env` names for it. It follows no redirect,
/// which could carry a key to another host.
pub fn client(url: &Url, env: &Env) -> Result<Client, String> {
    let tls = tls(url).map_err(|error| format!("cannot set up TLS: {error}"))?;
    let mut builder = Client::builder()
        .user_agent(concat!("preflow/", env!("CARGO_PKG_VERSION")))
        .tls_backend_preconfigured(tls)
        .redirect(redirect::Policy::none())
        .connect_timeout(Duration::from_secs(15))
        .tcp_keepalive(Duration::from_secs(30))
        .no_proxy();
    if let Some(proxy) = proxy(url, env)? {
        builder = builder.proxy(proxy);
    }
    builder.build().map_err(|error| cause(&error))
}

/// The innermost cause of an error. The outer ones only say that a request failed.
pub fn cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}

fn tls(url: &Url) -> Result<ClientConfig, rustls::Error> {
    #[allow(
        deprecated,
        reason = "the provider that rustls prefers needs more than a C compiler to build"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config =
        ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    // Reading the platform's roots takes milliseconds, and fails where there are none.
    let config = match url.scheme() {
        "https" => config.with_platform_verifier()?,
        _ => config.with_root_certificates(RootCertStore::empty()),
    };
    Ok(config.with_no_client_auth())
}

fn proxy(url: &Url, env: &Env) -> Result<Option<Proxy>, String> {
    let variable = |name: &str| env.get(name).or_else(|| env.get(&name.to_uppercase()));
    let address = variable(&format!("{}_proxy", url.scheme())).or_else(|| variable("all_proxy"));
    let Some(address) = address.filter(|_| !is_loopback(url)) else { return Ok(None) };
    // The address may hold a password, so the message leaves it out.
    let proxy = Proxy::all(address).map_err(|_| "the proxy variable holds no valid address")?;
    Ok(Some(proxy.no_proxy(variable("no_proxy").and_then(NoProxy::from_string))))
}

fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
}
