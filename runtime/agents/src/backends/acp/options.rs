//! What a session lets a client choose: its mode, model and effort. Agents offer them as config options,
//! or in the older lists `modes` and `models`.

use preflow_engine::agent::Error;
use preflow_prompt::nearest;
use serde_json::{Value, json};

use super::connection::Connection;

/// An open session, and what it offers.
pub(super) struct Options {
    pub(super) session: String,
    /// The result of `session/new`, kept up to date.
    offers: Value,
}

/// What an option is for.
#[derive(Clone, Copy)]
pub(super) enum Category {
    Mode,
    Model,
    Effort,
}

/// The values that one option may take.
pub(super) struct Menu {
    pub(super) current: String,
    /// The id and the name of each.
    values: Vec<(String, String)>,
    source: Source,
}

enum Source {
    /// The config option with this id.
    Config(Value),
    Modes,
    /// The protocol has dropped this list.
    Models,
}

impl Options {
    pub(super) async fn open(connection: &mut Connection, params: Value) -> Result<Self, Error> {
        let offers = connection.request("session/new", params).await?;
        let session = offers["sessionId"].as_str().map(str::to_owned).ok_or_else(|| {
            Error::new(format!("`{}` opened no session: it gave no `sessionId`", connection.name))
        })?;
        Ok(Self { session, offers })
    }

    pub(super) fn menu(&self, category: Category) -> Option<Menu> {
        let name = match category {
            Category::Mode => "mode",
            Category::Model => "model",
            Category::Effort => "thought_level",
        };
        let config = items(&self.offers["configOptions"]).filter(|it| it["category"] == name);
        let (modes, models) = (&self.offers["modes"], &self.offers["models"]);
        config.filter_map(Menu::of_config).next().or_else(|| match category {
            Category::Mode => {
                let values = items(&modes["availableModes"]);
                Menu::new(Source::Modes, &modes["currentModeId"], values, "id")
            }
            Category::Model => {
                let values = items(&models["availableModels"]);
                Menu::new(Source::Models, &models["currentModelId"], values, "modelId")
            }
            Category::Effort => None,
        })
    }

    pub(super) async fn select(
        &mut self,
        connection: &mut Connection,
        menu: &Menu,
        id: &str,
    ) -> Result<(), Error> {
        let session = &self.session;
        match &menu.source {
            Source::Config(option) => {
                let change = json!({ "sessionId": session, "configId": option, "value": id });
                let changed = connection.request("session/set_config_option", change).await?;
                // The efforts and modes on offer depend on the model.
                if let Some(config) = changed.get("configOptions") {
                    self.offers["configOptions"] = config.clone();
                }
            }
            Source::Modes => {
                let change = json!({ "sessionId": session, "modeId": id });
                connection.request("session/set_mode", change).await?;
            }
            Source::Models => {
                let change = json!({ "sessionId": session, "modelId": id });
                connection.request("session/set_model", change).await?;
                self.offers["models"]["currentModelId"] = id.into();
            }
        }
        Ok(())
    }
}

impl Menu {
    fn new<'a>(
        source: Source,
        current: &Value,
        values: impl Iterator<Item = &'a Value>,
        id_field: &str,
    ) -> Option<Self> {
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let values = values.filter_map(|value| text(&value[id_field]).zip(text(&value["name"])));
        Some(Self { current: text(current)?, values: values.collect(), source })
    }

    fn of_config(option: &Value) -> Option<Self> {
        // Each item is a value, or a group of them.
        let values = items(&option["options"]).flat_map(|it| items(&it["options"]).chain([it]));
        Self::new(Source::Config(option["id"].clone()), &option["currentValue"], values, "value")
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

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
