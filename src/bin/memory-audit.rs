fn main() -> std::process::ExitCode {
    hermes_upkeep::Program::MemoryAudit.main()
}
