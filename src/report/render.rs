//! A report as text for a phone: worst first, a line each, folded to fit one chat message.

use anstream::adapter::strip_str;
use clap::builder::styling::{AnsiColor, Style};

use super::Report;
use crate::base::secrets;
use crate::base::text::{self, count, sanitize};
use crate::finding::{Finding, Rule, Severity};

/// What fits in a chat message once Hermes has added its own lines, in characters.
pub const CHAT_MESSAGE: usize = 3700;

/// A report laid out, ready for any medium. All its text is already sanitize.
pub struct Page {
    pub headline: String,
    pub sections: Vec<Section>,
    pub footer: Vec<String>,
}

pub struct Section {
    pub severity: Severity,
    pub title: &'static str,
    pub rule: &'static str,
    pub items: Vec<Item>,
}

pub struct Item {
    pub text: String,
    pub hint: Option<String>,
}

/// The findings of one rule at one severity.
struct Group<'a> {
    rule: &'static Rule,
    severity: Severity,
    findings: Vec<&'a Finding>,
    shown: usize,
}

impl Page {
    /// Everything, unfolded.
    pub fn whole(report: &Report) -> Self {
        Self::of(report, &groups(report, |_| usize::MAX), None)
    }

    /// Folded until its text is at most `budget` characters. `saved` is where the whole one is.
    pub fn folded(report: &Report, budget: usize, saved: Option<&str>) -> Self {
        let mut groups = groups(report, |group| match group.severity {
            Severity::Error => group.rule.shown.max(20),
            // A line that says "1 more" is no shorter than the finding.
            _ if group.findings.len() == group.rule.shown + 1 => usize::MAX,
            _ => group.rule.shown,
        });
        let wanted: Vec<_> = groups.iter().map(|group| group.shown).collect();
        let fits = |groups: &[Group<'_>]| Self::of(report, groups, saved).plain().chars().count() <= budget;
        while !fits(&groups) {
            // Thin the longest groups first, then the last finding of each; errors after all else.
            let open = groups.iter_mut().filter(|group| group.shown > 0);
            match open
                .max_by_key(|group| (group.severity != Severity::Error, group.shown > 1, group.severity, group.shown))
            {
                Some(group) => group.shown -= 1,
                None => return Self::of(report, &groups, saved).cut_to(budget, report, saved),
            }
        }
        // The last line to go may have left room for shorter ones that went before it.
        for (at, wanted) in wanted.into_iter().enumerate() {
            let Some(least) = groups.get(at).map(|group| group.shown) else { continue };
            for shown in (least..=wanted).rev() {
                if let Some(group) = groups.get_mut(at) {
                    group.shown = shown;
                }
                if shown == least || fits(&groups) {
                    break;
                }
            }
        }
        Self::of(report, &groups, saved)
    }

    fn of(report: &Report, groups: &[Group<'_>], saved: Option<&str>) -> Self {
        let mut footer: Vec<_> = report.verified.iter().map(|line| format!("Verified: {line}")).collect();
        if report.dry_run {
            footer.extend(intentions(report));
        }
        let is_folded = groups.iter().any(|group| group.shown < group.findings.len());
        footer.extend(saved.filter(|_| is_folded).map(|path| format!("Whole report: {}", sanitize(path))));
        Self {
            headline: headline(report),
            sections: groups.iter().map(|group| group.section(report)).collect(),
            footer,
        }
    }

    /// The last resort, when even a line for each rule is too much.
    fn cut_to(mut self, budget: usize, report: &Report, saved: Option<&str>) -> Self {
        let rest = saved.map_or_else(|| report.location.command(&report.lists_all()), str::to_owned);
        self.footer = vec![format!("There is more: {}", sanitize(&rest))];
        while self.plain().chars().count() > budget && self.sections.pop().is_some() {}
        self
    }

    /// With colour codes, for a stream that strips them where they are not wanted.
    pub fn styled(&self) -> String {
        let (bold, dim) = (Style::new().bold(), Style::new().dimmed());
        let mut text = format!("{bold}{}{bold:#}\n", self.headline);
        for section in &self.sections {
            let (colour, label) = match section.severity {
                Severity::Error => (AnsiColor::Red, "Error"),
                Severity::Warning => (AnsiColor::Yellow, "Warning"),
                Severity::Info => (AnsiColor::Cyan, "Info"),
            };
            let loud = colour.on_default().bold();
            text +=
                &format!("\n{loud}{label}:{loud:#} {bold}{}{bold:#} {dim}({}){dim:#}\n", section.title, section.rule);
            for item in &section.items {
                let green = AnsiColor::Green.on_default();
                let hint = item.hint.as_ref().map(|hint| format!(" → {green}{hint}{green:#}"));
                text += &format!("- {}{}\n", item.text, hint.unwrap_or_default());
            }
        }
        if !self.footer.is_empty() {
            text += &format!("\n{}\n", self.footer.join("\n"));
        }
        text
    }

    pub fn plain(&self) -> String {
        strip_str(&self.styled()).to_string()
    }
}

fn groups<'a>(report: &'a Report, most: impl Fn(&Group<'a>) -> usize) -> Vec<Group<'a>> {
    let runs = report.findings.chunk_by(|a, b| (a.severity, a.rule.id) == (b.severity, b.rule.id));
    let group = |findings: &'a [Finding]| {
        let first = findings.first()?;
        let group = Group { rule: first.rule, severity: first.severity, findings: findings.iter().collect(), shown: 0 };
        Some(Group { shown: most(&group).min(findings.len()), ..group })
    };
    runs.filter_map(group).collect()
}

impl Group<'_> {
    fn section(&self, report: &Report) -> Section {
        let (shown, folded) = self.findings.split_at(self.shown);
        let mut items: Vec<_> = shown.iter().map(|finding| Item::of(finding)).collect();
        if !folded.is_empty() {
            let names: Vec<_> =
                folded.iter().take(3).map(|finding| sanitize(&text::excerpt(&finding.subject, 40))).collect();
            let by_job = || crate::registry::job_raising(self.rule).map(|job| format!("{} --all", job.name));
            let command = self.rule.listed_by.map(str::to_owned).or_else(by_job).unwrap_or_else(|| report.lists_all());
            let (more, etc) =
                (if shown.is_empty() { "in all" } else { "more" }, if folded.len() > 3 { ", …" } else { "" });
            let text = format!("{} {more}: {}{etc}", text::thousands(folded.len()), names.join(", "));
            items.push(Item { text, hint: text::pastable(&report.location.command(&command)) });
        }
        Section { severity: self.severity, title: self.rule.title, rule: self.rule.id, items }
    }
}

impl Item {
    pub fn of(finding: &Finding) -> Self {
        let place = match (&finding.path, finding.line) {
            (Some(path), Some(line)) if *path == finding.subject => format!("{path}:{line}"),
            // `MEMORY.md#4` already says where it is.
            (Some(path), Some(line)) if !path.starts_with("memories/") => {
                format!("{} ({path}:{line})", finding.subject)
            }
            _ => finding.subject.clone(),
        };
        // Masked apart, or a skill called `reset-password` would announce its message as one.
        let line = format!("{}: {}", secrets::mask(&place), secrets::mask(&finding.message.render()));
        Self { text: text::escaped(&line), hint: finding.hint.as_ref().and_then(|hint| text::pastable(&hint.render())) }
    }
}

fn headline(report: &Report) -> String {
    let kinds = [(Severity::Error, "error"), (Severity::Warning, "warning"), (Severity::Info, "note")];
    let counts = kinds.into_iter().filter_map(|(severity, noun)| {
        let number = report.findings.iter().filter(|finding| finding.severity == severity).count();
        (number > 0).then(|| count(number, noun))
    });
    let counts = Some(counts.collect::<Vec<_>>().join(", ")).filter(|counts| !counts.is_empty());
    let profile = report.location.profile.as_ref().map(|name| format!(", profile {}", sanitize(name)));
    format!("{}{}: {}", report.tool, profile.unwrap_or_default(), counts.as_deref().unwrap_or("no findings"))
}

/// What a real run would do, a line for each kind of action.
fn intentions(report: &Report) -> Vec<String> {
    let mut verbs: Vec<&str> = Vec::new();
    for action in &report.actions {
        if !verbs.contains(&action.action.as_str()) {
            verbs.push(&action.action);
        }
    }
    let line = |verb: &str| {
        let subjects: Vec<_> =
            report.actions.iter().filter(|it| it.action == verb).map(|it| text::excerpt(&it.subject, 40)).collect();
        let verb =
            if matches!(verb, "backup" | "snapshot") { format!("make a {verb}") } else { verb.replace('-', " ") };
        sanitize(&format!("A real run would {verb}: {}", text::some_of(&subjects, 3)))
    };
    verbs.into_iter().map(line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::CHANGE_RECOVERED;
    use crate::hermes::locate::Location;

    #[test]
    fn room_that_a_long_line_leaves_goes_to_a_short_one() {
        let mut report = Report::new("tool", Location::at("home".into()), false);
        report.findings = vec![
            Finding::new(&CHANGE_RECOVERED, "long", "word ".repeat(100)).severity(Severity::Warning),
            Finding::new(&CHANGE_RECOVERED, "short", "still told").severity(Severity::Info),
        ];
        let text = Page::folded(&report, 400, None).plain();
        assert!(text.contains("- 1 in all: long") && text.contains("- short: still told"), "{text}");
    }
}
