fn main() -> std::process::ExitCode {
    hermes_upkeep::Program::SkillLint.main()
}
