//! Who may use `/upkeep`.
//!
//! Hermes has refused strangers before we are called. But a reply shows and changes private things, and those whom
//! Hermes lets in may be a family or a team. So we serve the briefing's chat, Hermes's admins, and the one person of a
//! home that lets in nobody else. Whatever we cannot tell counts against the sender.

use serde::Deserialize;

use crate::base::error::{Error, Result};
use crate::hermes::locate::Location;
use crate::hermes::{Home, access, channels};
use crate::messages::msg;
use crate::run::own_chat::OwnChat;
use crate::schedule::destination;

/// As the plugin passes it on. It is empty where Hermes did not tell.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Sender {
    platform: String,
    chat_id: String,
    chat_type: String,
    user_id: String,
    /// Set by a gateway that serves several profiles.
    pub profile: Option<String>,
}

impl Sender {
    pub fn parse(json: &str) -> serde_json::Result<Self> {
        serde_json::from_str(json)
    }

    /// `gateway` is the home that has the plugin, and `home` the one that the message is for. Often they are the same.
    pub fn check(&self, gateway: &Home, home: &Home) -> Result<()> {
        let is_known = !self.platform.is_empty();
        let is_admin = access::admins(home, &self.platform, &self.chat_type).contains(&self.user_id);
        let is_only_user = [gateway, home].into_iter().all(|home| match access::everybody(home).as_deref() {
            Some([only]) => !is_known || only.eq_ignore_ascii_case(&self.user_id),
            Some([]) => !is_known,
            _ => false,
        });
        if is_only_user || (is_known && (is_admin || self.is_in_chat_of_briefing(home))) {
            return Ok(());
        }
        if is_known {
            let fault = msg!("reply-refused", "/upkeep is only for the chat that gets the briefing, and for admins");
            return Err(Error::new(fault));
        }
        let fault = msg!("reply-unknown-sender", "Hermes lets several people in, and did not say who sent this");
        Err(Error::new(fault).hint(msg!("reply-unknown-sender-hint", "use `hermes-upkeep reply` in a terminal")))
    }

    fn is_in_chat_of_briefing(&self, home: &Home) -> bool {
        if let Some(chats) = destination::chats_of_round(home) {
            return self.is_in(&chats, home);
        }
        let top = Home::new(Location::at(home.top().to_owned()));
        let Some(chats) = destination::chats_of_round(&top) else { return false };
        match OwnChat::of(home, &top) {
            Some(own) => self.is_in(own.platform.as_slice(), home),
            None => self.is_in(&chats, &top),
        }
    }

    /// Each of `targets` is `platform` for the home channel, `platform:chat` or `platform:chat:thread`.
    fn is_in(&self, targets: &[String], home: &Home) -> bool {
        targets.iter().any(|target| {
            let (platform, named) = target.split_once(':').unwrap_or((target, ""));
            let chat = if named.is_empty() { channels::home_channel(home, platform) } else { Some(named.to_owned()) };
            let is_this_chat = chat.is_some_and(|chat| {
                chat.eq_ignore_ascii_case(&self.chat_id) || chat.rsplit_once(':').is_some_and(|it| it.0 == self.chat_id)
            });
            platform.eq_ignore_ascii_case(&self.platform) && !self.chat_id.is_empty() && is_this_chat
        })
    }
}
