//! Toolsets whose descriptions are in every prompt, and whose tools are never called.

use crate::base::error::Result;
use crate::base::text::quote;
use crate::cost::prompt::{self, Toolset};
use crate::cost::{Audit, amounts};
use crate::finding::{Finding, Fix, FixKind, Impact, Rule};
use crate::hermes::edit::HermesEdit;
use crate::hermes::state_db::history::Traffic;
use crate::hermes::state_db::{self, CRON};
use crate::hermes::{Home, config, value};
use crate::messages::{Message, count, msg};
use crate::skills::loads::SkillLoads;

pub static RULE: Rule = Rule {
    id: "cost-toolset-unused",
    impact: Impact::Cost,
    title: "Toolsets that are never called",
    why: "Their descriptions are paid for in every prompt.",
    explanation: "In at least 30 days of conversations on a platform, or of cron jobs, no tool of these toolsets was \
                  called. The fix switches them off there. The agent then cannot use them, so `fix --all` leaves it out.",
    example: "No cron job has ever delegated, yet each run sends 6 KB that describe how to.",
    fix: Some("switch them off"),
    ..Rule::USUAL
};

/// The agent is of little use without these, and other tools call them unseen.
const ESSENTIAL: [&str; 6] = ["file", "terminal", "skills", "memory", "web", "vision"];
/// A smaller saving is not worth losing a tool for.
const LEAST_TOKENS_A_WEEK: u64 = 20_000;

pub fn check(audit: &mut Audit<'_>) -> Result<()> {
    let cx = audit.cx;
    let history = audit.history()?;
    for (platform, traffic) in history.platforms.iter().filter(|(name, _)| !name.is_empty()) {
        if !Traffic::covers((traffic.first, traffic.last), cx.settings.cost.unused_days, cx.now)
            || (platform == CRON && !has_job_with_default_tools(cx.home)?)
        {
            continue;
        }
        cx.home.config()?;
        let recorded = state_db::prompt::last_before(&cx.home.root, platform, cx.now)?;
        let needed = needed_by_skills(cx.home)?;
        // A subagent has its parent's tools, and its session does not say whose.
        let called: Vec<_> =
            [Some(traffic), history.platforms.get("")].iter().flatten().flat_map(|it| it.tools.keys()).collect();
        let mut unused = prompt::toolsets_on(cx.home, platform, recorded.as_ref(), Some(history));
        unused.retain(|Toolset { name, is_certain, .. }| {
            let is_this = |other: &String| other == name || prompt::is_in(cx.home, name, other);
            *is_certain && !ESSENTIAL.contains(name) && !called.iter().copied().chain(&needed).any(is_this)
        });
        unused.sort_by_key(|toolset| std::cmp::Reverse(toolset.bytes));
        let bytes = unused.iter().map(|toolset| toolset.bytes).sum();
        let tokens = audit.tokens_a_week(bytes, Some(platform));
        let names: Vec<_> = unused.iter().map(|toolset| toolset.name).collect();
        let finding = finding(cx.home, platform, &names, bytes, (cx.now - traffic.first).num_days());
        audit.raise_from(finding.amount(tokens).data("tokens_a_week", tokens), tokens, LEAST_TOKENS_A_WEEK);
    }
    Ok(())
}

fn finding(home: &Home, platform: &str, toolsets: &[&str], bytes: usize, days: i64) -> Finding {
    let size = amounts::kilobytes(bytes);
    let days = count::days(days);
    let names = Message::some_of(toolsets, 8);
    let message = msg!(
        "cost-toolset-unused",
        "toolsets not called on {$platform} in {$days} add about {$size} to each prompt there: {$names}",
        platform,
        days,
        size,
        names
    );
    let command = format!("tools disable --platform {} {}", quote(platform), toolsets.join(" "));
    let mut finding = Finding::new(&RULE, platform, message)
        .name(platform)
        .path(config::FILE)
        .hint_command(home.hermes_command(&command));
    let summary = msg!("cost-fix-toolsets", "switch them off on {$platform}", platform);
    finding.fix = HermesEdit::switch_off_toolsets(home, platform, toolsets)
        .map(|edit| Fix::in_hermes(FixKind::Choice, summary, edit));
    finding.data("toolsets", toolsets).data("bytes", bytes)
}

/// The platform's setting does not touch a job that has a list of its own.
fn has_job_with_default_tools(home: &Home) -> Result<bool> {
    let mut with_model = home.cron_jobs()?.iter().filter(|job| job.is_active() && !job.is_no_agent());
    Ok(with_model.any(|job| !value::truthy(&job.0["enabled_toolsets"])))
}

/// The tools and toolsets without which Hermes would hide a skill that is in use.
fn needed_by_skills(home: &Home) -> Result<Vec<String>> {
    let usage = home.usage()?;
    let loads = SkillLoads::read(home)?;
    let mut needed = Vec::new();
    for skill in home.library().iter() {
        let conditions = skill.frontmatter.get("metadata");
        let required = ["hermes.requires_toolsets", "hermes.requires_tools"]
            .map(|key| value::strings(value::at(conditions, key)))
            .concat();
        if !required.is_empty() && loads.added_to(usage.activity(skill), skill).uses > 0 {
            needed.extend(required);
        }
    }
    Ok(needed)
}
