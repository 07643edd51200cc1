mod triage;

fn main() -> std::process::ExitCode {
    preflow::cli::main(&[&triage::PROGRAM])
}
