//! Splits the text of a long `SKILL.md`. Whole sections go, word for word, into a few files under `references/`.
//!
//! Every heading stays, so that the agent still knows what the skill has and links to headings still work. Paths in the
//! moved text are left as they are: the agent opens a file by its path from the skill's folder, wherever it reads that.

mod choice;
pub mod fix;
pub mod outline;
pub mod pointers;
pub mod record;

use std::collections::BTreeMap;
use std::ops::Range;

use self::outline::{Outline, Section, chars};
use self::pointers::Words;
use crate::base::error::{Error, Result};
use crate::base::secrets;
use crate::base::text::excerpt;
use crate::messages::msg;

/// Hermes refuses an edit that leaves a file with more characters.
pub const MOST_CHARS: usize = 100_000;
pub const NEAR_LIMIT_CHARS: usize = 90_000;
/// A shorter skill is not worth splitting unasked.
pub const LONG_CHARS: usize = 20_000;
pub const SHORT_CHARS: usize = 12_000;
/// Past this, a file of ours gets no more sections, and the agent still has room in it.
const FULL_PAGE: usize = 60_000;
/// A pointer says what its section has in one character for so many, or in fewer if the skill is past the limit.
const CHARS_FOR_A_CUE: usize = 14;
/// A section with this much to say has a pointer, even under a heading that names the file already.
const SUBSTANTIAL_CUES: usize = 100;
/// About the characters of a pointer, less what it says of its section, and those of the note on pointers.
const POINTER_CHARS: usize = 70;
const GUIDE_CHARS: usize = 300;

#[derive(Clone, Copy, Default)]
pub struct Request<'a> {
    /// With none, they are chosen.
    pub sections: &'a [String],
    pub file: Option<&'a str>,
    pub target: Option<usize>,
}

pub struct Split {
    pub text: String,
    /// The whole text of each file that is new or added to, by its path in the skill.
    pub pages: BTreeMap<String, String>,
    pub moved_sections: usize,
}

/// Gives the text of one of the skill's files, if there is such a file.
pub type Reader<'a> = &'a dyn Fn(&str) -> Result<Option<String>>;

/// What becomes of one section.
struct Part<'a> {
    /// The pointers of an earlier split.
    pointers: Vec<&'a str>,
    /// The rest of its text. It is empty if that is blank.
    text: String,
    /// The characters in which its pointer may say what it has.
    cues: usize,
    stays: bool,
    /// The file that the nearest pointer at or above it names.
    pointed_to: Option<String>,
    goes_to: Option<String>,
}

pub fn usual_target(size: usize) -> usize {
    (size / 3).clamp(SHORT_CHARS / 2, SHORT_CHARS)
}

/// Whether the text has a variable or a command that Hermes replaces in `SKILL.md`, and in no other file.
pub fn is_filled_in_by_hermes(text: &str) -> bool {
    ["${HERMES_SKILL_DIR}", "${HERMES_SESSION_ID}", " !`", "\n!`"].iter().any(|mark| text.contains(mark))
}

/// The line end that `text` uses.
pub fn line_end(text: &str) -> &'static str {
    if text.split('\n').next().is_some_and(|first| first.ends_with('\r')) { "\r\n" } else { "\n" }
}

/// Adds `paragraph` after a blank line, with the line ends `end`.
pub fn add_paragraph(text: &mut String, paragraph: &str, end: &str) {
    add_blank_line(text, end);
    for line in paragraph.lines() {
        text.extend([line, end]);
    }
}

fn add_blank_line(text: &mut String, end: &str) {
    while !text.is_empty() && !text.ends_with("\n\n") && !text.ends_with("\n\r\n") {
        text.push_str(end);
    }
}

/// Nothing is moved where the text is within its target, or nothing in it can go.
pub fn split(text: &str, request: Request<'_>, read: Reader<'_>) -> Result<Split> {
    let outline = Outline::of(text);
    let size = chars(text);
    let mut parts = Part::of_all(&outline, size);
    let target = request.target.unwrap_or(usual_target(size));
    let runs = match request.sections {
        [] if size <= target => Vec::new(),
        [] => choice::choose(&outline, &mut parts, size + GUIDE_CHARS, target),
        names => named_runs(&outline, names)?,
    };
    let mut pages = Pages { skill_text: text, read, texts: BTreeMap::new() };
    pages.assign(&outline, &mut parts, &runs, request.file)?;
    // A heading with no text of its own names a file only if something under it goes there.
    for section in &outline.sections {
        if let Some([head, under @ ..]) = parts.get_mut(section.family.clone())
            && head.text.is_empty()
            && under.iter().all(|part| part.text.is_empty() || part.goes_to != head.goes_to)
        {
            head.goes_to = None;
        }
    }
    let moved_sections = parts.iter().filter(|part| part.goes_to.is_some() && !part.text.is_empty()).count();
    if moved_sections == 0 {
        return Ok(Split { text: text.to_owned(), pages: BTreeMap::new(), moved_sections });
    }
    Ok(Split { pages: pages.filled(&outline, &parts), text: what_stays(text, &outline, &parts), moved_sections })
}

