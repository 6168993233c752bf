//! The `tenure` executable.

fn main() -> std::process::ExitCode {
    tenure_cli::main()
}
