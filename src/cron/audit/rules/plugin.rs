//! Our plugin, once `setup` has installed it, has stopped answering.

use crate::cron::audit::Audit;
use crate::cron::plugin;
use crate::finding::{Finding, Impact, Rule};
use crate::messages::msg;

pub static RULE: Rule = Rule {
    id: "upkeep-plugin-broken",
    impact: Impact::Harm,
    title: "The /upkeep plugin does not work",
    why: "Replies that begin with /upkeep get no answer.",
    explanation: "The plugin that `setup` installed is switched off, changed or gone, Hermes could not load it, or the \
                  program that it runs has moved. Run `hermes-upkeep setup` again, with `--no-plugin` to do without it.",
    example: "An update of Hermes emptied `plugins.enabled`.",
    ..Rule::USUAL
};

pub fn check(audit: &mut Audit<'_>) {
    let home = audit.cx.home;
    // A config that cannot be read has a finding of its own.
    if home.config().is_ok()
        && let Some(fault) = plugin::fault(home)
    {
        let message = msg!("plugin-broken", "/upkeep does not work in the chat: {$fault}", fault);
        let finding = Finding::new(&RULE, "plugin", message).name("/upkeep").path(plugin::FOLDER);
        audit.raise(finding.hint_command(home.top_command("hermes-upkeep setup")));
    }
}
