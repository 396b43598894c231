//! The names of the chat platforms, and lists of them.

/// The platforms that Hermes and its bundled plugins deliver to.
pub const PLATFORMS: [&str; 28] = [
    "telegram",
    "discord",
    "slack",
    "whatsapp",
    "whatsapp_cloud",
    "signal",
    "matrix",
    "mattermost",
    "email",
    "sms",
    "dingtalk",
    "feishu",
    "wecom",
    "wecom_callback",
    "weixin",
    "qqbot",
    "yuanbao",
    "bluebubbles",
    "homeassistant",
    "webhook",
    "irc",
    "teams",
    "ntfy",
    "google_chat",
    "line",
    "simplex",
    "photon",
    "buzz",
];

/// The targets in a comma-separated list.
pub fn targets(list: &str) -> Vec<String> {
    list.split(',').map(str::trim).filter(|target| !target.is_empty()).map(str::to_owned).collect()
}
