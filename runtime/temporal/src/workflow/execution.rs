//! A client's handle on one execution of the workflow.

use temporalio_client::{Client, NamespacedClient, WorkflowExecutionInfo, WorkflowHandle};

use super::RunWorkflow;

pub(crate) type Execution =
    WorkflowHandle<Client, <RunWorkflow as temporalio_sdk::workflows::WorkflowImplementation>::Run>;

/// One execution of a run's workflow, or with no id the latest.
pub(crate) fn execution(client: &Client, workflow_id: String, id: Option<String>) -> Execution {
    let info = WorkflowExecutionInfo::builder()
        .namespace(client.namespace())
        .workflow_id(workflow_id)
        .maybe_run_id(id);
    WorkflowHandle::new(client.clone(), info.build())
}
