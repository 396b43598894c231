//! A memory provider that Hermes cannot load, or that keeps its facts in another profile.
//!
//! A provider can come with Hermes, lie in `plugins/`, or be a Python package, and we cannot always see which. So it is
//! called gone only where something shows that.

use std::path::{Path, PathBuf};

use super::Audit;
use crate::base::error::Result;
use crate::base::read;
use crate::base::text::{excerpt, operand, slashed};
use crate::finding::{Finding, Fix, FixKind, Impact, Rule, Severity};
use crate::hermes::config::{self, Config};
use crate::hermes::edit::HermesEdit;
use crate::hermes::{Home, cron};
use crate::messages::{Message, msg};

pub static RULE: Rule = Rule {
    id: "memory-provider",
    severity: Severity::Error,
    impact: Impact::Harm,
    title: "A memory provider that is gone, or shared",
    why: "The agent goes on without what it had remembered there.",
    explanation: "Hermes cannot load the plugin that `memory.provider` names: it is a dead link, has gone, is in \
                  the wrong folder, is switched off, or failed when Hermes last started it. It is a warning if the \
                  provider's store is in another profile, as after a profile was cloned or renamed.",
    example: "An update replaced Hermes's Python environment, and `plugins/recallbox` links into the old one.",
    fix: Some("give this profile its own store"),
    ..Rule::USUAL
};

/// Hermes came with these, and a later one installs them again by itself.
const ONCE_BUNDLED: [&str; 8] =
    ["byterover", "hindsight", "holographic", "honcho", "mem0", "openviking", "retaindb", "supermemory"];
const LOG_BYTES_READ: u64 = 1 << 20;

/// `None` where the two memory files are all.
pub fn name(config: &Config) -> Option<String> {
    let name = config.get("memory.provider").as_str()?.trim().to_owned();
    (!["", "default", "builtin", "built-in", "none"].contains(&name.to_lowercase().as_str())).then_some(name)
}

pub fn check(audit: &mut Audit<'_>) -> Result<()> {
    let home = audit.cx.home;
    let config = home.config()?;
    let Some(name) = name(config) else { return Ok(()) };
    if is_package(&home.path("plugins").join(&name)) {
        audit.memo.provider = Some(name.clone());
    }
    let was_there = audit.memo.provider.as_ref() == Some(&name);
    if let Some((cause, hint)) = not_loaded(home, config, &name, was_there) {
        let provider = excerpt(&name, 40);
        let message =
            msg!("stray-provider", "The memory provider {$provider} is not loaded: {$cause}", provider, cause);
        audit.outcome.findings.push(
            Finding::new(&RULE, "memory.provider", message)
                .standing_alone()
                .identity(&name)
                .path(config::FILE)
                .hint(hint),
        );
    }
    audit.outcome.findings.extend(shared_store(home, config, &name));
    Ok(())
}

fn is_package(folder: &Path) -> bool {
    !matches!(folder.join("__init__.py").try_exists(), Ok(false))
}

/// The cause, and what to do.
fn not_loaded(home: &Home, config: &Config, name: &str, was_there: bool) -> Option<(Message, Message)> {
    if !is_package(&home.path("plugins").join(name)) {
        if let Some(cause) = why_missing(home, name, was_there) {
            let setup = home.hermes_command("memory setup");
            return Some((cause, msg!("stray-provider-hint", "install it again, then: {$setup}", setup)));
        }
    } else if home.version().can_disable_memory_provider() && config.strings("plugins.disabled").contains(&name.into())
    {
        let enable = home.hermes_command(&format!("plugins enable {}", operand(name)));
        return Some((msg!("stray-provider-disabled", "it is in `plugins.disabled`"), Message::text(enable)));
    }
    let cause = msg!("stray-provider-failed", "Hermes logged \"{$line}\"", line = logged_failure(home, name)?);
    Some((cause, Message::text(home.hermes_command("memory status"))))
}

/// For a provider that is not in `plugins/`.
fn why_missing(home: &Home, name: &str, was_there: bool) -> Option<Message> {
    let plugin = Path::new("plugins").join(name);
    if home.path(format!("cache/left-core-{name}.failed")).exists() {
        return Some(msg!("stray-provider-not-installed", "Hermes no longer comes with it, and failed to install it"));
    }
    let bundled = home.top().join("hermes-agent/plugins/memory");
    let may_be_bundled = if bundled.is_dir() { is_package(&bundled.join(name)) } else { ONCE_BUNDLED.contains(&name) };
    if may_be_bundled || is_python_package(home, name) {
        return None;
    }
    if let Some((link, target)) = read::broken_link(&home.root, &plugin) {
        let link = slashed(&link);
        return Some(msg!(
            "stray-provider-link",
            "{$link} links to {$target}, which is gone",
            link,
            target = slashed(&target)
        ));
    }
    let wrong_places = [home.path("plugins/memory").join(name), home.top().join(&plugin)];
    if let Some(place) = wrong_places.iter().find(|place| is_package(place)) {
        let place = slashed(home.relative(place));
        return Some(msg!("stray-provider-misplaced", "it is in {$place}, where Hermes does not look", place));
    }
    (was_there || bundled.is_dir()).then(|| msg!("stray-provider-gone", "its plugin is not installed"))
}