fn named_runs(outline: &Outline<'_>, names: &[String]) -> Result<Vec<Range<usize>>> {
    let mut runs = Vec::new();
    for name in names {
        let family = outline.find(name)?.family.clone();
        if outline.sections.get(family.clone()).unwrap_or_default().iter().any(|it| is_filled_in_by_hermes(it.text)) {
            let fault = msg!(
                "split-section-filled-in",
                "\"{$name}\" has a variable or a command that Hermes fills in only in SKILL.md",
                name = excerpt(name, 60)
            );
            return Err(Error::new(fault).hint(msg!("split-section-filled-in-hint", "leave that section where it is")));
        }
        runs.push(family);
    }
    runs.sort_by_key(|run| run.start);
    runs.dedup_by(|later, earlier| earlier.contains(&later.start));
    Ok(runs)
}

impl<'a> Part<'a> {
    fn of_all(outline: &Outline<'a>, skill_size: usize) -> Vec<Self> {
        let mut parts: Vec<Self> = Vec::new();
        for section in &outline.sections {
            let (pointers, rest): (Vec<_>, Vec<_>) =
                section.text.split_inclusive('\n').partition(|line| pointers::file_of(line).is_some());
            let own_file = pointers.last().and_then(|line| pointers::file_of(line)).map(str::to_owned);
            let pointed_to = own_file.or_else(|| parts.get(section.parent?)?.pointed_to.clone());
            let is_blank =
                rest.iter().all(|line| line.trim().is_empty() || section.link_definitions.contains(&line.trim()));
            let text = if is_blank { String::new() } else { rest.concat() };
            let cues = chars(&text) / CHARS_FOR_A_CUE.max(CHARS_FOR_A_CUE * skill_size / MOST_CHARS);
            parts.push(Self { pointers, text, cues, stays: false, pointed_to, goes_to: None });
        }
        parts
    }

    fn room_for_cues(&self) -> usize {
        self.cues.clamp(80, 2500)
    }

    /// About how much shorter `SKILL.md` is without these.
    fn saving(run: &[Self]) -> usize {
        let mut moved = 0;
        let mut added = 0;
        for (number, part) in run.iter().enumerate().filter(|(_, part)| !part.stays) {
            moved += chars(&part.text);
            if number == 0 || part.cues >= SUBSTANTIAL_CUES {
                added += POINTER_CHARS + part.room_for_cues();
            }
        }
        moved.saturating_sub(added)
    }
}

/// The files that sections go to.
struct Pages<'a> {
    skill_text: &'a str,
    read: Reader<'a>,
    /// As they are before the split.
    texts: BTreeMap<String, String>,
}

