//! Settings about skills in Hermes's `config.yaml` that do nothing.

use serde_json::Value;

use crate::base::read;
use crate::base::text::excerpt;
use crate::finding::{Check, Finding, Fix, FixKind, Impact, Rule, Severity};
use crate::hermes::config::{self, Config};
use crate::hermes::edit::HermesEdit;
use crate::hermes::{Home, value, yaml};
use crate::job::Outcome;
use crate::messages::{Message, msg};
use crate::settings::position;
use crate::skills::lint::context::{Lint, LintedSkill, Steps, with_fix};

static IGNORED: Rule = Rule {
    id: "skill-setting-ignored",
    impact: Impact::Harm,
    title: "Skill settings that do nothing",
    why: "Hermes passes over such a setting, and shows no error.",
    explanation: "A setting under `skills:` in `config.yaml` has no effect: a list that is written as one string, a \
                  misspelt or misplaced key, a key that this Hermes does not have, a folder that is gone, or a name that \
                  is not quite a skill's.",
    example: "`external_dirs: '[\"~/shared\"]'`, as an older `hermes config set` writes it.",
    fix: Some("correct the settings"),
    ..Rule::USUAL
};

pub const CHECK: Check<Steps> = Check { rule: &IGNORED, run: Steps { library: check, ..Steps::NONE } };

const EXTERNAL: &str = "skills.external_dirs";
const DISABLED: &str = "skills.disabled";
const BY_PLATFORM: &str = "skills.platform_disabled";
const AUTO_LOAD: &str = "skills.auto_load";
const CREATE_DIR: &str = "skills.create_dir";
/// The keys that are worth finding when they are misspelt or misplaced.
const KEYS: [&str; 6] = ["disabled", "platform_disabled", "external_dirs", "auto_load", "create_dir", "write_approval"];

struct Audit<'a> {
    lint: &'a Lint<'a>,
    home: &'a Home,
    config: &'a Config,
    findings: Vec<Finding>,
}

fn check(lint: &Lint<'_>, outcome: &mut Outcome) {
    let Some((home, config)) = lint.home.and_then(|home| Some((home, home.config().ok()?))) else { return };
    let mut audit = Audit { lint, home, config, findings: Vec::new() };
    audit.keys();
    audit.folders();
    audit.disabled(DISABLED, &config.get(DISABLED));
    match config.get(BY_PLATFORM) {
        Value::Object(lists) => {
            lists.iter().for_each(|(name, list)| audit.disabled(&format!("{BY_PLATFORM}.{name}"), list))
        }
        other if value::truthy(&other) => {
            let message =
                msg!("lint-setting-not-by-platform", "is not a list for each platform, so Hermes cannot use it");
            let hint = msg!("lint-hint-by-platform", "put each list under the name of its platform");
            audit.findings.push(audit.finding(BY_PLATFORM, "", message).hint(hint));
        }
        _ => {}
    }
    audit.auto_load();
    outcome.findings.extend(audit.findings);
}

