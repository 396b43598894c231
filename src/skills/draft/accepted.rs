//! Whether Hermes would take the text that a draft gives a skill. What it refuses, the agent could not patch again.

use std::path::Path;

use super::SkillsDraft;
use super::files::Edit;
use crate::base::error::{Error, Result};
use crate::hermes::index::LONGEST_DESCRIPTION;
use crate::hermes::library::{SKILL_FILE, Skill};
use crate::messages::{Message, msg};
use crate::skills::split::MOST_CHARS;
use crate::skills::split::outline::chars;

impl SkillsDraft<'_> {
    /// A fault that the file has now does not stand in the way of mending another.
    pub fn check_hermes_accepts(&self) -> Result<()> {
        for (path, file) in self.files.iter().filter(|(path, file)| file.edit == Edit::Written && !self.is_gone(path)) {
            let (Some(name), Some(new)) = (&file.skill, &file.content) else { continue };
            let old = file.was.clone().unwrap_or_default();
            let whole = self.cx.home.path(path);
            let size = chars(&String::from_utf8_lossy(new));
            let mut faults = Vec::new();
            if size > MOST_CHARS && new.len() > old.len() && chars(&String::from_utf8_lossy(&old)) <= MOST_CHARS {
                faults.push(msg!(
                    "accept-too-long",
                    "it would have {$size} characters, and the limit is 100,000",
                    size
                ));
            }
            if path.ends_with(SKILL_FILE) {
                let known = faults_of(&whole, old, name);
                faults.extend(faults_of(&whole, new.clone(), name).into_iter().filter(|fault| !known.contains(fault)));
            }
            if let Some(why) = faults.into_iter().next() {
                let fault = msg!("accept-refused", "Hermes would refuse the new text: {$why}", why);
                return Err(Error::new(fault).at(&whole).hint(msg!("accept-refused-hint", "change the plan")));
            }
        }
        Ok(())
    }
}

fn faults_of(file: &Path, content: Vec<u8>, name: &str) -> Vec<Message> {
    let skill = Skill::new(Path::new(""), file.parent().unwrap_or(file), Ok(content));
    let header = &skill.frontmatter;
    let mut faults = Vec::new();
    if header.fault.is_some() || header.repeated_key.is_some() || !header.fields.is_object() {
        faults.push(msg!("accept-frontmatter", "it does not start with valid frontmatter"));
    }
    if skill.name != name || header.get("name").is_null() {
        faults.push(msg!("accept-name", "its `name` must stay {$name}", name));
    }
    if header.description().is_none_or(|text| chars(&text) > LONGEST_DESCRIPTION) {
        faults.push(msg!("accept-description", "it needs a `description` of at most 1,024 characters"));
    }
    if skill.text.get(header.body..).unwrap_or_default().trim().is_empty() {
        faults.push(msg!("accept-empty", "it has no text after the frontmatter"));
    }
    faults
}
