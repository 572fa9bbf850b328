//! The outrigger command.

fn main() -> std::process::ExitCode {
    outrigger::main()
}
