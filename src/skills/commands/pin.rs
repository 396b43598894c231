//! `pin` and `unpin`.

use serde_json::json;

use super::names::one_of_each_name;
use crate::base::error::Result;
use crate::change::Plan;
use crate::hermes::value;
use crate::job::{Context, Proposal};
use crate::messages::{Message, msg};

pub fn pin(cx: Context<'_>, names: &[String], pinned: bool) -> Result<Proposal> {
    let usage = cx.home.usage()?;
    let plan = Plan::new(if pinned {
        msg!("commands-pin-title", "pin {$names}", names = names.join(" "))
    } else {
        msg!("commands-unpin-title", "unpin {$names}", names = names.join(" "))
    });
    let mut proposal = Proposal { plan, ..Proposal::default() };
    for skill in one_of_each_name(cx.home, names)? {
        let name = skill.name.as_str();
        // Hermes looks for a pin under the name alone; we honour one under any key.
        let mut keys = if pinned { vec![name] } else { usage.keys(skill) };
        keys.retain(|key| usage.record(key).is_some_and(|record| value::truthy(&record["pinned"])) != pinned);
        if keys.is_empty() {
            continue;
        }
        for key in keys {
            proposal.plan.set_record(usage, key, cx.now, json!({"pinned": pinned}));
        }
        if pinned {
            proposal.plan.action("pin", name);
            proposal.preview.push(msg!("commands-would-pin", "Would pin {$name}", name));
            proposal.done.push(msg!("commands-pinned", "Pinned {$name}", name));
        } else {
            proposal.plan.action("unpin", name);
            proposal.preview.push(msg!("commands-would-unpin", "Would unpin {$name}", name));
            proposal.done.push(msg!("commands-unpinned", "Unpinned {$name}", name));
        }
    }
    if proposal.plan.is_empty() {
        let names = Message::list(names.iter().map(Message::text));
        return Ok(Proposal::nothing_to_do(if pinned {
            msg!("commands-already-pinned", "{$names}: already pinned", names)
        } else {
            msg!("commands-not-pinned", "{$names}: not pinned", names)
        }));
    }
    Ok(proposal)
}
