//! Whether the agent can open a file of its own home.

use super::channels::Channels;
use super::{Home, tool_sizes};
use crate::messages::{Message, msg};

/// Why the agent could not read a file beside its memory, if it could not.
pub fn obstacle(home: &Home) -> Option<Message> {
    let config = home.config_or_empty();
    // Its file tools run where its terminal runs, and a remote backend is sent nothing of `memories/`.
    if let Some(backend) = remote_backend(home) {
        return Some(msg!("access-remote", "its terminal runs on {$backend}, away from this home", backend));
    }
    let channels = Channels::of(home);
    for platform in channels.platforms().iter().map(String::as_str).chain(["cli"]) {
        if !["file", "terminal"].iter().any(|toolset| tool_sizes::is_on(config, platform, toolset)) {
            return Some(msg!("access-no-tools", "it has no file or terminal tools on {$platform}", platform));
        }
    }
    None
}

/// Where the agent's terminal runs, unless that is this machine.
pub fn remote_backend(home: &Home) -> Option<String> {
    let backend = home.config_or_empty().get("terminal.backend").as_str().map(str::to_owned);
    let backend = backend.or_else(|| Some(home.env().ok()?.get("TERMINAL_ENV")?.to_owned()));
    backend.filter(|name| !["", "local"].contains(&name.trim().to_lowercase().as_str()))
}
