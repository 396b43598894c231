//! Who hears a cron job: its `deliver` targets, and the home channels that they fall back on.

use super::cron::Job;
use super::{Home, value};

/// The platforms that Hermes and its bundled plugins deliver to.
pub const PLATFORMS: [&str; 27] = [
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
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reach {
    Somebody,
    /// `local`: the output is only saved.
    Local,
    /// `origin`, for a job that came from no chat, in a home with no home channel.
    NoOrigin,
    /// This platform, or `all`, has no home channel.
    NoChannel(String),
}

/// The platforms that have a home channel.
pub struct Channels(Vec<String>);

/// The variable that holds a platform's home channel.
pub fn variable(platform: &str) -> String {
    match platform {
        "email" => "EMAIL_HOME_ADDRESS".to_owned(),
        "matrix" => "MATRIX_HOME_ROOM".to_owned(),
        other => format!("{}_HOME_CHANNEL", other.to_uppercase()),
    }
}

impl Channels {
    pub fn of(home: &Home) -> Self {
        let env = home.env().cloned().unwrap_or_default();
        // The gateway also takes variables from the top level of `config.yaml`.
        let is_set = |name: &str| env.lookup(name).is_some() || value::truthy(&home.config_or_empty().get(name));
        let mut platforms: Vec<_> = PLATFORMS.map(str::to_owned).into();
        let named = env.keys().filter_map(|key| key.strip_suffix("_HOME_CHANNEL")).map(str::to_lowercase);
        platforms.extend(named.filter(|platform| !PLATFORMS.contains(&platform.as_str())));
        platforms.retain(|platform| is_set(&variable(platform)));
        // `QQ_HOME_CHANNEL` is the older name.
        Self(platforms.into_iter().map(|platform| if platform == "qq" { "qqbot".into() } else { platform }).collect())
    }

    pub fn first(&self) -> Option<&str> {
        self.0.first().map(String::as_str)
    }

    /// The platforms and chats that a job's targets stand for.
    pub fn destinations(&self, job: &Job) -> Vec<String> {
        let chat = value::display(value::at(&job.0, "origin.chat_id"));
        let spell = |target: String| match (&*target.to_lowercase(), job.origin()) {
            ("local", _) => Vec::new(),
            ("all", _) => self.0.clone(),
            (named, Some(origin)) if named == "origin" || named == origin => vec![format!("{origin}:{chat}")],
            ("origin", None) => self.0.iter().take(1).cloned().collect(),
            _ => vec![target],
        };
        job.targets().into_iter().flat_map(spell).collect()
    }

    /// `origin` is the platform of the chat in which the job was made.
    pub fn reach(&self, targets: &[String], origin: Option<&str>) -> Reach {
        let mut reach = Reach::Local;
        for target in targets {
            let lower = target.to_lowercase();
            let (platform, chat) = lower.split_once(':').unwrap_or((&lower, ""));
            reach = match platform {
                "local" => continue,
                "origin" if origin.is_none() && self.0.is_empty() => Reach::NoOrigin,
                "origin" => return Reach::Somebody,
                "all" if !self.0.is_empty() => return Reach::Somebody,
                _ if !chat.is_empty() || origin == Some(platform) || self.0.iter().any(|it| it == platform) => {
                    return Reach::Somebody;
                }
                _ => Reach::NoChannel(platform.to_owned()),
            };
        }
        reach
    }
}

/// The targets in a comma-separated list.
pub fn targets(list: &str) -> Vec<String> {
    list.split(',').map(str::trim).filter(|target| !target.is_empty()).map(str::to_owned).collect()
}