impl Audit<'_> {
    /// `entry` tells it from other findings about that key.
    fn finding(&self, key: &str, entry: &str, message: Message) -> Finding {
        let text = read::text(&self.home.path(config::FILE), read::DATA_LIMIT).ok().flatten().unwrap_or_default();
        let line = position::line_of(&text, &Vec::from_iter(key.split('.').map(position::Step::Key)));
        Finding { line, ..Finding::new(&IGNORED, key, message).identity(format!("{key}\0{entry}")).path(config::FILE) }
    }

    fn keys(&mut self) {
        let skills = self.config.get("skills");
        if !skills.is_object() && value::truthy(&skills) {
            let message = msg!("lint-setting-not-map", "holds no `key: value` settings, so Hermes ignores it");
            self.findings.push(self.finding("skills", "", message));
        }
        let mut strays = Vec::new();
        for (key, _) in skills.as_object().into_iter().flatten().filter(|(_, value)| value::truthy(value)) {
            let plain = key.to_lowercase().replace('-', "_").replace("_skills", "").replace("directories", "dirs");
            let meant = KEYS.into_iter().find(|known| strsim::damerau_levenshtein(&plain, known) <= 2);
            strays.extend(meant.filter(|known| known != key).map(|known| (format!("skills.{key}"), known)));
        }
        for (key, known) in
            [("external_dirs", "external_dirs"), ("disabled_skills", "disabled"), ("skill.disabled", "disabled")]
        {
            strays.extend(value::truthy(&self.config.get(key)).then(|| (key.to_owned(), known)));
        }
        for (key, known) in strays {
            let message = msg!("lint-setting-unknown", "Hermes has no such setting, and ignores it");
            let hint = msg!("lint-hint-setting-meant", "write it as `{$known}:` under `skills:`", known);
            self.findings.push(self.finding(&key, "", message).hint(hint));
        }
        let version = self.lint.version;
        for (key, is_known) in [(AUTO_LOAD, version.may_have_auto_load()), (CREATE_DIR, version.may_have_create_dir())]
        {
            if is_known || !value::truthy(&self.config.get(key)) {
                continue;
            }
            let version = version.message();
            let message = msg!("lint-setting-too-new", "Hermes {$version} does not have this setting yet", version);
            self.findings.push(self.finding(key, "", message).hint_command(self.home.hermes_command("update")));
        }
    }

    /// Reports a list that is written as one string, and tells whether it was.
    fn is_one_string(&mut self, key: &str, written: &Value, message: Message) -> bool {
        let Some(text) = written.as_str().filter(|text| text.trim().starts_with('[') || text.contains(',')) else {
            return false;
        };
        let items = text.trim().trim_matches(['[', ']']).split(',').map(|item| item.trim().trim_matches(['"', '\'']));
        let items: Vec<_> = items.filter(|item| !item.is_empty()).map(yaml::scalar).collect();
        if !items.is_empty() {
            let line = format!("{}: [{}]", key.rsplit('.').next().unwrap_or(key), items.join(", "));
            let hint = msg!("lint-hint-write-list", "write it as `{$line}`", line);
            self.findings.push(self.finding(key, "", message).hint(hint));
        }
        true
    }

    fn folders(&mut self) {
        let written = self.config.strings(EXTERNAL);
        let mut gone = written.clone();
        gone.retain(|folder| !self.config.path(folder, &self.home.root).is_dir());
        let message =
            msg!("lint-folders-one-string", "is one string, not a list, so Hermes loads no skill from those folders");
        if gone.is_empty() || self.is_one_string(EXTERNAL, &self.config.get(EXTERNAL), message) {
            return;
        }
        // The gateway may have a variable that we do not.
        gone.retain(|folder| !self.config.path(folder, &self.home.root).to_string_lossy().contains('$'));
        let kept: Vec<_> = written.iter().filter(|folder| !gone.contains(folder)).cloned().collect();
        let Some(first) = gone.first() else { return };
        let folders = Message::some_of(&gone, 3);
        let message = msg!(
            "lint-folder-gone",
            "there is no folder {$folders}, so no skill is loaded from there",
            folders = &folders
        );
        let hint = msg!("lint-hint-folder-gone", "put back or mount the folder, or take it off the list");
        let summary = msg!("lint-fix-folder-gone", "take {$folders} off the list", folders);
        let fix = HermesEdit::setting(self.home, EXTERNAL, kept.into())
            .map(|edit| Fix::in_hermes(FixKind::Choice, summary, edit));
        self.findings.push(with_fix(self.finding(EXTERNAL, first, message).hint(hint), fix));
    }

    fn disabled(&mut self, key: &str, written: &Value) {
        let version = self.lint.version;
        let is_read = version.reads_quoted_lists() && written.as_str().and_then(config::python_list).is_some();
        let message = if written.as_str().and_then(config::python_list).is_some() && !version.is_certain() {
            msg!("lint-names-one-string-older", "is one string, not a list, so Hermes before 0.22 switches off nothing")
        } else {
            msg!("lint-names-one-string", "is one string, not a list, so Hermes switches off nothing")
        };
        if !is_read && self.is_one_string(key, written, message) {
            return;
        }
        let names = value::strings(written.as_str().and_then(config::python_list).as_ref().unwrap_or(written));
        for name in &names {
            if !version.can_disable(name) {
                let message = msg!("lint-cannot-disable", "this Hermes offers {$name} even when it is disabled", name);
                self.findings.push(self.finding(key, name, message).severity(Severity::Info).impact(Impact::Minor));
            }
            // A name that is like no skill's is left from one that has gone, and does no harm.
            let Some(skill) = self.meant(name).filter(|skill| skill.is_offered && !names.contains(&skill.name)) else {
                continue;
            };
            let name = &excerpt(name, 60);
            let meant = &skill.name;
            let message =
                msg!("lint-disabled-misnamed", "no skill is called {$name}, so {$meant} is still offered", name, meant);
            let edit = HermesEdit::switch_off(self.home, &[meant]).filter(|_| key == DISABLED);
            let fix = edit.map(|edit| {
                Fix::in_hermes(FixKind::Choice, msg!("lint-fix-switch-off", "switch off {$meant}", meant), edit)
            });
            let hint = msg!("lint-hint-write-name", "write it as {$meant}", meant);
            self.findings.push(with_fix(self.finding(key, name, message).hint(hint), fix));
        }
    }

    /// The skill that `name` is a path to, or is but for its case and hyphens.
    fn meant(&self, name: &str) -> Option<&LintedSkill<'_>> {
        let plain = |name: &str| name.to_lowercase().replace(['_', ' '], "-");
        let is_meant = |skill: &&LintedSkill<'_>| {
            // Hermes 0.22 lists two skills of one name by their paths, and switches them off so.
            let is_listed_so = self.lint.version.resolves_shared_names()
                && !self.lint.copies.original_of.is_empty()
                && skill.key == name;
            !is_listed_so
                && ((name.contains(['/', '\\']) && skill.answers_to(name)) || plain(&skill.name) == plain(name))
        };
        self.lint.skills.iter().find(is_meant).filter(|_| !self.lint.by_name.contains_key(name))
    }

    fn auto_load(&mut self) {
        let written = self.config.get(AUTO_LOAD);
        if !self.lint.version.may_have_auto_load() || !value::truthy(&written) {
            return;
        }
        if let Some(text) = written.as_str() {
            let message = msg!("lint-auto-load-one-string", "is one string, not a list, so Hermes loads nothing");
            self.is_one_string(AUTO_LOAD, &format!("{text},").replace("],", "]").into(), message);
            return;
        }
        for name in value::strings(&written).iter().filter(|name| !name.contains(':')) {
            let message = match self.lint.skills.iter().find(|skill| skill.answers_to(name)) {
                Some(skill) if skill.is_offered => continue,
                None if self.lint.may_lack_skills() => continue,
                Some(_) => {
                    msg!("lint-auto-load-off", "{$name} is switched off here, so no session starts with it", name)
                }
                None => msg!("lint-auto-load-missing", "there is no skill {$name}, so no session starts with it", name),
            };
            let hint = msg!("lint-hint-auto-load", "bring the skill back, or take it off the list");
            self.findings.push(self.finding(AUTO_LOAD, name, message).hint(hint));
        }
    }
}
