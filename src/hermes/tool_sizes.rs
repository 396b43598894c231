//! Which toolsets a platform has on, and about how many bytes each adds to a prompt.

use super::config::Config;
use super::state_db::CRON;
use super::value;
use super::version::Version;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// It needs nothing installed and no key.
    Always,
    /// A plain installation has what it needs.
    Usual,
    /// Hermes leaves it out unless a program or a key is there.
    IfSetUp,
}

use Presence::{Always, IfSetUp, Usual};

/// The toolsets that are on by default, as measured in the requests of Hermes 0.19.0.
const OLDER: &[(&str, usize, Presence)] = &[
    ("browser", 6510, IfSetUp),
    ("clarify", 1950, Always),
    ("code_execution", 2410, Always),
    ("computer_use", 6570, IfSetUp),
    ("cronjob", 7930, Always),
    ("delegation", 5980, Always),
    ("file", 5930, Always),
    ("image_gen", 2130, IfSetUp),
    ("memory", 2840, Always),
    ("session_search", 5870, Always),
    ("skills", 5350, Always),
    ("terminal", 6890, Always),
    ("todo", 1370, Always),
    ("tts", 950, IfSetUp),
    ("vision", 930, Usual),
    ("web", 1910, IfSetUp),
];

/// Likewise for 0.22.2, which describes the other toolsets only when the model searches for them.
const CURRENT: &[(&str, usize, Presence)] = &[
    ("browser", 3320, Usual),
    ("clarify", 1820, Always),
    ("code_execution", 3080, Always),
    ("connections", 4520, Usual),
    ("delegation", 4650, Always),
    ("file", 5680, Always),
    ("memory", 3280, Always),
    ("skills", 4970, Always),
    ("terminal", 2740, Always),
    ("tts", 1520, Usual),
    ("vision", 850, Usual),
    ("web", 1910, Usual),
];

/// The platforms that `hermes tools` knows in every version.
pub const PLATFORMS: [&str; 21] = [
    "cli",
    "cron",
    "api_server",
    "webhook",
    "telegram",
    "discord",
    "slack",
    "whatsapp",
    "whatsapp_cloud",
    "signal",
    "bluebubbles",
    "email",
    "mattermost",
    "matrix",
    "dingtalk",
    "feishu",
    "wecom",
    "wecom_callback",
    "weixin",
    "qqbot",
    "yuanbao",
];

/// The bytes of the tools with which 0.22 searches for others.
const SEARCH_TOOLS: usize = 2690;

pub fn by_default(version: &Version) -> &'static [(&'static str, usize, Presence)] {
    if version.has_renamed_tools() == Some(true) { CURRENT } else { OLDER }
}

/// The bytes of the tools that belong to no toolset.
pub fn of_no_toolset(version: &Version) -> usize {
    if version.has_renamed_tools() == Some(true) { SEARCH_TOOLS } else { 0 }
}

/// The toolsets that the owner has chosen for a platform, if any were chosen.
pub fn chosen(config: &Config, platform: &str) -> Option<Vec<String>> {
    Some(config.get(&format!("platform_toolsets.{platform}")))
        .filter(|list| list.is_array())
        .map(|it| value::strings(&it))
}

/// Whether one of the toolsets that are on by default is still on.
pub fn is_on(config: &Config, platform: &str, toolset: &str) -> bool {
    is_among(config, platform, chosen(config, platform), toolset)
}

/// Likewise for a cron job, which may have a list of its own.
pub fn is_on_for_job(config: &Config, job: &super::cron::Job, toolset: &str) -> bool {
    let own = job.0.get("enabled_toolsets").filter(|list| list.is_array()).map(value::strings);
    is_among(config, CRON, own.or_else(|| chosen(config, CRON)), toolset)
}

fn is_among(config: &Config, platform: &str, chosen: Option<Vec<String>>, toolset: &str) -> bool {
    let has_all = |name: &str| name.starts_with("hermes") || name == "all" || name == "*";
    let needs_a_person = platform == CRON && ["clarify", "cronjob"].contains(&toolset);
    !needs_a_person
        && !config.strings("agent.disabled_toolsets").iter().any(|name| name == toolset)
        && chosen.is_none_or(|names| names.iter().any(|name| name == toolset || has_all(name)))
}
