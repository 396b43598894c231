//! The lines that we add to a skill, so that the agent knows what the skill has and where.
//!
//! They are in the skill's language. A later split recognises them by their words, so those must never change.

use pulldown_cmark::{Event, Parser, Tag};

use crate::base::{secrets, text};
use crate::language::clauses;
use crate::language::words::is_chinese;

/// How much of a paragraph's start stands for the paragraph.
const CUE_CHARS: usize = 48;

pub struct Words {
    /// Before and after the file's name.
    read: [&'static str; 2],
    covers: &'static str,
    guide: &'static str,
    page: &'static str,
    pub merged_skills: &'static str,
    pub from_memory: &'static str,
    pub files_are_in: &'static str,
}

const ENGLISH: Words = Words {
    read: ["→ Read `", "` first."],
    covers: " It has: ",
    guide: "Where a line starts with →, the text of that section and its subsections is in the file that it names. \
            Read the file before you work on that subject, and never guess what it says. Open it with \
            `skill_view`, giving this skill's name and `file_path`. Add what you learn to that file.",
    page: "Part of this skill's `SKILL.md`. Paths start at the skill's folder.",
    merged_skills: "Merged skills",
    from_memory: "Notes from memory",
    files_are_in: "Its own files are in",
};

const CHINESE: Words = Words {
    read: ["→ 先读 `", "`。"],
    covers: "其中有：",
    guide: "以 → 开头的行表示：该节及其小节的正文在所指的文件里。处理相关事项之前必须先读该文件，不要猜测内容。\
            用 `skill_view` 打开，传入本技能的名称和 `file_path`。新的经验请写进该文件。",
    page: "本文件是本技能 `SKILL.md` 的一部分。路径均从技能目录算起。",
    merged_skills: "已合并的技能",
    from_memory: "来自记忆的笔记",
    files_are_in: "它自己的文件在",
};

impl Words {
    pub fn of(skill_text: &str) -> &'static Self {
        if is_chinese(skill_text) { &CHINESE } else { &ENGLISH }
    }

    /// `about` says what is in the file, and may be empty.
    pub fn pointer(&self, file: &str, about: &str) -> String {
        let [before, after] = self.read;
        let covers = if about.is_empty() { "" } else { self.covers };
        format!("{before}{file}{after}{covers}{about}")
    }

    /// What the pointers mean, unless `text` says so already.
    pub fn guide_for(&self, text: &str) -> Option<&'static str> {
        (!text.contains(ENGLISH.guide) && !text.contains(CHINESE.guide)).then_some(self.guide)
    }

    pub fn top_of_page(&self) -> &'static str {
        self.page
    }
}

/// The file that the line points to, if it is one of our pointers.
pub fn file_of(line: &str) -> Option<&str> {
    [ENGLISH, CHINESE].iter().find_map(|words| {
        let [before, after] = words.read;
        Some(line.strip_prefix(before)?.split_once(after)?.0)
    })
}

/// Whether the section lists the skills that were merged into this one. Nothing else leads the agent to them.
pub fn lists_merged_skills(title: &str) -> bool {
    [ENGLISH.merged_skills, CHINESE.merged_skills].contains(&title)
}

/// Whether a split has made this file.
pub fn is_page(text: &str) -> bool {
    text.starts_with(ENGLISH.page) || text.starts_with(CHINESE.page)
}

/// What a section is about, in its own words and in about `room` characters. A heading such as "Notes" gives the agent
/// no reason to look, and the labels or first words of the paragraphs under it do.
pub fn about(section: &str, room: usize) -> String {
    let starts = paragraph_starts(section);
    let mut cues = Vec::from_iter(starts.iter().filter_map(|line| cue(line.strip_prefix("**")?.split_once("**")?.0)));
    if cues.len() < 3 {
        cues = starts.iter().filter_map(|line| cue(line)).collect();
    }
    let all: usize = cues.iter().map(|cue| cue.chars().count() + 2).sum();
    let spread = cues.into_iter().step_by(all.div_ceil(room.max(1)).max(1));
    spread.collect::<Vec<_>>().join("; ")
}

/// The first line of each paragraph and list item, less its bullet or number.
fn paragraph_starts(section: &str) -> Vec<&str> {
    let mut starts = Vec::new();
    let mut depth = 0_usize;
    for (event, span) in Parser::new(section).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                if matches!((tag, depth), (Tag::Paragraph, 0) | (Tag::Item, 1)) {
                    let line = section.get(span).and_then(|block| block.lines().next()).unwrap_or_default().trim();
                    let line = line.strip_prefix("- ").or(line.strip_prefix("* ")).unwrap_or(line);
                    starts.push(line.get(clauses::marker(line)..).unwrap_or(line).trim());
                }
                depth += 1;
            }
            Event::End(_) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    starts
}

/// The first words of a line. They stop before a path or a link, half of which would lead nowhere.
fn cue(line: &str) -> Option<String> {
    let line = text::shortened(line, 20 * CUE_CHARS);
    if secrets::mask(&line) != line {
        return None;
    }
    let plain = line.replace(['`', '*'], "");
    let mut cue = String::new();
    for word in plain.split_inclusive([' ', '，', '。', '：', '（']) {
        if word.contains(['/', '\\', '[', '<', '$', '|']) || cue.chars().count() + word.chars().count() > CUE_CHARS {
            break;
        }
        cue += word;
    }
    let mark = if cue.len() < plain.len() { "…" } else { "" };
    let cue = cue.trim_end_matches([' ', ':', '.', ',', ';', '，', '。', '：', '（']);
    cue.contains(char::is_alphabetic).then(|| format!("{cue}{mark}"))
}
