//! All that loads a skill by name or reaches into its folder: Hermes's own code, its settings, and cron jobs.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::hold::{Hold, UsedBy};
use super::mentions::has_path_into;
use crate::base::error::Result;
use crate::base::read;
use crate::base::text::slashed;
use crate::hermes::library::Skill;
use crate::hermes::{Home, bundles, config, cron, value, yaml};

/// The skills that Hermes's own code loads by name: for `/plan`, its own manual, and the stages of a kanban swarm.
const LOADED_BY_HERMES: [&str; 5] = ["plan", "hermes-agent", "humanizer", "requesting-code-review", "sdlc-review"];
/// Beside `config.yaml`, the files with settings that can name skills.
const SETTINGS_FILES: [&str; 2] = ["gateway.json", "webhook_subscriptions.json"];

pub struct Dependents {
    all: Vec<Dependent>,
    /// By the last part of a name: each dependent that uses such a name, and how it spells it.
    named: HashMap<String, Vec<(usize, String)>>,
    /// The folders that other profiles take skills from, each with the profile's name.
    shared: Vec<(PathBuf, String)>,
}

/// A cron job, paused or not, or a file of settings.
struct Dependent {
    name: UsedBy,
    /// Where its scripts and its working folder really are.
    places: Vec<PathBuf>,
    /// Text that may spell out a path into a skill.
    text: String,
}

impl Dependents {
    pub fn read(home: &Home) -> Result<Self> {
        let mut dependents = Self { all: Vec::new(), named: HashMap::new(), shared: shared_folders(home) };
        for job in home.cron_jobs()? {
            dependents.add(job.skills(), Dependent::job(job, home));
        }
        for file in settings_files(home)? {
            let Some(bytes) = read::bytes(&home.path(&file), read::DATA_LIMIT)? else { continue };
            let text = String::from_utf8_lossy(&bytes);
            let names = skills_named_in(&text);
            let text = text.replace('\\', "/").replace("//", "/");
            dependents.add(names, Dependent { name: UsedBy::File(slashed(&file)), places: Vec::new(), text });
        }
        Ok(dependents)
    }

    fn add(&mut self, names: Vec<String>, dependent: Dependent) {
        for name in names {
            let last = name.rsplit(['/', '\\', ':']).find(|part| !matches!(*part, "" | "SKILL.md")).unwrap_or_default();
            self.named.entry(last.to_owned()).or_default().push((self.all.len(), name));
        }
        self.all.push(dependent);
    }

    /// Each dependent that names the skill, and its spelling.
    fn naming<'a>(&'a self, skill: &'a Skill) -> impl Iterator<Item = (&'a Dependent, &'a str)> {
        let last_of_name = skill.name.rsplit(['/', '\\', ':']).next().unwrap_or_default();
        let candidates = [last_of_name, &skill.folder].into_iter().filter_map(|key| self.named.get(key)).flatten();
        let matching = candidates.filter(|(_, spelling)| skill.answers_to(spelling));
        matching.filter_map(|(index, spelling)| Some((self.all.get(*index)?, spelling.as_str())))
    }

    /// Whether a cron job names it in the one way that Hermes's curator recognises.
    pub fn is_named_by_cron(&self, skill: &Skill) -> bool {
        self.naming(skill).any(|(dependent, spelling)| {
            matches!(dependent.name, UsedBy::CronJob(_)) && spelling.trim_start_matches('/') == skill.name
        })
    }

    /// Whether something tells it from a namesake by its folder.
    pub fn names_by_path(&self, skill: &Skill) -> bool {
        self.naming(skill).any(|(_, spelling)| spelling.contains(['/', '\\', ':']))
    }

    /// What loads it by name, as a reason to keep it.
    pub fn loading(&self, skill: &Skill) -> Option<Hold> {
        if let Some((dependent, spelling)) = self.naming(skill).next() {
            return Some(Hold::Loaded { by: dependent.name.clone(), spelling: spelling.to_owned() });
        }
        is_loaded_by_hermes(skill).then_some(Hold::LoadedByHermes)
    }

    /// What uses its files, as a reason to keep it. `real_dir` is its folder with links resolved.
    pub fn using_files(&self, skill: &Skill, real_dir: &Path) -> Option<Hold> {
        if let Some(dependent) = self.all.iter().find(|dependent| dependent.leads_into(skill, real_dir)) {
            return Some(Hold::FilesUsed { by: dependent.name.clone() });
        }
        let (_, profile) = self.shared.iter().find(|(folder, _)| real_dir.starts_with(folder))?;
        Some(Hold::SharedWithProfile { profile: profile.clone() })
    }
}

