fn main() -> std::process::ExitCode {
    hermes_upkeep::Program::HermesUpkeep.main()
}
