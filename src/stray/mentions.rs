//! All that could send the agent, or a script, to a file. A file that is named there is read, wherever it lies.

use std::borrow::Cow;
use std::path::Path;

use crate::base::error::Result;
use crate::base::read;
use crate::base::text::slashed;
use crate::hermes::cron;
use crate::hermes::memory::Target;
use crate::job::JobContext;

/// More scripts than this are a program that somebody has unpacked there.
const MOST_SCRIPTS: usize = 500;

pub struct Mentions<'a> {
    /// What the owner or the agent wrote about this home, with `/` in every path.
    own: Vec<String>,
    /// Skills also speak of Hermes's folders in general, so here only the name of a file counts.
    skills: Vec<&'a str>,
}

impl<'a> Mentions<'a> {
    pub fn of(cx: &JobContext<'a>) -> Result<Self> {
        let home = cx.home;
        let mut mentions = Self { own: Vec::new(), skills: home.library().iter().map(|it| &*it.text).collect() };
        for target in Target::BOTH {
            mentions.add(&home.memory(target)?.text);
        }
        for job in home.cron_jobs()? {
            mentions.add(job.text("prompt").unwrap_or_default());
        }
        for file in ["SOUL.md", "AGENTS.md", ".hermes.md", "config.yaml"] {
            mentions.add_file(&home.path(file));
        }
        mentions.add_file(&home.path(&cx.settings.memory.context_file));
        for script in read::folder(&home.path(cron::SCRIPTS))?.iter().take(MOST_SCRIPTS) {
            mentions.add_file(&script.path());
        }
        Ok(mentions)
    }

    fn add(&mut self, text: &str) {
        self.own.push(text.replace('\\', "/"));
    }

    pub fn add_file(&mut self, path: &Path) {
        self.add(&cron::head(path).ok().flatten().unwrap_or_default());
    }

    pub fn has(&self, name: &str) -> bool {
        self.own.iter().map(String::as_str).chain(self.skills.iter().copied()).any(|text| text.contains(name))
    }

    /// Whether a file is named, or all of a folder that it is in: `memories/*.md`, `memories/YYYY-MM-DD.md`.
    pub fn covers(&self, file: &Path) -> bool {
        let name = file.file_name().map_or(Cow::Borrowed(""), |name| name.to_string_lossy());
        let mut folders = file.ancestors().skip(1).map(slashed).filter(|folder| !folder.is_empty());
        self.has(&name) || folders.any(|folder| self.own.iter().any(|text| names_all_of(text, &folder)))
    }
}

fn names_all_of(text: &str, folder: &str) -> bool {
    text.split(folder).skip(1).any(|after| match after.strip_prefix('/') {
        Some(name) => name.starts_with("YYYY") || !name.starts_with(|c: char| c.is_alphanumeric() || c == '_'),
        // A bare `memories` is only a word.
        None => folder.contains('/'),
    })
}
