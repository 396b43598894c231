//! Who hears a cron job: its `deliver` targets, and the home channels that they fall back on.

use std::path::PathBuf;

use super::cron::Job;
pub use super::platforms::{PLATFORMS, targets};
use super::{Home, value};

/// Platforms whose home channel is by default the one that they listen on, and the variable that names it.
const OWN_CHANNELS: [(&str, &str); 3] = [("irc", "IRC_CHANNEL"), ("ntfy", "NTFY_TOPIC"), ("buzz", "BUZZ_CHANNELS")];
/// The places in `config.yaml` under which a platform may have its settings.
pub const CONFIG_BLOCKS: [&str; 3] = ["platforms", "gateway.platforms", "gateway"];

/// The target that posts to the chat of a profile's own bot: `bot-chat`, or `bot-chat:PROFILE`.
pub const BOT_CHAT: &str = "bot-chat";

/// The targets that are no platform.
pub const KEYWORDS: [&str; 4] = ["local", "origin", "all", BOT_CHAT];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reach {
    Somebody,
    /// `local`: the output is only saved.
    Local,
    /// `origin`, for a job that came from no chat, in a home with no home channel.
    NoOrigin,
    /// This platform, or `all`, has no home channel.
    NoChannel(String),
    /// `bot-chat`, of a profile that does not exist or in a Hermes that has none.
    NoBotChat,
}

pub struct Channels {
    /// The platforms that have a home channel.
    platforms: Vec<String>,
    /// The platforms that the home's settings mention, with or without a channel: those of plugins too.
    mentioned: Vec<String>,
    /// The folder of profiles, if Hermes may have bot chats.
    bot_profiles: Option<PathBuf>,
}

/// The variable that holds a platform's home channel.
pub fn variable(platform: &str) -> String {
    match platform {
        "email" => "EMAIL_HOME_ADDRESS".to_owned(),
        "matrix" => "MATRIX_HOME_ROOM".to_owned(),
        other => format!("{}_HOME_CHANNEL", other.to_uppercase()),
    }
}

/// The id of the chat that `/sethome` chose on a platform.
pub fn home_channel(home: &Home, platform: &str) -> Option<String> {
    // The gateway also takes variables from the top level of `config.yaml`.
    let mut places = vec![variable(platform)];
    if platform == "qqbot" {
        places.push("QQ_HOME_CHANNEL".to_owned());
    }
    // The scheduler of an older Hermes reads only that variable.
    if home.version().may_have_current_cron() {
        places.extend(CONFIG_BLOCKS.map(|block| format!("{block}.{platform}.home_channel.chat_id")));
        places.extend(OWN_CHANNELS.iter().filter(|own| own.0 == platform).map(|own| own.1.to_owned()));
    }
    places.iter().find_map(|place| {
        let in_config = Some(home.config_or_empty().get(place)).filter(value::truthy);
        home.env().ok().and_then(|env| env.lookup(place)).or(in_config.as_ref().map(value::display))
    })
}

impl Channels {
    pub fn of(home: &Home) -> Self {
        let env = home.env().cloned().unwrap_or_default();
        let mut configured = Vec::new();
        for block in ["platforms", "gateway.platforms", "platform_toolsets"] {
            let block = home.config_or_empty().get(block);
            configured.extend(block.as_object().into_iter().flat_map(|platforms| platforms.keys().cloned()));
        }

        // A plugin can add a platform. `qq` is none, but the older name of `qqbot`.
        let named = env.keys().filter_map(|key| key.strip_suffix("_HOME_CHANNEL")).map(str::to_lowercase);
        let mut platforms = Vec::new();
        for platform in PLATFORMS.map(str::to_owned).into_iter().chain(named).chain(configured.clone()) {
            if platform != "qq" && !platforms.contains(&platform) && home_channel(home, &platform).is_some() {
                platforms.push(platform);
            }
        }

        let mut mentioned = configured;
        mentioned.extend(env.keys().filter_map(|key| key.split('_').next()).map(str::to_lowercase));
        mentioned.extend(home.version().may_have_rooms().then(|| "room".to_owned()));
        let bot_profiles = home.version().may_have_current_cron().then(|| home.top().join("profiles"));
        Self { platforms, mentioned, bot_profiles }
    }

    fn has_bot_chat(&self, profile: &str) -> bool {
        let exists = |profiles: &PathBuf| matches!(profile, "" | "default") || profiles.join(profile).is_dir();
        self.bot_profiles.as_ref().is_some_and(exists)
    }

    /// Whether the part of a target before its colon means anything to Hermes, as far as the home shows.
    pub fn knows(&self, platform: &str) -> bool {
        let platform = platform.trim().to_lowercase();
        PLATFORMS.iter().chain(&KEYWORDS).any(|known| *known == platform)
            || self.platforms.iter().chain(&self.mentioned).any(|known| *known == platform)
    }

    /// Those that have a home channel.
    pub fn platforms(&self) -> &[String] {
        &self.platforms
    }

    pub fn first(&self) -> Option<&str> {
        self.platforms.first().map(String::as_str)
    }

    /// The platforms and chats that a job's targets stand for.
    pub fn destinations(&self, job: &Job) -> Vec<String> {
        let chat = value::display(value::at(&job.0, "origin.chat_id"));
        let spell = |target: String| match (&*target.to_lowercase(), job.origin()) {
            ("local", _) => Vec::new(),
            ("all", _) => self.platforms.clone(),
            (named, Some(origin)) if named == "origin" || named == origin => vec![format!("{origin}:{chat}")],
            ("origin", None) => self.platforms.iter().take(1).cloned().collect(),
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
                BOT_CHAT if self.has_bot_chat(chat.trim()) => return Reach::Somebody,
                BOT_CHAT => Reach::NoBotChat,
                "origin" if origin.is_none() && self.platforms.is_empty() => Reach::NoOrigin,
                "origin" => return Reach::Somebody,
                "all" if !self.platforms.is_empty() => return Reach::Somebody,
                _ if !chat.is_empty() || origin == Some(platform) || self.platforms.iter().any(|it| it == platform) => {
                    return Reach::Somebody;
                }
                _ => Reach::NoChannel(platform.to_owned()),
            };
        }
        reach
    }
}
