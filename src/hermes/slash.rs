//! Slash commands: Hermes's own, and the one that it makes of each skill's name.

use super::version::Version;

/// With their aliases.
const IN_EVERY_VERSION: &str = "\
    agents approve bg blueprint bp branch browser btw bundles busy clear codex-runtime commands compact compose \
    compress config copy cron curator debug deny exit fast footer fork gateway generate-pet goal handoff hatch help \
    history image indicator insights journey kanban learn learning memory memory-graph moa model new paste personality \
    pet platform platforms plugins profile prompt q queue quit reasoning redraw reload reload-mcp reload-skills reset \
    restart resume retry rollback save sb sessions set-home sethome skills skin snap snapshot start status statusbar \
    steer stop subgoal subscription suggest suggestions tasks timestamps title tools toolsets topic topup ts undo \
    update upgrade usage v verbose version voice whoami yolo";
const ONLY_OLDER: &str = "background";
const ONLY_CURRENT: &str = "\
    approvals battery context ctx diff egress export focus hb heartbeat import init login loop palette pause plan \
    proactive refine review s wake worktree";

/// Whether this Hermes is known to have a command of that name.
pub fn is_core(command: &str, version: &Version) -> bool {
    let by_version = match version.has_current_commands() {
        Some(true) => ONLY_CURRENT,
        Some(false) => ONLY_OLDER,
        None => "",
    };
    IN_EVERY_VERSION.split(' ').chain(by_version.split_whitespace()).any(|core| core == command)
}

/// Whether a command of Hermes only shows or sets how its screen behaves, so that typing it by mistake does no harm.
pub fn is_about_the_screen(command: &str) -> bool {
    "battery busy footer indicator palette redraw sb skin statusbar timestamps ts".split(' ').any(|it| it == command)
}

/// The command of a skill, without its slash. It is empty where the name has no letter that Hermes keeps.
pub fn of_skill(name: &str, version: &Version) -> String {
    let keeps_any_letter = version.has_current_commands() != Some(false);
    let is_kept = |c: &char| c.is_ascii_alphanumeric() || (keeps_any_letter && c.is_alphanumeric());
    let name = name.to_lowercase();
    let words = name.split([' ', '_', '-']).map(|word| word.chars().filter(is_kept).collect::<String>());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-")
}
