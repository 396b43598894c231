fn main() -> std::process::ExitCode {
    hermes_upkeep::main()
}
