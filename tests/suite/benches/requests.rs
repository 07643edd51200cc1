//! Prints the sizes of requests, as the table of docs/performance.md.

use preflow_suite::requests::sizes;

#[tokio::main(flavor = "current_thread")]
async fn main() {
    println!("| request | measured | target |\n| --- | --- | --- |");
    let bytes = sizes::one_line().await;
    println!("| a task of one line that owns a small struct | {bytes} bytes | at most 1,400 |");
    for (what, added, size) in sizes::long_values().await {
        let ratio = added as f64 / size as f64;
        println!(
            "| what {what} adds, over its size | {added} / {size}: {ratio:.2}× | at most 1.05× |"
        );
    }
    for (what, own, size) in sizes::items().await {
        let own = own.len();
        println!(
            "| after the prefix that two items share, if the task {what} | {own} of {size} bytes | the item's own part |"
        );
    }
}
