//! The `flow!` macro. It passes the path of this crate to the compiler, so the crate may be renamed.

/// Declares a program: its inputs, its types, its tasks and the data between them.
///
/// The build proves that, under every combination of inputs, traits and flags, each task gets the data
/// that it reads, no key is produced twice and no task is dead. `docs/language.md` is the reference, and
/// `docs/errors.md` explains each error code.
///
/// ```
/// preflow::flow! {
///     /// Greets someone.
///     program greet;
///
///     inputs { name: String }
///     flags { shout: bool = false }
///
///     task speak -> greeting: String { when: !flags.shout, run: speak }
///     task shout -> greeting: String { when: flags.shout, run: shout }
/// }
///
/// async fn speak(cx: &Context) -> std::io::Result<String> {
///     Ok(format!("Hello, {}.", cx.inputs().name))
/// }
///
/// async fn shout(cx: &Context) -> std::io::Result<String> {
///     Ok(format!("HELLO, {}!", cx.inputs().name.to_uppercase()))
/// }
///
/// #[tokio::main]
/// async fn main() -> Result<(), preflow::Error> {
///     let values = PROGRAM.run(Inputs::new("world")).flags(Flags { shout: true }).await?;
///     // One of the two owners always runs, so `greeting` is a `String` and not an `Option`.
///     assert_eq!(values.greeting, "HELLO, WORLD!");
///     Ok(())
/// }
/// ```
///
/// A task with no `run:` is done by an agent, and its prompt is the file `agent/NAME.md` beside the flow.
/// A crate with prompts needs a `build.rs` that calls `preflow_build::embed("src")`.
///
/// # What it generates
///
/// | name | what it is |
/// | --- | --- |
/// | `PROGRAM` | the [`Program`](crate::Program), a static |
/// | `Inputs`, `Traits`, `Flags` | the three blocks as structs, with `Default`, or `new` if something is required |
/// | `Values` | the keys of a finished run: `T` where the key is sure, and `Option<T>` elsewhere |
/// | `Context` | the [`Context`](crate::Context) that its Rust tasks get |
/// | `ProgramSignature` | the [`Signature`](crate::Signature) that joins these types |
///
/// It also generates each struct and enum that the flow declares, and a function for each `template`.
#[macro_export]
macro_rules! flow {
    ($($flow:tt)*) => {
        $crate::__private::flow! { $crate; $($flow)* }
    };
}
