//! Finds the outside services that a project uses: PostHog, language models and data sources.
//! Dependencies tell most. A bounded search of the source finds what is used without one.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Manifest;
use super::survey::Survey;
use crate::text_file;

/// Whether a project calls a language model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CallsLlmApi {
    /// It depends on a model's SDK, or names a provider's API or key.
    Yes,
    /// All of its manifests and source were read, and show no sign of one.
    No,
    /// There is no sign of one, but not everything could be read.
    #[default]
    Unknown,
}

const MAX_FILE_BYTES: u64 = 256 << 10;
const MAX_SEARCHED_BYTES: usize = 8 << 20;

/// In these tables a name stands for a package, and with a last `*` for all that start so.
#[rustfmt::skip]
const MODEL_PACKAGES: &[&str] = &[
    "@ai-sdk/*", "@anthropic-ai/*", "@aws-sdk/client-bedrock-runtime", "@azure/openai",
    "@google/genai", "@google/generative-ai", "@langchain/*", "@mastra/*", "@mistralai/*",
    "@openai/*", "@openrouter/*", "ai", "anthropic*", "async-openai", "azure.ai.openai", "cohere",
    "cohere-ai", "com.anthropic:*", "com.google.genai:*", "com.openai:*", "crewai", "dart_openai",
    "dev.langchain4j:*", "dspy", "genai", "github.com/anthropics/*", "github.com/openai/*",
    "github.com/sashabaranov/go-openai", "github.com/tmc/langchaingo", "google-genai",
    "google-generativeai", "google.golang.org/genai", "google_generative_ai", "groq", "groq-sdk",
    "langchain*", "langgraph*", "litellm", "llama-index*", "llamaindex", "microsoft.extensions.ai*",
    "microsoft.semantickernel*", "mistralai", "ollama*", "openai*", "org.springframework.ai:*",
    "prism-php/prism", "pydantic-ai*", "rig-core", "ruby-openai", "ruby_llm", "swiftopenai",
];

#[rustfmt::skip]
const DATA_PACKAGES: &[(&str, &[&str])] = &[
    ("BigQuery", &[
        "@google-cloud/bigquery", "google-cloud-bigquery", "cloud.google.com/go/bigquery",
    ]),
    ("Chargebee", &["chargebee*"]),
    ("HubSpot", &["@hubspot/api-client", "hubspot*"]),
    ("MongoDB", &[
        "mongodb*", "mongoose", "mongoid", "mongo", "pymongo", "motor", "go.mongodb.org/*",
        "org.mongodb:*",
    ]),
    ("MySQL", &[
        "mysql*", "pymysql", "aiomysql", "myxql", "@planetscale/database", "com.mysql:*",
        "github.com/go-sql-driver/mysql", "pomelo.entityframeworkcore.mysql",
    ]),
    ("PostgreSQL", &[
        "pg", "pg-promise", "postgres", "postgrex", "psycopg*", "asyncpg", "npgsql*",
        "tokio-postgres", "@neondatabase/serverless", "@vercel/postgres", "org.postgresql:*",
        "github.com/jackc/pgx*", "github.com/lib/pq",
    ]),
    ("Salesforce", &["jsforce", "simple-salesforce", "restforce"]),
    ("Shopify", &["@shopify/shopify-api", "shopify_api", "shopifyapi"]),
    ("Snowflake", &["snowflake-sdk", "snowflake-connector-python", "net.snowflake:*"]),
    ("SQL Server", &[
        "mssql", "pymssql", "tedious", "microsoft.data.sqlclient",
        "microsoft.entityframeworkcore.sqlserver", "com.microsoft.sqlserver:*",
    ]),
    ("Stripe", &[
        "stripe*", "@stripe/*", "async-stripe", "dj-stripe", "stripity_stripe", "flutter_stripe",
        "com.stripe:*", "github.com/stripe/*", "laravel/cashier",
    ]),
    ("Supabase", &["@supabase/*", "supabase*"]),
    ("Zendesk", &["node-zendesk", "zenpy", "zendesk_api"]),
];

#[derive(Clone, Copy)]
enum Clue {
    Posthog,
    Model,
    Data(&'static str),
}

/// Text that gives a service away in source, a page, a compose file or a sample `.env`.
const CLUES: &[(&str, Clue)] = &[
    ("posthog.init(", Clue::Posthog),
    ("api.openai.com", Clue::Model),
    ("openai.azure.com", Clue::Model),
    ("api.anthropic.com", Clue::Model),
    ("generativelanguage.googleapis.com", Clue::Model),
    ("openrouter.ai/api", Clue::Model),
    ("bedrock-runtime", Clue::Model),
    ("/chat/completions", Clue::Model),
    (":11434/api/", Clue::Model),
    ("OPENAI_API_KEY", Clue::Model),
    ("ANTHROPIC_API_KEY", Clue::Model),
    ("GEMINI_API_KEY", Clue::Model),
    ("postgres://", Clue::Data("PostgreSQL")),
    ("postgresql://", Clue::Data("PostgreSQL")),
    ("image: postgres", Clue::Data("PostgreSQL")),
    ("provider = \"postgresql\"", Clue::Data("PostgreSQL")),
    ("DB_CONNECTION=pgsql", Clue::Data("PostgreSQL")),
    ("mysql://", Clue::Data("MySQL")),
    ("image: mysql", Clue::Data("MySQL")),
    ("provider = \"mysql\"", Clue::Data("MySQL")),
    ("DB_CONNECTION=mysql", Clue::Data("MySQL")),
    ("mongodb://", Clue::Data("MongoDB")),
    ("mongodb+srv://", Clue::Data("MongoDB")),
    ("STRIPE_SECRET_KEY", Clue::Data("Stripe")),
];

static SEARCHER: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::new(CLUES.iter().map(|(text, _)| text)).expect("a few short patterns fit")
});

