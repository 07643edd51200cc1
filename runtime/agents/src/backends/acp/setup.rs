//! Opens a session: the handshake, the MCP servers, and the model and effort that the prompt asks for.

use std::path::Path;

use agent_client_protocol::schema::ProtocolVersion;
use agent_client_protocol::v1::schema::{
    EnvVariable, HttpHeader, Implementation, InitializeRequest, McpServer, McpServerHttp,
    McpServerStdio, NewSessionRequest, SessionConfigKind, SessionConfigOption,
    SessionConfigOptionCategory as Category, SessionConfigOptionValue, SessionConfigSelectOption,
    SessionConfigSelectOptions, SessionId, SetSessionConfigOptionRequest,
};
use preflow_engine::agent::{Error, Request};
use preflow_prompt::nearest;

use super::Acp;
use super::connection::Connection;
use crate::shared::progress::Progress;
use crate::toolbox::{Address, Permissions};

pub(super) async fn open_session(
    connection: &mut Connection,
    acp: &Acp,
    request: &Request,
    permissions: &Permissions,
    dir: &Path,
    progress: &mut Progress,
) -> Result<SessionId, Error> {
    let client = Implementation::new("preflow", env!("CARGO_PKG_VERSION"));
    let initialized = connection
        .request(InitializeRequest::new(ProtocolVersion::V1).client_info(client), |_| Ok(()))
        .await?;
    if initialized.protocol_version != ProtocolVersion::V1 {
        let (name, version) = (&connection.name, initialized.protocol_version);
        return Err(Error::permanent(format!(
            "`{name}` speaks version {version} of the protocol, not 1"
        )));
    }

    let mut servers = Vec::new();
    for server in acp.toolbox.servers(permissions) {
        let name = &server.name;
        let address = server.address(request, &acp.toolbox.env);
        match address
            .map_err(|error| error.map_message(|reason| format!("MCP server `{name}`: {reason}")))?
        {
            Address::Http { .. } if !initialized.agent_capabilities.mcp_capabilities.http => {
                progress.message(&format!(
                    "`{}` takes no MCP server over HTTP, so `{name}` is left out",
                    connection.name
                ));
            }
            address => servers.push(mcp_server(name, address)),
        }
    }
    let session =
        connection.request(NewSessionRequest::new(dir).mcp_servers(servers), |_| Ok(())).await?;

    let mut options = session.config_options.unwrap_or_default();
    for (category, what, wanted) in [
        (Category::Model, "model", acp.hints.model(&request.frontmatter)),
        (Category::ThoughtLevel, "effort", acp.hints.effort(&request.frontmatter)),
    ] {
        let Some(wanted) = wanted else { continue };
        let Some(option) =
            options.iter().find(|option| option.category.as_ref() == Some(&category))
        else {
            progress.message(&format!(
                "`{}` offers no choice of {what}, so `{wanted}` is not used",
                connection.name
            ));
            continue;
        };
        let value = select(option, wanted).map_err(|hint| {
            Error::permanent(format!("`{}` has no {what} `{wanted}`; {hint}", connection.name))
        })?;
        let change = SetSessionConfigOptionRequest::new(
            session.session_id.clone(),
            option.id.clone(),
            value,
        );
        // The efforts on offer depend on the model.
        options = connection.request(change, |_| Ok(())).await?.config_options;
    }
    Ok(session.session_id)
}

fn mcp_server(name: &str, address: Address) -> McpServer {
    match address {
        Address::Stdio { program, args, env } => {
            let env = env.into_iter().map(|(name, value)| EnvVariable::new(name, value)).collect();
            McpServer::Stdio(McpServerStdio::new(name, program).args(args).env(env))
        }
        Address::Http { url, headers } => {
            let headers =
                headers.into_iter().map(|(name, value)| HttpHeader::new(name, value)).collect();
            McpServer::Http(McpServerHttp::new(name, url).headers(headers))
        }
    }
}

/// The value that is called `wanted`, or else a hint that names the valid ones.
fn select(option: &SessionConfigOption, wanted: &str) -> Result<SessionConfigOptionValue, String> {
    let offered: Vec<&SessionConfigSelectOption> = match &option.kind {
        SessionConfigKind::Select(select) => match &select.options {
            SessionConfigSelectOptions::Ungrouped(options) => options.iter().collect(),
            SessionConfigSelectOptions::Grouped(groups) => {
                groups.iter().flat_map(|group| &group.options).collect()
            }
            _ => Vec::new(),
        },
        _ => Vec::new(),
    };
    let ids = offered.iter().map(|choice| &*choice.value.0);
    match offered
        .iter()
        .find(|choice| *choice.value.0 == *wanted || choice.name.eq_ignore_ascii_case(wanted))
    {
        Some(choice) => Ok(SessionConfigOptionValue::value_id(choice.value.clone())),
        None => Err(match nearest(wanted, ids.clone()) {
            Some(suggestion) => format!("did you mean `{suggestion}`?"),
            None => format!("it has {}", Vec::from_iter(ids.take(20)).join(", ")),
        }),
    }
}