/// Whether a package in one of Hermes's Python environments offers it, which 0.19 does not ask.
fn is_python_package(home: &Home, name: &str) -> bool {
    if !home.version().may_load_providers_from_packages() {
        return false;
    }
    let environments = ["hermes-agent/venv", "hermes-agent/.venv", "installs"].map(|it| home.top().join(it));
    let walks = environments.iter().flat_map(|folder| {
        walkdir::WalkDir::new(folder).max_depth(10).into_iter().filter_entry(|entry| {
            let is_package = entry.path().parent().is_some_and(|above| above.ends_with("site-packages"));
            !is_package || entry.path().extension().is_some_and(|it| it == "dist-info")
        })
    });
    walks.flatten().filter(|entry| entry.file_name() == "entry_points.txt").any(|entry| {
        let text = cron::head(entry.path()).ok().flatten().unwrap_or_default();
        text.contains("hermes_agent.memory_providers")
            && text.lines().any(|line| line.split('=').next().map(str::trim) == Some(name))
    })
}

/// The last thing that Hermes logged about starting it, if that was a failure.
fn logged_failure(home: &Home, name: &str) -> Option<String> {
    let log = read::tail(&home.path("logs/agent.log"), LOG_BYTES_READ).ok()?;
    let about = format!("emory provider '{name}'");
    for line in String::from_utf8_lossy(&log).lines().rev().filter(|line| line.contains(&about)) {
        if line.ends_with("' activated") {
            return None;
        }
        if ["Failed to load", "reports unavailable", "no provider instance"].iter().any(|words| line.contains(words)) {
            let words = line.split_once(": ").map_or(line, |(_, words)| words);
            return Some(excerpt(words.split(" — ").next()?.trim_start_matches("⚠ "), 120));
        }
    }
    None
}

/// `hermes memory setup` writes the profile's own path into the config, and a clone or a rename keeps it.
fn shared_store(home: &Home, config: &Config, name: &str) -> Option<Finding> {
    let plugin = if name == "holographic" { "hermes-memory-store" } else { name };
    for section in [format!("plugins.{plugin}"), format!("memory.{name}")] {
        for (key, value) in config.get(&section).as_object().into_iter().flatten() {
            let is_store = ["db_path", "data_dir"].contains(&key.as_str());
            let Some(written) = value.as_str().filter(|it| is_store && !it.contains("HERMES_HOME")) else { continue };
            let Some((profile, inside)) = profile_of(home, &config.path(written, "".as_ref())) else { continue };
            if profile == home.profile_name() {
                continue;
            }
            let key = format!("{section}.{key}");
            let message = msg!(
                "stray-store-shared",
                "This profile's memory provider keeps its facts in the profile {$profile}: {$path}",
                profile,
                path = excerpt(written, 80)
            );
            // Only this one is known to expand the variable, which then also holds for the next clone.
            let root = if name == "holographic" { Path::new("$HERMES_HOME") } else { &home.root };
            let own = slashed(&root.join(inside));
            let hint = msg!("stray-store-hint", "set {$key} to {$own}", key = &key, own = &own);
            let summary = msg!("stray-fix-store", "use this profile's own store; the facts in the other stay there");
            let fix =
                HermesEdit::setting(home, &key, own.into()).map(|it| Fix::in_hermes(FixKind::Choice, summary, it));
            let finding = Finding::new(&RULE, key, message).path(config::FILE).severity(Severity::Warning).hint(hint);
            return Some(Finding { fix, ..finding.standing_alone() });
        }
    }
    None
}

/// The profile that a path is in, which may no longer exist, and the path from there.
fn profile_of(home: &Home, path: &Path) -> Option<(String, PathBuf)> {
    let inside = path.strip_prefix(home.top()).ok()?;
    let Ok(inside) = inside.strip_prefix("profiles") else { return Some(("default".to_owned(), inside.to_owned())) };
    let mut parts = inside.iter();
    Some((parts.next()?.to_string_lossy().into_owned(), parts.collect()))
}
