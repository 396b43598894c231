//! A report as a list: worst first, a line for each finding, folded to fit one chat message.

use anstream::adapter::strip_str;
use clap::builder::styling::{AnsiColor, Style};

use super::line::FindingLine;
use super::{Report, Tracked, grouped};
use crate::base::{chat, text};
use crate::change::Action;
use crate::finding::{Rule, Severity};
use crate::messages::{Message, count, msg};
use crate::registry;

/// What fits in a chat message once Hermes has added its own lines, in characters.
pub const CHAT_MESSAGE: usize = 3700;
/// How long a line may be once the report does not fit with one whole line for each rule.
const SHORT_LINE: usize = 140;

/// A report laid out, ready for any medium. All its text is safe to print.
pub struct Page {
    pub headline: String,
    pub sections: Vec<Section>,
    pub footer: Vec<String>,
}

pub struct Section {
    pub severity: Severity,
    /// The severity in words, with its colon.
    pub label: String,
    pub title: String,
    pub rule: &'static str,
    pub lines: Vec<FindingLine>,
}

/// The findings of one rule at one severity.
struct Group<'a> {
    rule: &'static Rule,
    severity: Severity,
    findings: Vec<&'a Tracked>,
    /// At least one, since a count alone would say nothing.
    shown: usize,
}

impl Page {
    /// Everything, unfolded.
    pub fn whole(report: &Report) -> Self {
        Self::of(report, &groups(report), None)
    }

    /// Folded until its text is at most `budget` characters. `saved` is where the whole one is.
    pub fn folded(report: &Report, budget: usize, saved: Option<&str>) -> Self {
        let mut groups = groups(report);
        groups.iter_mut().for_each(Group::fold_as_usual);
        loop {
            let page = Self::of(report, &groups, saved);
            if page.fits(budget) {
                return page;
            }
            // The longest group loses a line; errors only after all else.
            let foldable = groups.iter_mut().filter(|group| group.shown > 1);
            match foldable.max_by_key(|group| (group.severity != Severity::Error, group.shown, group.severity)) {
                Some(group) => group.shown -= 1,
                None => return page.cut_to(budget, report, saved),
            }
        }
    }

