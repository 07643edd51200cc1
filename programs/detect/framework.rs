//! The frameworks that the detector tells apart, and which of two is the more specific.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A project's framework, or failing that its language.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each variant is a product's name")]
#[non_exhaustive]
pub enum Framework {
    Nextjs,
    Nuxt,
    Sveltekit,
    Astro,
    Angular,
    Vue,
    React,
    ReactRouter,
    TanstackRouter,
    TanstackStart,
    ReactNative,
    Node,
    Web,
    Django,
    Flask,
    Fastapi,
    Python,
    Rails,
    Ruby,
    Laravel,
    Wordpress,
    Php,
    Android,
    Swift,
    Flutter,
    Java,
    Dotnet,
    Elixir,
    Go,
    Rust,
    #[default]
    Unknown,
}

impl Framework {
    /// Its name as people write it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Nextjs => "Next.js",
            Self::Nuxt => "Nuxt",
            Self::Sveltekit => "SvelteKit",
            Self::Astro => "Astro",
            Self::Angular => "Angular",
            Self::Vue => "Vue",
            Self::React => "React",
            Self::ReactRouter => "React Router",
            Self::TanstackRouter => "TanStack Router",
            Self::TanstackStart => "TanStack Start",
            Self::ReactNative => "React Native",
            Self::Node => "Node.js",
            Self::Web => "Website",
            Self::Django => "Django",
            Self::Flask => "Flask",
            Self::Fastapi => "FastAPI",
            Self::Python => "Python",
            Self::Rails => "Ruby on Rails",
            Self::Ruby => "Ruby",
            Self::Laravel => "Laravel",
            Self::Wordpress => "WordPress",
            Self::Php => "PHP",
            Self::Android => "Android",
            Self::Swift => "Swift",
            Self::Flutter => "Flutter",
            Self::Java => "JVM",
            Self::Dotnet => ".NET",
            Self::Elixir => "Elixir",
            Self::Go => "Go",
            Self::Rust => "Rust",
            Self::Unknown => "Unknown",
        }
    }

    /// Whether what it ships is minified or stripped, so that stack traces need an upload of source
    /// maps or debug symbols.
    pub(super) fn uploads_symbols(self) -> bool {
        use Framework::*;
        match self {
            Nextjs | Nuxt | Sveltekit | Angular | Vue | React | ReactRouter | TanstackRouter
            | TanstackStart | ReactNative | Node | Web | Android | Swift | Flutter | Go | Rust => {
                true
            }
            Astro | Django | Flask | Fastapi | Python | Rails | Ruby | Laravel | Wordpress
            | Php | Java | Dotnet | Elixir | Unknown => false,
        }
    }

    /// Whether it is a language or platform, which stands in where no framework was found.
    pub(super) fn is_language(self) -> bool {
        self.specificity() < Self::React.specificity()
    }

    /// Whether it only draws pages, which any server may serve.
    pub(super) fn is_view_library(self) -> bool {
        matches!(self, Self::React | Self::Vue | Self::ReactRouter | Self::TanstackRouter)
    }

    /// Of two frameworks with evidence in one folder, the one with the higher figure wins.
    pub(super) fn specificity(self) -> u8 {
        use Framework::*;
        match self {
            // These hold native projects, and a Gemfile for the native tools.
            ReactNative | Flutter => 11,
            // These serve a front end, whose libraries are in a package.json beside them.
            Wordpress | Laravel | Rails | Django => 10,
            Nextjs | Nuxt | Sveltekit | Astro | TanstackStart | Angular => 9,
            Fastapi => 8,
            Flask | Android | Swift => 7,
            ReactRouter | TanstackRouter => 6,
            React | Vue => 5,
            Elixir | Go | Rust | Java | Dotnet | Php => 4,
            // Projects in any language keep a package.json for their tools.
            Python | Ruby => 3,
            Node => 2,
            Web => 1,
            Unknown => 0,
        }
    }
}
