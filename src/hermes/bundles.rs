//! `skill-bundles/`: names that stand for several skills.

use super::cron::Job;
use super::library::Skill;
use super::{Home, value, yaml};
use crate::base::read;

pub const FOLDER: &str = "skill-bundles";

/// Whether the job loads the skill, by itself or in a bundle.
pub fn loads(home: &Home, job: &Job, skill: &Skill) -> bool {
    job.skills().iter().flat_map(|name| members(home, name)).any(|name| skill.answers_to(&name))
}

/// The skills that a job loads for one name on its list: those of the bundle of that name, or else that skill.
pub fn members(home: &Home, name: &str) -> Vec<String> {
    bundle(home, name).unwrap_or_else(|| vec![name.to_owned()])
}

pub fn bundle(home: &Home, name: &str) -> Option<Vec<String>> {
    let slug = |name: &str| name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase();
    read::folder(&home.path(FOLDER)).unwrap_or_default().iter().map(|entry| entry.path()).find_map(|path| {
        let fields = yaml::read_mapping(&path).unwrap_or_default();
        let named =
            fields.get("name").and_then(|name| name.as_str()).or(path.file_stem().and_then(|stem| stem.to_str()))?;
        (slug(named) == slug(name)).then(|| fields.get("skills").map(value::strings).unwrap_or_default())
    })
}