    fn of(report: &Report, groups: &[Group<'_>], saved: Option<&str>) -> Self {
        let mut footer: Vec<_> = report.verified.iter().cloned().map(verified).collect();
        footer.extend(report.way_back().map(|way_back| way_back.line()));
        if report.dry_run {
            footer.extend(intentions(&report.actions));
        }
        let count = report.ignored().count();
        if count > 0 {
            let command = report.location.command("hermes-upkeep ignore --list");
            footer.push(msg!("list-ignored", "{$count} ignored: {$command}", count, command));
        }
        if let Some(path) = saved.filter(|_| groups.iter().any(|group| group.shown < group.findings.len())) {
            footer.push(msg!("list-saved", "Whole report: {$path}", path));
        }
        Self {
            headline: chat::masked_line(&headline(report), report.language),
            sections: groups.iter().map(|group| group.section(report)).collect(),
            footer: footer.iter().map(|line| chat::masked_line(line, report.language)).collect(),
        }
    }

    fn fits(&self, budget: usize) -> bool {
        self.plain().chars().count() <= budget
    }

    /// The last resort: long lines are cut short, and then the last sections are left out.
    fn cut_to(mut self, budget: usize, report: &Report, saved: Option<&str>) -> Self {
        let rest = saved.map_or_else(|| report.location.command(&report.lists_all()), str::to_owned);
        self.footer = vec![chat::masked_line(&msg!("list-cut", "There is more: {$rest}", rest), report.language)];
        for at in (0..self.sections.len()).rev() {
            if self.fits(budget) {
                break;
            }
            for line in self.sections.get_mut(at).into_iter().flat_map(|section| &mut section.lines) {
                line.text = chat::shortened(&line.text, SHORT_LINE);
                line.hint.take_if(|hint| hint.chars().count() > SHORT_LINE);
            }
        }
        while !self.fits(budget) && self.sections.pop().is_some() {}
        self
    }

    /// With colour codes, for a stream that strips them where they are not wanted.
    pub fn styled(&self) -> String {
        let (bold, dim, green) = (Style::new().bold(), Style::new().dimmed(), AnsiColor::Green.on_default());
        let mut text = format!("{bold}{}{bold:#}\n", self.headline);
        for Section { severity, label, title, rule, lines } in &self.sections {
            let colour = match severity {
                Severity::Error => AnsiColor::Red,
                Severity::Warning => AnsiColor::Yellow,
                Severity::Info => AnsiColor::Cyan,
            };
            let loud = colour.on_default().bold();
            text += &format!("\n{loud}{label}{loud:#} {bold}{title}{bold:#} {dim}({rule}){dim:#}\n");
            for line in lines {
                let hint = line.hint.as_ref().map(|hint| format!(" → {green}{hint}{green:#}"));
                text += &format!("- {}{}\n", line.text, hint.unwrap_or_default());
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

fn groups(report: &Report) -> Vec<Group<'_>> {
    let mut groups = Vec::new();
    for (_, findings) in grouped(report.shown(), |finding| (finding.severity, finding.rule.id)) {
        if let Some(&first) = findings.first() {
            groups.push(Group { rule: first.rule, severity: first.severity, shown: findings.len(), findings });
        }
    }
    groups
}

impl Group<'_> {
    fn fold_as_usual(&mut self) {
        let usual = if self.severity == Severity::Error { self.rule.shown.max(20) } else { self.rule.shown.max(1) };
        // A line that says "1 more" is no shorter than the finding.
        if self.findings.len() > usual.saturating_add(1) {
            self.shown = usual;
        }
    }

    fn section(&self, report: &Report) -> Section {
        let language = report.language;
        let (shown, folded) = self.findings.split_at(self.shown);
        let mut lines: Vec<_> = shown.iter().map(|finding| FindingLine::of(finding, language)).collect();
        if !folded.is_empty() {
            let names = folded.iter().take(3).map(|finding| Message::text(text::label(finding.listed_as(), 40)));
            let names = Message::list(names.chain((folded.len() > 3).then(|| Message::text("…"))));
            let more = msg!("list-folded", "{$count} more: {$names}", count = folded.len(), names);
            let hint = chat::hint(&Message::text(report.location.command(&self.lists_all(report))), language);
            lines.push(FindingLine { text: chat::line(&more, language), hint });
        }
        let label = match self.severity {
            Severity::Error => msg!("list-error", "Error:"),
            Severity::Warning => msg!("list-warning", "Warning:"),
            Severity::Info => msg!("list-info", "Info:"),
        };
        let (label, title) = (label.render_in(language), chat::line(&self.rule.title(), language));
        Section { severity: self.severity, label, title, rule: self.rule.id, lines }
    }

    /// The command that shows what was folded.
    fn lists_all(&self, report: &Report) -> String {
        match (self.rule.listed_by, registry::job_raising(self.rule)) {
            (Some(command), _) => command.to_owned(),
            (None, Some(job)) => format!("{job} --all"),
            (None, None) => report.lists_all(),
        }
    }
}

fn headline(report: &Report) -> Message {
    let mut counts = Vec::new();
    for (severity, findings) in grouped(report.shown(), |finding| finding.severity) {
        counts.push(match severity {
            Severity::Error => count::errors(findings.len()),
            Severity::Warning => count::warnings(findings.len()),
            Severity::Info => count::notes(findings.len()),
        });
    }
    let counts = if counts.is_empty() { msg!("list-no-findings", "no findings") } else { Message::list(counts) };
    let tool = report.tool;
    match &report.location.profile {
        Some(profile) => msg!("list-headline-profile", "{$tool}, profile {$profile}: {$counts}", tool, profile, counts),
        None => msg!("list-headline", "{$tool}: {$counts}", tool, counts),
    }
}

/// What was measured after a change.
pub fn verified(result: Message) -> Message {
    msg!("verified", "Verified: {$result}", result)
}

/// What a real run would do, a line for each kind of action.
pub fn intentions(actions: &[Action]) -> Vec<Message> {
    let mut lines = Vec::new();
    for (action, group) in grouped(actions, |it| &it.action) {
        let subjects: Vec<_> = group.iter().map(|it| text::label(&it.subject, 40)).collect();
        lines.push(intention(action, Message::some_of(&subjects, 3)));
    }
    lines
}

fn intention(action: &str, names: Message) -> Message {
    match action {
        "archive" => msg!("would-archive", "A real run would archive: {$names}", names),
        "backup" => msg!("would-back-up", "A real run would make a backup: {$names}", names),
        "expire-backup" => msg!("would-expire-backup", "A real run would delete an old backup: {$names}", names),
        "mark-stale" => msg!("would-mark-stale", "A real run would mark stale: {$names}", names),
        "reactivate" => msg!("would-reactivate", "A real run would reactivate: {$names}", names),
        "seed" => msg!("would-seed", "A real run would start counting idle days for: {$names}", names),
        "snapshot" => msg!("would-snapshot", "A real run would make a snapshot: {$names}", names),
        _ => msg!("would-act", "A real run would {$action}: {$names}", action = action.replace('-', " "), names),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::{CHANGE_RECOVERED, Finding};
    use crate::hermes::locate::Location;

    #[test]
    fn a_line_that_is_too_long_is_cut_short_and_a_short_one_stays() {
        let mut report = Report::new("tool", Location::at("home".into()), false);
        report.add([
            Finding::new(&CHANGE_RECOVERED, "long", Message::text("word ".repeat(100))).severity(Severity::Warning),
            Finding::new(&CHANGE_RECOVERED, "short", Message::text("still told")).severity(Severity::Info),
        ]);
        let text = Page::folded(&report, 400, None).plain();
        assert!(text.contains("- long: word word") && text.contains("- short: still told"), "{text}");
        assert!(text.chars().count() <= 400);
    }
}
