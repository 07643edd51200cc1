//! The tool loop: one attempt's conversation with a model, repairs included.
//!
//! Many servers cannot offer tools and enforce a schema in one call. So a model works freely while it has
//! tools, and is held to the report's schema when it has none, or once a finished report was refused.

use preflow_engine::agent::{Error, Reply, Request, Session, repair_section};
use serde_json::Value;

use super::dialect::{Answer, Call, Message, Stop, ToolCall, ToolResult};
use super::error::ErrorKind;
use super::tools::Tools;
use super::{ModelApi, ModelApiBuilder};
use crate::shared::progress::Progress;

const OMITTED_RESULT: &str = "(left out to make room; call the tool again if you need it)";

pub(super) struct Chat {
    messages: Vec<Message>,
    tools: Tools,
    progress: Progress,
    turns: u32,
    /// False once the server has rejected this task's schema.
    use_schema: bool,
    /// Whether the work is over, and only the report is wanted.
    report_only: bool,
}

impl Chat {
    pub(super) async fn new(
        options: &ModelApiBuilder,
        request: &Request,
        run: &Session,
    ) -> Result<Self, Error> {
        let tools = Tools::open(&options.toolbox, request).await?;
        Ok(Self {
            messages: vec![Message::User(request.brief.clone())],
            report_only: tools.specs().is_empty(),
            tools,
            progress: Progress::new(run, &options.toolbox.keys),
            turns: 0,
            use_schema: options.structured_output,
        })
    }

    /// Calls the model until it answers with no tool call.
    pub(super) async fn answer(
        &mut self,
        api: &ModelApi,
        request: &Request,
        run: &Session,
    ) -> Result<Reply, Error> {
        if let Some(repair) = request.repairs.last() {
            // If the rejected reply came from a person, the model has not seen it.
            let text = if self.turns == 0 { repair_section(repair) } else { repair.message() };
            self.messages.push(Message::User(text));
        }
        while self.turns < api.options.max_turns {
            run.check_budget()?;
            self.turns += 1;
            let Answer { message, text, calls, stop, .. } = self.call(api, request, run).await?;
            self.messages.push(Message::Assistant(message));
            match stop {
                Stop::Refused(reason) => {
                    return Err(Error::permanent(format!("the model refused: {reason}")));
                }
                Stop::Invalid(reason) => {
                    return Err(Error::new(format!("the model's answer is void: {reason}")));
                }
                Stop::Paused if calls.is_empty() => {}
                Stop::CutOff if calls.is_empty() => return Ok(Reply::CutOff(text)),
                Stop::Finished if calls.is_empty() => {
                    self.report_only = true;
                    return Ok(Reply::Text(text));
                }
                _ => {
                    self.progress.message(&text);
                    self.use_tools(calls, stop == Stop::CutOff).await;
                }
            }
        }
        Err(Error::new(format!(
            "the model had not finished after {} turns; the agent's `max_turns` sets that limit",
            self.turns
        )))
    }

    pub(super) async fn close(self) {
        self.tools.close().await;
    }

    /// One turn. A call that is refused for its schema or its length is made again without the cause.
    async fn call(
        &mut self,
        api: &ModelApi,
        request: &Request,
        run: &Session,
    ) -> Result<Answer, Error> {
        let options = &api.options;
        let model = options.hints.model(&request.frontmatter).unwrap_or(&options.model);
        loop {
            let schema =
                request.report_schema.as_deref().filter(|_| self.use_schema && self.report_only);
            let mut body = options.dialect.body(&Call {
                model,
                effort: options.hints.effort(&request.frontmatter),
                max_output_tokens: options.max_output_tokens,
                system: &self.tools.system_prompt(&request.contract),
                messages: &self.messages,
                tools: self.tools.specs(),
                schema,
            });
            if let Value::Object(fields) = &mut body {
                fields.extend(options.params.clone());
            }
            run.set_model(body["model"].as_str().unwrap_or(model));
            match api.endpoint.call(&body, &mut self.progress).await {
                Ok(answer) => {
                    let price = options.prices.get(model);
                    if price.is_none() && !options.prices.is_empty() && self.turns == 1 {
                        self.progress.message(&format!(
                            "`{model}` has no price, so its cost is not counted"
                        ));
                    }
                    run.spend(answer.tokens.usage(price));
                    return Ok(answer);
                }
                Err(error) if schema.is_some() && error.rejects_schema() => {
                    self.progress.message(&format!(
                        "going on without structured output: the server {error}"
                    ));
                    self.use_schema = false;
                }
                Err(error)
                    if error.kind == ErrorKind::ContextTooLong && self.omit_old_results() =>
                {
                    self.progress.message("the context is full: leaving out earlier tool results");
                }
                Err(error) => return Err(api.endpoint.agent_error(&error)),
            }
        }
    }

    /// Runs the calls in order, since a later one may need an earlier one's edit.
    async fn use_tools(&mut self, calls: Vec<ToolCall>, cut_off: bool) {
        let mut results = Vec::new();
        for ToolCall { id, name, arguments } in calls {
            let output = match arguments {
                // Half a file's text can still be valid arguments.
                _ if cut_off => {
                    Err("not run: your answer was cut off; take smaller steps".to_owned())
                }
                Ok(arguments) => self.tools.call(&name, arguments, &mut self.progress).await,
                Err(reason) => Err(reason),
            };
            if let Err(reason) = &output {
                self.progress.message(&format!(
                    "{name} failed: {}",
                    reason.lines().next().unwrap_or_default()
                ));
            }
            results.push(ToolResult { id, output });
        }
        self.messages.push(Message::Results(results));
    }

    /// Drops the older half of the tool results, and says whether there were any.
    fn omit_old_results(&mut self) -> bool {
        let results = self.messages.iter_mut().flat_map(|message| match message {
            Message::Results(results) => results.as_mut_slice(),
            _ => &mut [],
        });
        let texts = results.map(|ToolResult { output: Ok(text) | Err(text), .. }| text);
        let mut long: Vec<_> = texts.filter(|text| text.len() > OMITTED_RESULT.len()).collect();
        // The newest is what the model is waiting for. Without it, it would only ask again.
        long.pop();
        long.truncate(long.len().div_ceil(2));
        for text in &mut long {
            OMITTED_RESULT.clone_into(text);
        }
        !long.is_empty()
    }
}