impl Pages<'_> {
    /// A section joins what went from under its heading before. The others fill new files, neighbours together.
    fn assign(
        &mut self,
        outline: &Outline<'_>,
        parts: &mut [Part<'_>],
        runs: &[Range<usize>],
        file: Option<&str>,
    ) -> Result<()> {
        for neighbours in fill_files(parts, runs) {
            let mut new = file.map(|file| self.named(file)).transpose()?;
            let first = neighbours.first().and_then(|run| outline.sections.get(run.start));
            let more = if neighbours.len() > 1 { "-and-more" } else { "" };
            for number in neighbours.into_iter().flatten() {
                let Some(part) = parts.get_mut(number).filter(|part| !part.stays) else { continue };
                if let Some(earlier) = part.pointed_to.as_deref().filter(|_| file.is_none())
                    && self.has_room(earlier)?
                {
                    part.goes_to = Some(earlier.to_owned());
                    continue;
                }
                if new.is_none() {
                    new = Some(self.new_file(&(file_stem(first.map_or("", Section::title)) + more))?);
                }
                part.goes_to.clone_from(&new);
            }
        }
        Ok(())
    }

    fn named(&mut self, file: &str) -> Result<String> {
        let old = (self.read)(file)?;
        if old.as_deref().is_some_and(|old| !pointers::is_page(old)) {
            let fault = msg!("split-file-taken", "the skill has a file {$file} already", file);
            return Err(Error::new(fault).hint(msg!("split-file-taken-hint", "choose another name, or give none")));
        }
        self.texts.insert(file.to_owned(), old.unwrap_or_default());
        Ok(file.to_owned())
    }

    fn has_room(&mut self, file: &str) -> Result<bool> {
        if !self.texts.contains_key(file) {
            let old = (self.read)(file)?.filter(|old| pointers::is_page(old));
            self.texts.extend(old.map(|old| (file.to_owned(), old)));
        }
        Ok(self.texts.get(file).is_some_and(|old| old.len() < FULL_PAGE))
    }

    /// A name that the text has already is meant for another file, even if that is missing.
    fn new_file(&mut self, stem: &str) -> Result<String> {
        let mut file = format!("references/{stem}.md");
        let mut number = 1;
        while self.texts.contains_key(&file) || self.skill_text.contains(&file) || (self.read)(&file)?.is_some() {
            number += 1;
            file = format!("references/{stem}_{number}.md");
        }
        self.texts.insert(file.clone(), String::new());
        Ok(file)
    }

    /// Each section stands under the headings that were above it.
    fn filled(self, outline: &Outline<'_>, parts: &[Part<'_>]) -> BTreeMap<String, String> {
        let end = line_end(self.skill_text);
        let top = format!("{}{end}", Words::of(self.skill_text).top_of_page());
        let mut pages = BTreeMap::new();
        let mut last_in_file = BTreeMap::new();
        for (section, part) in outline.sections.iter().zip(parts).filter(|(_, part)| !part.text.is_empty()) {
            let Some(file) = &part.goes_to else { continue };
            let old = self.texts.get(file).filter(|old| !old.is_empty());
            let page: &mut String = pages.entry(file.clone()).or_insert_with(|| old.unwrap_or(&top).clone());
            let last = last_in_file.insert(file, section.family.start);
            let lineage = std::iter::successors(Some(section), |below| outline.parent(below));
            let unwritten = Vec::from_iter(lineage.take_while(|it| last.is_none_or(|last| !it.family.contains(&last))));
            for above in unwritten.into_iter().rev() {
                add_blank_line(page, end);
                page.push_str(above.heading);
            }
            page.push_str(&part.text);
        }
        pages
    }
}

/// The runs for each file, so that there are about six files and none is long.
fn fill_files(parts: &[Part<'_>], runs: &[Range<usize>]) -> Vec<Vec<Range<usize>>> {
    let sizes = Vec::from_iter(runs.iter().map(|run| Part::saving(parts.get(run.clone()).unwrap_or_default())));
    let file_size = (sizes.iter().sum::<usize>() / 6).clamp(5000, FULL_PAGE / 2);
    let mut files: Vec<Vec<Range<usize>>> = Vec::new();
    let mut filled = 0;
    for (run, size) in runs.iter().zip(sizes) {
        match files.last_mut() {
            Some(last) if filled < file_size && filled + size <= 2 * file_size => last.push(run.clone()),
            _ => {
                files.push(vec![run.clone()]);
                filled = 0;
            }
        }
        filled += size;
    }
    files
}

/// The first words of a heading, less its number.
fn file_stem(title: &str) -> String {
    let title = secrets::mask_quoted(title).replace(secrets::MASK, "").to_lowercase();
    let words = title.trim_start_matches(|c: char| !c.is_alphabetic()).split(|c: char| !c.is_alphanumeric());
    let words = Vec::from_iter(words.filter(|word| word.len() > 1 || word.contains(char::is_numeric)).take(3));
    let stem: String = words.join("-").chars().take(40).collect();
    // Windows keeps names such as `aux` and `com1` for itself, and may take `skill.md` for a skill.
    if stem.len() <= 5 { format!("about-{stem}").trim_end_matches('-').to_owned() } else { stem }
}

fn what_stays(old: &str, outline: &Outline<'_>, parts: &[Part<'_>]) -> String {
    let words = Words::of(old);
    let end = line_end(old);
    let mut text = outline.opening.to_owned();
    if let Some(guide) = words.guide_for(old) {
        add_paragraph(&mut text, guide, end);
        add_blank_line(&mut text, end);
    }
    for (section, part) in outline.sections.iter().zip(parts) {
        text.push_str(section.heading);
        let Some(file) = &part.goes_to else {
            text.push_str(section.text);
            continue;
        };
        let parent = section.parent.and_then(|parent| parts.get(parent));
        let is_named_above = part.pointers.is_empty() && parent.is_some_and(|it| it.goes_to == part.goes_to);
        let is_named = is_named_above || part.pointed_to == part.goes_to;
        let mut lines = Vec::from_iter(part.pointers.iter().map(|line| line.trim_end().to_owned()));
        if !is_named || part.cues >= SUBSTANTIAL_CUES {
            lines.push(words.pointer(file, &pointers::about(&part.text, part.room_for_cues())));
        }
        for line in lines.iter().map(String::as_str).chain(section.link_definitions.iter().copied()) {
            add_paragraph(&mut text, line, end);
        }
        add_blank_line(&mut text, end);
    }
    text
}