impl Dependent {
    fn job(job: &cron::Job, home: &Home) -> Self {
        let (mut places, mut text) = (Vec::new(), job.text("prompt").unwrap_or_default().to_owned());
        for (key, base) in
            [("script", cron::SCRIPTS), ("monitor_script", cron::SCRIPTS), ("interpreter", ""), ("workdir", "")]
        {
            let Some(written) = job.text(key) else { continue };
            let path = home.config_or_empty().path(written, &home.path(base));
            places.extend(path.canonicalize().ok());
            text.extend(["\n", written, "\n"]);
            if base == cron::SCRIPTS
                && let Ok(Some(source)) = read::bytes(&path, read::TEXT_LIMIT)
            {
                text += &String::from_utf8_lossy(&source);
            }
        }
        Self { name: UsedBy::CronJob(job.label().to_owned()), places, text: text.replace('\\', "/") }
    }

    fn leads_into(&self, skill: &Skill, real_dir: &Path) -> bool {
        self.places.iter().any(|place| place.starts_with(real_dir)) || has_path_into(&self.text, skill)
    }
}

pub fn is_loaded_by_hermes(skill: &Skill) -> bool {
    LOADED_BY_HERMES.contains(&skill.name.as_str())
}

/// The files with settings that can name skills. Some may not exist.
pub fn settings_files(home: &Home) -> Result<Vec<PathBuf>> {
    let bundles = read::names(&home.path(bundles::FOLDER))?.into_iter();
    let bundles = bundles.filter(|name| name.ends_with(".yaml") || name.ends_with(".yml"));
    let files = [config::FILE].into_iter().chain(SETTINGS_FILES).map(PathBuf::from);
    Ok(files.chain(bundles.map(|name| Path::new(bundles::FOLDER).join(name))).collect())
}

/// The skills that a file of settings names, wherever in it they stand: Hermes and its plugins bind skills to
/// channels, topics, webhooks and bundles, each under a key of its own making.
pub fn skills_named_in(text: &str) -> Vec<String> {
    fn collect(settings: &Value, names: &mut Vec<String>) {
        match settings {
            Value::Array(items) => items.iter().for_each(|item| collect(item, names)),
            Value::Object(fields) => {
                for (key, field) in fields {
                    let names_skills = matches!(key.as_str(), "skill" | "skills" | "auto_load") && !field.is_object();
                    // A quick command can be another name for a skill's slash command.
                    let is_alias = key == "target" && settings["type"] == "alias";
                    if names_skills || is_alias {
                        let written = value::strings(field);
                        let words = written.iter().flat_map(|name| name.split([',', ' ']).chain([name.as_str()]));
                        names.extend(words.filter(|word| !word.is_empty()).map(str::to_owned));
                    }
                    collect(field, names);
                }
            }
            _ => {}
        }
    }

    let text = text.trim_start_matches('\u{feff}');
    let Some(settings) = read::parse_json(text.as_bytes()).or_else(|| yaml::parse(text).ok()) else {
        // In a damaged file, any word may be the name of a skill.
        let words = text.split(|c: char| !c.is_alphanumeric() && !"-_./".contains(c));
        return words.filter(|word| !word.is_empty()).map(str::to_owned).collect();
    };
    let mut names = Vec::new();
    collect(&settings, &mut names);
    names
}

fn shared_folders(home: &Home) -> Vec<(PathBuf, String)> {
    let profiles = home.top().join("profiles");
    let named = read::names(&profiles).unwrap_or_default().into_iter().map(|name| (profiles.join(&name), name));
    let mut shared = Vec::new();
    for (root, name) in
        named.chain([(home.top().to_owned(), "default".to_owned())]).filter(|(root, _)| *root != home.root)
    {
        let settings = Value::from(yaml::read_mapping(&root.join(config::FILE)).unwrap_or_default());
        for written in value::strings(value::at(&settings, "skills.external_dirs")) {
            let folder = home.config_or_empty().path(&written, &root).canonicalize();
            shared.extend(folder.ok().map(|folder| (folder, name.clone())));
        }
    }
    shared
}
