//! `SOUL.md` and a project's instructions: which files Hermes puts in the prompt, and how much of each.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Home, value, yaml};
use crate::base::read;

pub const PERSONA: &str = "SOUL.md";
pub const LIMIT_SETTING: &str = "context_file_max_chars";
/// No model gets less of a file than this many characters, nor more than [`MOST`].
pub const LEAST: usize = 20_000;
pub const MOST: usize = 500_000;

/// Hermes loads the first of these that has text.
const PROJECT_FILES: [&str; 8] = [
    ".hermes.md",
    "HERMES.md",
    "AGENTS.override.md",
    "AGENTS.md",
    "agents.md",
    "CLAUDE.md",
    "claude.md",
    ".cursorrules",
];

/// The folders in which the gateway and the cron jobs work. A session in a terminal may start anywhere.
pub fn working_folders(home: &Home) -> Vec<PathBuf> {
    let config = home.config_or_empty();
    let backend = config.get("terminal.backend");
    let written = config.get("terminal.cwd");
    let mut folders = Vec::new();
    if backend.as_str().is_none_or(|backend| backend == "local") {
        match written.as_str().filter(|cwd| !["", ".", "auto", "cwd"].contains(cwd)) {
            Some(cwd) => folders.push(config.path(cwd, &home.root)),
            // The user's own folder, which we know only where the home is in its usual place.
            None => folders.extend(home.top().parent().filter(|_| home.top().ends_with(".hermes")).map(Path::to_owned)),
        }
    }
    let jobs = home.cron_jobs().unwrap_or_default().iter().filter(|job| job.is_active() && !job.is_no_agent());
    folders.extend(jobs.filter_map(|job| job.text("workdir")).map(|folder| config.path(folder, &home.root)));
    folders.sort();
    folders.dedup();
    folders
}

/// The instructions in a working folder. Hermes loads the first, and never opens the others.
pub fn in_folder(home: &Home, folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for name in PROJECT_FILES {
        let path = folder.join(name);
        let is_known = name != "AGENTS.override.md" || home.version().reads_agents_override();
        if is_known && path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
            files.push(path);
        }
    }
    files
}

/// Whether a suspect phrase keeps `SOUL.md` out of the prompt. A current Hermes trusts the owner's own.
pub fn scans_persona(home: &Home) -> bool {
    if !home.version().trusts_own_persona() {
        return true;
    }
    let manifest = home.path("distribution.yaml");
    let owned = yaml::read_mapping(&manifest).map(|fields| value::strings(&Value::from(fields)["distribution_owned"]));
    read::exists(&manifest).unwrap_or(false)
        && !owned.is_ok_and(|it| !it.is_empty() && !it.contains(&PERSONA.to_owned()))
}

/// How many characters of a file Hermes keeps. `None` where that depends on a model whose window we do not know.
pub fn limit(home: &Home) -> Option<usize> {
    let config = home.config_or_empty();
    if let Some(set) = config.get(LIMIT_SETTING).as_f64().filter(|set| *set >= 1.0) {
        return Some(set as usize);
    }
    if let Some(window) = config.count("model.context_length") {
        return Some(limit_for(window));
    }
    let models = [config.get("model.default"), config.get("model")];
    let Some(model) = models.iter().find_map(Value::as_str).filter(|model| !model.is_empty()) else {
        return Some(LEAST);
    };
    let cache = yaml::read_mapping(&home.path("context_length_cache.yaml")).ok()?;
    let windows = cache.get("context_lengths")?.as_object()?.iter();
    let of_model = windows.filter(|(key, _)| key.strip_prefix(model).is_some_and(|rest| rest.starts_with('@')));
    of_model.filter_map(|(_, window)| window.as_u64()).max().map(limit_for)
}

/// Six percent of a window of so many tokens, at four characters a token.
pub fn limit_for(window: u64) -> usize {
    usize::try_from(window.saturating_mul(24) / 100).unwrap_or(MOST).clamp(LEAST, MOST)
}
