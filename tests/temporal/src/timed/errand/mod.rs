//! Two agent tasks in a row.

preflow::flow! {
    program errand;
    task fetch;
    task deliver { after: [fetch] }
}