pub(super) struct Integrations {
    pub(super) has_posthog: bool,
    pub(super) data_sources: BTreeSet<&'static str>,
    pub(super) calls_llm_api: CallsLlmApi,
}

impl Integrations {
    pub(super) fn of(survey: &Survey) -> Self {
        let manifests: Vec<&Manifest> = survey.manifests_within(survey.root()).collect();
        let packages: BTreeSet<String> = manifests
            .iter()
            .flat_map(|manifest| &manifest.dependencies)
            .map(|dependency| dependency.name.to_lowercase())
            .collect();
        let uses_any = |patterns: &[&str]| patterns.iter().any(|p| has_match(&packages, p));

        let mut has_posthog = manifests.iter().copied().any(names_posthog);
        let mut calls_model = uses_any(MODEL_PACKAGES);
        let mut data_sources: BTreeSet<&str> =
            DATA_PACKAGES.iter().filter(|(_, names)| uses_any(names)).map(|row| row.0).collect();

        let searched_all = search(survey, |clue| match clue {
            Clue::Posthog => has_posthog = true,
            Clue::Model => calls_model = true,
            Clue::Data(name) => drop(data_sources.insert(name)),
        });
        let read_all = !manifests.is_empty() && manifests.iter().all(|m| m.problem.is_none());
        let calls_llm_api = match (calls_model, searched_all && read_all) {
            (true, _) => CallsLlmApi::Yes,
            (false, true) => CallsLlmApi::No,
            (false, false) => CallsLlmApi::Unknown,
        };
        Self { has_posthog, data_sources, calls_llm_api }
    }
}

/// Whether `manifest` depends on a PostHog SDK. PostHog's build tools and its wizard send no events.
pub(super) fn names_posthog(manifest: &Manifest) -> bool {
    const TOOLS: &[&str] = &["cli", "wizard", "mcp", "plugin", "nextjs-config"];
    manifest.dependencies.iter().any(|dependency| {
        let name = dependency.name.to_lowercase();
        name.contains("posthog") && !TOOLS.iter().any(|tool| name.ends_with(tool))
    })
}

/// Whether a file called `name` is searched. A real `.env` is not: it holds secrets.
pub(super) fn may_hold_clues(name: &str) -> bool {
    #[rustfmt::skip]
    const EXTENSIONS: &[&str] = &[
        "astro", "cjs", "cs", "cshtml", "dart", "ejs", "erb", "ex", "exs", "go", "hbs", "heex",
        "htm", "html", "j2", "java", "jinja", "js", "jsx", "kt", "liquid", "mjs", "njk", "php",
        "prisma", "properties", "py", "razor", "rb", "rs", "svelte", "swift", "ts", "tsx", "twig",
        "vue",
    ];
    match name.rsplit_once('.') {
        Some((".env" | ".env.local", "example" | "sample" | "template")) => true,
        Some((stem, "yml" | "yaml")) => stem.contains("compose"),
        Some((stem, extension)) => EXTENSIONS.contains(&extension) && !stem.ends_with(".min"),
        None => false,
    }
}

fn has_match(packages: &BTreeSet<String>, pattern: &str) -> bool {
    match pattern.strip_suffix('*') {
        Some(prefix) => {
            packages.range(prefix.to_owned()..).next().is_some_and(|name| name.starts_with(prefix))
        }
        None => packages.contains(pattern),
    }
}

/// Reports each clue in the project's source, and says whether all of it was searched.
fn search(survey: &Survey, mut found: impl FnMut(Clue)) -> bool {
    let mut searched_all = survey.complete;
    let mut bytes = 0;
    for path in &survey.sources {
        if bytes > MAX_SEARCHED_BYTES {
            return false;
        }
        let Ok(text) = text_file::read_start(path, MAX_FILE_BYTES) else {
            searched_all = false;
            continue;
        };
        bytes += text.len();
        searched_all &= (text.len() as u64) < MAX_FILE_BYTES;
        let hits = SEARCHER.find_iter(&text).filter(|hit| !is_commented_out(&text, hit.start()));
        for hit in hits {
            match CLUES[hit.pattern().as_usize()].1 {
                Clue::Posthog if !can_hold_snippet(path) => {}
                clue => found(clue),
            }
        }
    }
    searched_all
}

/// Whether the line around `at` starts as a comment does. It looks no further back than a line of
/// hand-written source reaches, since a bundle is all one line.
fn is_commented_out(text: &str, at: usize) -> bool {
    let before = &text[text.floor_char_boundary(at.saturating_sub(200))..at];
    let line = before.rsplit('\n').next().unwrap_or(before).trim_start();
    ["#", "//", "/*", "* "].iter().any(|start| line.starts_with(start))
}

/// The snippet is JavaScript. In the source of a compiled language it is only a string.
fn can_hold_snippet(path: &Path) -> bool {
    let compiled = ["cs", "dart", "go", "java", "kt", "rs", "swift"];
    !path.extension().is_some_and(|extension| compiled.iter().any(|other| extension == *other))
}
