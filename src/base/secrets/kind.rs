//! What a secret looks like.

use crate::messages::{Message, msg};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    PrivateKey,
    ApiKey,
    GitToken,
    SlackToken,
    CloudKey,
    TelegramToken,
    WebToken,
    BearerToken,
    Webhook,
    PasswordInUrl,
    TokenInUrl,
    KeyInUrl,
    PasswordInHeader,
    Cookie,
    PasswordOrKey,
    FromEnv,
}

impl Kind {
    /// A noun phrase, to be an argument of a message.
    pub fn message(self) -> Message {
        match self {
            Self::PrivateKey => msg!("secret-private-key", "a private key"),
            Self::ApiKey => msg!("secret-api-key", "an API key"),
            Self::GitToken => msg!("secret-git-token", "a Git hosting token"),
            Self::SlackToken => msg!("secret-slack-token", "a Slack token"),
            Self::CloudKey => msg!("secret-cloud-key", "a cloud access key"),
            Self::TelegramToken => msg!("secret-telegram-token", "a Telegram bot token"),
            Self::WebToken => msg!("secret-web-token", "a JSON web token"),
            Self::BearerToken => msg!("secret-bearer-token", "a bearer token"),
            Self::Webhook => msg!("secret-webhook", "a webhook's address"),
            Self::PasswordInUrl => msg!("secret-password-in-url", "a password in a URL"),
            Self::TokenInUrl => msg!("secret-token-in-url", "a token in a URL"),
            Self::KeyInUrl => msg!("secret-key-in-url", "a key in a URL"),
            Self::PasswordInHeader => msg!("secret-password-in-header", "a password in a header"),
            Self::Cookie => msg!("secret-cookie", "a cookie"),
            Self::PasswordOrKey => msg!("secret-password-or-key", "a password or key"),
            Self::FromEnv => msg!("secret-from-env", "a secret from .env"),
        }
    }
}
