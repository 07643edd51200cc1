//! What a session lets a client choose: its mode, model and effort. Agents offer them as config options,
//! or in the older lists `modes` and `models`.

use agent_client_protocol::UntypedMessage;
use agent_client_protocol::v1::schema::{
    NewSessionRequest, NewSessionResponse, SessionConfigId, SessionConfigKind, SessionConfigOption,
    SessionConfigOptionCategory as Category, SessionConfigOptionValue, SessionConfigSelectOptions,
    SessionId, SessionModeState, SetSessionConfigOptionRequest, SetSessionModeRequest,
};
use preflow_engine::agent::Error;
use preflow_prompt::nearest;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::connection::Connection;

/// An open session, and what it offers.
pub(super) struct Options {
    pub(super) session: SessionId,
    config: Vec<SessionConfigOption>,
    modes: Option<SessionModeState>,
    models: Option<Models>,
}

/// The protocol has dropped this list, and its crate has no type for it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Models {
    current_model_id: String,
    available_models: Vec<Model>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Model {
    model_id: String,
    name: String,
}

/// The values that one option may take.
pub(super) struct Menu {
    pub(super) current: String,
    /// The id and the name of each.
    values: Vec<(String, String)>,
    source: Source,
}

enum Source {
    Config(SessionConfigId),
    Modes,
    Models,
}

impl Options {
    pub(super) async fn open(
        connection: &mut Connection,
        request: NewSessionRequest,
    ) -> Result<Self, Error> {
        let response = request_untyped(connection, "session/new", request).await?;
        let session = NewSessionResponse::deserialize(&response).map_err(|error| {
            Error::new(format!("`{}` opened no session: {error}", connection.name))
        })?;
        Ok(Self {
            session: session.session_id,
            config: session.config_options.unwrap_or_default(),
            modes: session.modes,
            models: Models::deserialize(&response["models"]).ok(),
        })
    }

    pub(super) fn menu(&self, category: &Category) -> Option<Menu> {
        let config = self.config.iter().filter(|option| option.category.as_ref() == Some(category));
        config.filter_map(Menu::of_config).next().or_else(|| match category {
            Category::Mode => self.modes.as_ref().map(Menu::of_modes),
            Category::Model => self.models.as_ref().map(Menu::of_models),
            _ => None,
        })
    }

    pub(super) async fn select(
        &mut self,
        connection: &mut Connection,
        menu: &Menu,
        id: &str,
    ) -> Result<(), Error> {
        let (session, id) = (self.session.clone(), id.to_owned());
        match &menu.source {
            Source::Config(option) => {
                let value = SessionConfigOptionValue::value_id(id);
                let change = SetSessionConfigOptionRequest::new(session, option.clone(), value);
                // The efforts and modes on offer depend on the model.
                self.config = connection.request(change, |_| Ok(())).await?.config_options;
            }
            Source::Modes => {
                connection.request(SetSessionModeRequest::new(session, id), |_| Ok(())).await?;
            }
            Source::Models => {
                let change = json!({ "sessionId": session, "modelId": id });
                request_untyped(connection, "session/set_model", change).await?;
                if let Some(models) = &mut self.models {
                    models.current_model_id = id;
                }
            }
        }
        Ok(())
    }
}

impl Menu {
    fn of_config(option: &SessionConfigOption) -> Option<Self> {
        let SessionConfigKind::Select(select) = &option.kind else { return None };
        let values = match &select.options {
            SessionConfigSelectOptions::Ungrouped(values) => values.iter().collect(),
            SessionConfigSelectOptions::Grouped(groups) => {
                groups.iter().flat_map(|group| &group.options).collect()
            }
            _ => Vec::new(),
        };
        Some(Self {
            current: select.current_value.to_string(),
            values: values.iter().map(|it| (it.value.to_string(), it.name.clone())).collect(),
            source: Source::Config(option.id.clone()),
        })
    }

    fn of_modes(modes: &SessionModeState) -> Self {
        let values = modes.available_modes.iter();
        Self {
            current: modes.current_mode_id.to_string(),
            values: values.map(|mode| (mode.id.to_string(), mode.name.clone())).collect(),
            source: Source::Modes,
        }
    }

    fn of_models(models: &Models) -> Self {
        let values = models.available_models.iter();
        Self {
            current: models.current_model_id.clone(),
            values: values.map(|model| (model.model_id.clone(), model.name.clone())).collect(),
            source: Source::Models,
        }
    }

    pub(super) fn has(&self, id: &str) -> bool {
        self.values.iter().any(|(offered, _)| offered == id)
    }

    /// Whether a value that is not listed may still work. Gemini CLI lists only a few of its models.
    pub(super) fn is_partial(&self) -> bool {
        matches!(self.source, Source::Models)
    }

    /// The id of the value that is called `wanted`, or else a hint that names the valid ones.
    pub(super) fn find(&self, wanted: &str) -> Result<&str, String> {
        let by_id = self.values.iter().find(|(id, _)| id == wanted);
        let by_name = || self.values.iter().find(|(_, name)| name.eq_ignore_ascii_case(wanted));
        let ids = self.values.iter().map(|(id, _)| id.as_str());
        match by_id.or_else(by_name) {
            Some((id, _)) => Ok(id),
            None => Err(match nearest(wanted, ids.clone()) {
                Some(suggestion) => format!("did you mean `{suggestion}`?"),
                None => format!("it has {}", Vec::from_iter(ids.take(20)).join(", ")),
            }),
        }
    }
}

async fn request_untyped(
    connection: &mut Connection,
    method: &str,
    params: impl Serialize,
) -> Result<Value, Error> {
    let message = UntypedMessage::new(method, params).map_err(|error| {
        Error::permanent(format!("cannot send `{method}` to `{}`: {error}", connection.name))
    })?;
    connection.request(message, |_| Ok(())).await
}
