fn main() -> std::process::ExitCode {
    hermes_upkeep::Program::DiskAudit.main()
}
