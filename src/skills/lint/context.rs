//! What a rule is given: the library, one skill, or one file.

use std::cell::OnceCell;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::copies::Copies;
use super::markdown::Markdown;
use crate::base::error::Error;
use crate::base::text;
use crate::base::time::Time;
use crate::finding::{Finding, Fix, Rule, Severity};
use crate::hermes::Home;
use crate::hermes::frontmatter::Frontmatter;
use crate::hermes::index::{DESCRIPTION_LIMIT, Offer, View};
use crate::hermes::library::{self, Library, SKILL_FILE, Skill};
use crate::hermes::origin::Origin;
use crate::hermes::version::Version;
use crate::job::{Context, Outcome};
use crate::messages::Message;
use crate::settings::Settings;
use crate::skills::curator::holds::Holds;
use crate::skills::status::SkillStatus;

/// How many findings one rule makes about one file. Past that the file is the problem.
pub const MOST_PER_FILE: usize = 50;

/// How a rule is checked. A rule sets the steps that it needs, and takes the rest from [`Steps::NONE`].
#[derive(Clone, Copy)]
pub struct Steps {
    /// What it finds is the author's to change, so `skill` and `file` pass over the skills of other authors.
    pub own_skills_only: bool,
    /// Run for each skill whose `SKILL.md` can be read.
    pub skill: fn(&Lint<'_>, &LintedSkill<'_>, &mut Found),
    /// Run for `SKILL.md` and each support file that holds text.
    pub file: fn(&Lint<'_>, &File<'_>, &mut Found),
    /// Run once.
    pub library: fn(&Lint<'_>, &mut Outcome),
}

impl Steps {
    pub const NONE: Self = Self { own_skills_only: false, skill: |_, _, _| {}, file: |_, _, _| {}, library: |_, _| {} };
}

/// What the checks of one skill came to.
#[derive(Default)]
pub struct Found {
    pub findings: Vec<Finding>,
    pub unreadable: Vec<Error>,
}

/// One run over a library.
pub struct Lint<'a> {
    pub settings: &'a Settings,
    /// `None` for skills that were named by path.
    pub home: Option<&'a Home>,
    /// Likewise.
    pub now: Option<Time>,
    pub version: &'a Version,
    pub library: &'a Library,
    /// Paths are shown from here.
    pub root: &'a Path,
    /// The folders that skills are expected to stay inside.
    pub trusted: Vec<PathBuf>,
    pub skills: Vec<LintedSkill<'a>>,
    /// Each skill under its name and under its folder's.
    pub by_name: FxHashMap<&'a str, &'a Skill>,
    pub copies: Copies,
    /// What depends on each skill. `None` where that cannot be told, and then no skill may be moved.
    pub holds: Option<Holds<'a>>,
    /// Every rule says all that it can, as if it were selected.
    pub is_thorough: bool,
}

impl<'a> Lint<'a> {
    pub fn of_home(cx: Context<'a>) -> Self {
        let Context { home, settings, now } = cx;
        let (library, view) = (home.library(), View::default());
        let mut trusted = library.external_dirs.clone();
        trusted.extend(home.path(library::FOLDER).canonicalize());
        trusted.extend(library.create_dir.clone());
        let mut lint = Self::of_folders(library, trusted, &home.root, settings, home.version());
        let offer = Offer::new(home, &view);
        for (skill, status) in lint.skills.iter_mut().zip(SkillStatus::of_all(home)) {
            skill.is_offered = offer.includes(skill);
            skill.status = status;
            skill.home = Some(home);
        }
        Self { home: Some(home), now: Some(now), holds: Holds::new(cx).ok(), is_thorough: false, ..lint }
    }

