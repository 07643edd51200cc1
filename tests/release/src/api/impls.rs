//! The traits that the documented types implement.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::str::FromStr;

use preflow::agent::{self, Agent};
use preflow::{process, testing};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::memo::ProgramSignature;

/// Compiles if each type has the bounds, and is `Debug`, `Send` and `Sync`.
macro_rules! implement {
    ([$($bounds:tt)*] $($name:ty),+ $(,)?) => {
        const _: () = {
            const fn check<T: Debug + Send + Sync + $($bounds)*>() {}
            $(check::<$name>();)+
        };
    };
}

implement! { []
    agent::ModelApiBuilder, process::Tree, preflow::Run<ProgramSignature>,
    preflow::Program<ProgramSignature>, testing::Variant<ProgramSignature>,
}
implement! { [Clone]
    agent::Acp, agent::AnyAgent, agent::Cmd, agent::Manual, agent::Request, process::CommandLine,
    preflow::Context<ProgramSignature>, preflow::Control, preflow::DryRun, preflow::DryTask,
    preflow::Store, testing::Line,
}
implement! { [Agent]
    agent::Acp, agent::AnyAgent, agent::Cmd, agent::Manual, agent::ModelApi, agent::Replay,
    agent::Record<agent::Cmd>, testing::Script,
}
implement! { [Default] agent::Session }
implement! { [Clone + Default]
    agent::Hints, agent::McpServer, agent::Toolbox, process::Env, preflow::Overrides,
    preflow::ExclusionsDiffer, preflow::GraphDiff, testing::Script,
}
implement! { [std::error::Error] preflow::Error }
implement! { [Clone + std::error::Error] agent::Error, agent::SetupError, process::CommandLineError }
implement! { [Clone + Eq] agent::Reply, testing::Coverage }
implement! { [Copy + PartialEq + DeserializeOwned] agent::Price }
implement! { [Clone + PartialEq + Serialize]
    preflow::Event, preflow::EventKind, preflow::Summary, preflow::TaskSummary,
}
implement! { [Clone + Eq + Serialize] preflow::StoredRun }
implement! { [Clone + Eq + Serialize + DeserializeOwned]
    agent::Repair, preflow::Edge, preflow::ExclusionsDiffer, preflow::Failure, preflow::GraphDiff,
    preflow::Wait,
}
implement! { [Copy + Default + PartialEq + Serialize + DeserializeOwned]
    agent::Usage, preflow::Budget, preflow::GraphMode, preflow::PromptSource,
}
implement! { [Copy + Eq + Hash + Display + Serialize + DeserializeOwned]
    preflow::State, preflow::Status,
}
implement! { [Clone + Ord + Hash + Display + FromStr<Err = preflow::Error> + Serialize + DeserializeOwned]
    preflow::RunId, preflow::TaskId,
}
implement! { [Clone + Eq + From<String> + JsonSchema + Serialize + DeserializeOwned] preflow::Secret }
