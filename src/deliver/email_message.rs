//! Reports as an email: a subject, and the same text twice, plain and in HTML.

use crate::base::text::{label, sanitize};
use crate::finding::Severity;
use crate::messages::msg;
use crate::report::Report;
use crate::report::briefing::Briefing;
use crate::report::line::FindingLine;
use crate::report::list::{Page, Section};

/// How many characters of a finding go into the subject.
const SUBJECT_ROOM: usize = 90;

pub struct EmailMessage {
    pub subject: String,
    pub plain: String,
    pub html: String,
}

impl EmailMessage {
    /// One message for the reports of several homes.
    pub fn of(tool: &str, reports: &[&Report]) -> Self {
        let page = |report: &&Report| {
            let mut page = Page::whole(report);
            let home = msg!("email-home", "Home: {$home}", home = report.location.root.display());
            page.footer.push(sanitize(&home.render_in(report.language)));
            page
        };
        Self::new(&subject(tool, reports), &reports.iter().map(page).collect::<Vec<_>>())
    }

    pub fn of_briefing(tool: &str, briefing: &Briefing) -> Self {
        let mut body = format!("<h2 style=\"font-size:18px\">{}</h2>\n", escape(&briefing.headline));
        for lines in [&briefing.figures].into_iter().chain(&briefing.items).chain([&briefing.footer]) {
            let lines: Vec<_> = lines.iter().map(|line| escape(line)).collect();
            body += &format!("<p>{}</p>\n", lines.join("<br>\n"));
        }
        let gist = label(briefing.gist.as_ref().unwrap_or(&briefing.headline), SUBJECT_ROOM);
        Self::with_body(&format!("[{tool}] {gist}"), briefing.plain(), &body)
    }

    pub fn new(subject: &str, pages: &[Page]) -> Self {
        let plain = pages.iter().map(Page::plain).collect::<Vec<_>>().join("\n");
        Self::with_body(subject, plain, &pages.iter().map(html).collect::<Vec<_>>().join("<hr>\n"))
    }

    fn with_body(subject: &str, plain: String, body: &str) -> Self {
        Self {
            // A mail reader would decode `=?utf-8?b?…?=` in a skill's name.
            subject: sanitize(subject).replace("=?", "= ?").replace('`', ""),
            plain,
            html: format!(
                "<!DOCTYPE html>\n<html><head><meta charset=\"utf-8\">\
                 <meta name=\"viewport\" content=\"width=device-width\"></head>\n\
                 <body style=\"font:15px/1.45 system-ui,sans-serif;max-width:44em;overflow-wrap:anywhere\">\n\
                 {body}</body></html>\n"
            ),
        }
    }
}

/// The worst finding, and how many others there are.
fn subject(tool: &str, reports: &[&Report]) -> String {
    let all = || reports.iter().flat_map(|report| report.shown().map(move |finding| (report, finding)));
    let Some((report, worst)) = all().min_by_key(|(_, finding)| (finding.severity, !finding.is_failure())) else {
        return tool.to_owned();
    };
    let profile = report.location.profile.as_ref().map(|name| format!(", {name}")).unwrap_or_default();
    let language = report.language;
    let more = all().count() - 1;
    // A cron job's message has its name, which says more than its id.
    let what =
        if worst.name.is_some() { worst.message.render_in(language) } else { FindingLine::of(worst, language).text };
    let title = worst.rule.title();
    let what = label(&what, SUBJECT_ROOM);
    let subject = match more {
        0 => msg!("email-subject", "{$title}: {$what}", title, what),
        _ => msg!("email-subject-more", "{$title}: {$what} (+{$more} more)", title, what, more),
    };
    format!("[{tool}{profile}] {}", subject.render_in(language))
}

fn html(page: &Page) -> String {
    let sections: String = page.sections.iter().map(section).collect();
    let footer: String =
        page.footer.iter().map(|line| format!("<p style=\"color:#777\">{}</p>\n", escape(line))).collect();
    format!("<h2 style=\"font-size:18px\">{}</h2>\n{sections}{footer}", escape(&page.headline))
}

fn section(section: &Section) -> String {
    let colour = match section.severity {
        Severity::Error => "#c62828",
        Severity::Warning => "#b26a00",
        Severity::Info => "#1f6f9f",
    };
    let item = |item: &FindingLine| {
        let hint = item.hint.as_ref().map(|hint| format!("<br>→ <code>{}</code>", escape(hint)));
        format!("<li style=\"margin:6px 0\">{}{}</li>\n", escape(&item.text), hint.unwrap_or_default())
    };
    format!(
        "<h3 style=\"font-size:15px;margin:18px 0 0\"><span style=\"color:{colour}\">{}</span> {} \
         <span style=\"color:#777;font-weight:normal\">({})</span></h3>\n\
         <ul style=\"margin:0;padding-left:20px\">\n{}</ul>\n",
        section.label,
        escape(&section.title),
        section.rule,
        section.lines.iter().map(item).collect::<String>()
    )
}

/// A line as HTML, with its code spans.
fn escape(line: &str) -> String {
    let line = line.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    let mut html = String::new();
    for (at, part) in line.split('`').enumerate() {
        html += &if at % 2 == 1 { format!("<code>{part}</code>") } else { part.to_owned() };
    }
    html
}