    /// For skills that belong to no home. All are taken for the user's own.
    pub fn of_folders(
        library: &'a Library,
        trusted: Vec<PathBuf>,
        root: &'a Path,
        settings: &'a Settings,
        version: &'a Version,
    ) -> Self {
        let (mut skills, mut by_name) = (Vec::new(), FxHashMap::default());
        for skill in library.iter() {
            by_name.extend([(skill.folder.as_str(), skill), (skill.name.as_str(), skill)]);
            skills.push(LintedSkill {
                skill,
                home: None,
                header: skill.frontmatter.as_read_by(version),
                status: SkillStatus { origin: Some(Origin::User), ..SkillStatus::default() },
                is_offered: true,
                shown_dir: skill.dir.strip_prefix(root).unwrap_or(&skill.dir),
                own_files: OnceLock::new(),
            });
        }
        let copies = Copies::find(&skills);
        Self {
            settings,
            home: None,
            now: None,
            version,
            library,
            root,
            trusted,
            skills,
            by_name,
            copies,
            holds: None,
            is_thorough: true,
        }
    }

    /// The skills that Hermes offers, less the copies among those of one name.
    pub fn offered_originals(&self) -> Vec<&LintedSkill<'a>> {
        let mut names = FxHashSet::default();
        let originals =
            self.skills.iter().enumerate().filter(|(number, _)| !self.copies.original_of.contains_key(number));
        originals.map(|(_, skill)| skill).filter(|skill| skill.is_offered && names.insert(&skill.name)).collect()
    }

    /// `path` as reports show it.
    pub fn shown<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(self.root).unwrap_or(path)
    }

    /// Whether to check a rule that, outside a home, says more about the machine than about the skill.
    pub fn has_home_or_selects(&self, rule: &Rule) -> bool {
        self.home.is_some() || self.settings.is_selected(rule)
    }

    /// Whether the user wants all that a rule can say, and not only what harms them.
    pub fn wants_everything(&self, rule: &Rule) -> bool {
        self.is_thorough || self.settings.is_selected(rule)
    }

    /// Whether some skills may only be out of sight, so that a name which matches nothing proves nothing.
    pub fn may_lack_skills(&self) -> bool {
        let lacks_a_folder = |home: &Home| home.config().is_ok_and(|it| self.library.lacks_a_folder(&home.root, it));
        !self.library.dangling.is_empty() || !self.library.faults.is_empty() || self.home.is_some_and(lacks_a_folder)
    }

    /// Whether to pass over a fault because its skill came with Hermes and is not used.
    pub fn overlooks(&self, rule: &Rule, skill: &LintedSkill<'_>) -> bool {
        skill.status.is_unused_default() && !self.wants_everything(rule) && !self.settings.lint.all_origins
    }
}

/// A [`Skill`], with what the home says about it.
pub struct LintedSkill<'a> {
    skill: &'a Skill,
    pub home: Option<&'a Home>,
    /// The frontmatter as this Hermes reads it.
    pub header: &'a Frontmatter,
    pub status: SkillStatus,
    /// It is in the index: not disabled, nor for another platform.
    pub is_offered: bool,
    /// Its folder, as reports show it.
    pub shown_dir: &'a Path,
    own_files: OnceLock<FxHashSet<String>>,
}

impl Deref for LintedSkill<'_> {
    type Target = Skill;

    fn deref(&self) -> &Skill {
        self.skill
    }
}

