//! `hermes-upkeep news`: what the agent has learned, forgotten and created, and how to bring an entry back.

use serde::Serialize;

use super::survey::Scope;
use crate::base::error::Result;
use crate::base::secrets::mask_quoted;
use crate::base::{text, time};
use crate::history::news::SkillNews;
use crate::job::{Answer, Context, Exit};
use crate::memory::news::Forgotten;
use crate::messages::{Lines, Message, msg};
use crate::report::news::{Baseline, News, RoundMemo};
use crate::run::by_hand::Command;

/// How much of an entry is quoted, in characters.
const QUOTED: usize = 160;

#[derive(Default, Serialize)]
struct NewsJson<'a> {
    since: Option<String>,
    learned: Vec<EntryJson>,
    /// `None` for an entry that no backup has.
    forgotten: Vec<Option<EntryJson>>,
    skills: Vec<SkillJson<'a>>,
    changed: &'a [SkillNews],
}

#[derive(Serialize)]
struct EntryJson {
    file: &'static str,
    text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    restore: Option<Vec<String>>,
}

#[derive(Serialize)]
struct SkillJson<'a> {
    name: &'a str,
    description: String,
}

pub fn run(command: Command<'_>) -> Result<Exit> {
    let scope = Scope::of(command, false)?;
    Ok(scope.command.each_home(scope.homes, |home, settings| {
        let memo = RoundMemo::load(&home.root, scope.numbers.reader);
        Ok(match memo.before.or(memo.last) {
            Some(baseline) => describe(Context { home, settings, now: command.clock.now }, &baseline),
            None => {
                let too_early = msg!("news-too-early", "There is no news yet: it is counted from the first briefing.");
                Answer::new(too_early, NewsJson::default())
            }
        })
    }))
}

fn describe(cx: Context<'_>, baseline: &Baseline) -> Answer {
    let news = News::since(cx, baseline, false);
    let day = time::day(baseline.at);
    let mut lines = Lines::from(match news.count() {
        count if count.is_empty() => msg!("news-none", "No news since {$day}.", day),
        count => msg!("news-since", "Since {$day}: {$news}.", day, news = count.message()),
    });

    for skill in &news.changed {
        let version = baseline.version.unwrap_or(1);
        let command = cx.home.command(&format!("home-backup diff --at {version} {}", text::operand(&skill.name)));
        let change = skill.message();
        lines.push(if skill.yours {
            msg!("news-your-skill", "Your skill {$name}: {$change}", name = &skill.name, change)
        } else {
            msg!("news-other-skill", "Skill {$name}: {$change}", name = &skill.name, change)
        });
        lines.push_indented(msg!("news-see-change", "To see it: {$command}", command));
    }
    let mut learned = Vec::new();
    for (file, entry) in &news.memory.learned {
        lines.push(msg!("news-entry-learned", "Learned in {$entry}", entry = quote(file.file_name(), entry)));
        learned.push(EntryJson { file: file.file_name(), text: mask_quoted(entry).into(), restore: None });
    }
    let mut forgotten = Vec::new();
    for entry in &news.memory.forgotten {
        let Some(Forgotten { file, text, backup, number }) = entry else {
            lines.push(msg!("news-entry-unsaved", "Forgot an entry that no backup has any more."));
            forgotten.push(None);
            continue;
        };
        let words = ["memory-backup", "restore", backup, "--file", file.file_name(), "--entry", &number.to_string()];
        lines.push(msg!("news-entry-forgotten", "Forgot from {$entry}", entry = quote(file.file_name(), text)));
        lines.push_indented(msg!(
            "news-bring-back",
            "To bring it back: {$command}",
            command = cx.home.command(&words.join(" "))
        ));
        let restore = Some(cx.home.argv(&words));
        forgotten.push(Some(EntryJson { file: file.file_name(), text: mask_quoted(text).into(), restore }));
    }
    let mut skills = Vec::new();
    for skill in &news.skills {
        let description = skill.frontmatter.description().unwrap_or_default();
        lines.push(msg!("news-skill", "New skill {$skill}", skill = quote(&skill.name, &description)));
        skills.push(SkillJson { name: &skill.name, description: mask_quoted(&description).into() });
    }
    Answer::new(
        lines,
        NewsJson { since: Some(time::iso(baseline.at)), learned, forgotten, skills, changed: &news.changed },
    )
}

fn quote(name: &str, words: &str) -> Message {
    msg!("news-quotation", "{$name}: `{$words}`", name, words = text::excerpt(words, QUOTED))
}
