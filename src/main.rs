//! The `makespan` command.

fn main() -> std::process::ExitCode {
    makespan::Simulator::new().main()
}