impl LintedSkill<'_> {
    /// The same skill, with the text of `edited`.
    pub fn as_edited<'e>(&'e self, edited: &'e Skill, version: &Version) -> LintedSkill<'e> {
        let header = edited.frontmatter.as_read_by(version);
        LintedSkill { skill: edited, header, status: self.status.clone(), own_files: self.own_files.clone(), ..*self }
    }

    /// A finding at a line of `SKILL.md`.
    pub fn finding(&self, rule: &'static Rule, line: usize, message: Message) -> Finding {
        let finding = Finding::new(rule, &self.name, message).identity(self.identity());
        finding.path(self.shown_dir.join(SKILL_FILE)).line(line)
    }

    /// Two skills may have one name, but not one folder.
    pub fn identity(&self) -> String {
        self.shown_dir.display().to_string()
    }

    /// Its support files, as paths from its folder.
    pub fn own_files(&self) -> &FxHashSet<String> {
        let from_folder = |file: &PathBuf| file.strip_prefix(&self.dir).ok().map(text::slashed);
        self.own_files.get_or_init(|| self.support_files().iter().filter_map(from_folder).collect())
    }

    /// The text after the frontmatter.
    pub fn body(&self) -> &str {
        self.text.get(self.header.body..).unwrap_or_default()
    }

    /// The frontmatter's lines, fences included, each with its number.
    pub fn header_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        (1..).zip(self.text.get(..self.header.body).unwrap_or_default().lines())
    }

    /// The line of the frontmatter that sets `key`, the least indented if several do; else the first.
    pub fn line_of(&self, key: &str) -> usize {
        let sets = |line: &str| line.trim_start().strip_prefix(key).is_some_and(|rest| rest.starts_with(':'));
        let indent = |line: &str| line.len() - line.trim_start().len();
        let setting = self.header_lines().filter(|(_, line)| sets(line)).min_by_key(|(_, line)| indent(line));
        let mention = || self.header_lines().find(|(_, line)| line.contains(key));
        setting.or_else(mention).map_or(1, |(number, _)| number)
    }

    /// A fault in someone else's skill is worth knowing, but is theirs to fix.
    pub fn note_if_vendored(&self, finding: Finding) -> Finding {
        if self.status.is_vendored() { finding.severity(Severity::Info) } else { finding }
    }

    /// The bytes of its line in the index, near enough to rank by.
    pub fn index_bytes(&self) -> usize {
        let description = self.header.description().unwrap_or_default();
        "    - : \n".len()
            + self.name.len()
            + description.chars().take(DESCRIPTION_LIMIT).map(char::len_utf8).sum::<usize>()
    }
}

/// One of a skill's files.
pub struct File<'a> {
    pub skill: &'a LintedSkill<'a>,
    /// From the skill's folder.
    pub path: &'a Path,
    /// Empty if the file could not be read.
    pub text: &'a str,
    pub bytes: u64,
    /// The agent reads it as instructions.
    pub is_prose: bool,
    markdown: OnceCell<Markdown>,
}

impl<'a> File<'a> {
    pub fn new(skill: &'a LintedSkill<'a>, path: &'a Path, text: &'a str, bytes: u64, is_prose: bool) -> Self {
        Self { skill, path, text, bytes, is_prose, markdown: OnceCell::new() }
    }

    /// Parsed on first use. That takes longer than all the checks, so ask only once there is something to place.
    pub fn markdown(&self) -> &Markdown {
        self.markdown.get_or_init(|| Markdown::parse(self.text))
    }

    pub fn line_at(&self, offset: usize) -> usize {
        text::line_at(self.text.as_bytes(), offset)
    }

    /// A finding at the byte `offset`. `what` tells it from others of that rule and file.
    pub fn finding(&self, rule: &'static Rule, offset: usize, what: &str, message: Message) -> Finding {
        let identity = format!("{}\0{}\0{what}", self.skill.identity(), self.path.display());
        let finding = self.skill.finding(rule, self.line_at(offset), message);
        finding.identity(identity).path(self.skill.shown_dir.join(self.path))
    }

    pub fn is_skill_file(&self) -> bool {
        self.path == Path::new(SKILL_FILE)
    }
}

/// Makes a finding about several things news again when there are more of them.
pub fn news_when_more(finding: Finding, number: usize) -> Finding {
    finding.band(number.try_into().unwrap_or(u32::MAX))
}

pub fn with_fix(finding: Finding, fix: Option<Fix>) -> Finding {
    match fix {
        Some(fix) => finding.fix(fix),
        None => finding,
    }
}

/// A few of `names`, which come from a skill and may be of any length.
pub fn short_list<S: AsRef<str>>(names: &[S]) -> Message {
    let names: Vec<_> = names.iter().map(|name| text::excerpt(name.as_ref(), 60)).collect();
    Message::some_of(&names, 4)
}
