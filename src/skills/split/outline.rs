//! A `SKILL.md` cut at its headings. The pieces are the text itself, so together they are the file, byte for byte.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use crate::base::error::{Error, Result};
use crate::base::text::{self, excerpt};
use crate::hermes::frontmatter::Frontmatter;
use crate::messages::msg;

/// A longer line above `---` is a paragraph above a rule, whatever Markdown makes of it.
const LONGEST_UNDERLINED: usize = 80;

pub struct Outline<'a> {
    /// The frontmatter, the title, and all that comes before the next heading.
    pub opening: &'a str,
    pub sections: Vec<Section<'a>>,
}

/// A heading, and the text up to the next one of any level.
pub struct Section<'a> {
    pub level: usize,
    pub heading: &'a str,
    pub text: &'a str,
    /// Lines such as `[name]: https://…`, which links anywhere in the file may need.
    pub link_definitions: Vec<&'a str>,
    pub parent: Option<usize>,
    /// Its own number, and those of the sections under it.
    pub family: Range<usize>,
}

/// As Hermes counts them, to which `\r\n` is one.
pub fn chars(text: &str) -> usize {
    text.chars().count() - text.matches("\r\n").count()
}

impl<'a> Outline<'a> {
    pub fn of(whole: &'a str) -> Self {
        let text = whole.trim_start_matches('\u{feff}');
        let body = text.get(Frontmatter::parse(text).body..).unwrap_or_default();
        let parser = Parser::new(body);
        let mut definitions = Vec::from_iter(parser.reference_definitions().iter().map(|(_, it)| it.span.clone()));
        definitions.sort_by_key(|span| span.start);
        let mut definitions = definitions.into_iter().peekable();
        let mut headings = headings(body, parser);
        if headings.first().is_some_and(|(level, _)| *level == 1) {
            headings.remove(0);
        }

        let mut sections: Vec<Section<'_>> = Vec::new();
        let mut open: Vec<(usize, usize)> = Vec::new();
        for (number, (level, heading)) in headings.iter().enumerate() {
            let end = headings.get(number + 1).map_or(body.len(), |(_, next)| next.start);
            open.retain(|(above, _)| above < level);
            for (_, ancestor) in &open {
                if let Some(ancestor) = sections.get_mut(*ancestor) {
                    ancestor.family.end = number + 1;
                }
            }
            let spans = std::iter::from_fn(|| definitions.next_if(|span| span.start < end));
            let own = spans.filter(|span| span.start >= heading.end);
            sections.push(Section {
                level: *level,
                heading: body.get(heading.clone()).unwrap_or_default(),
                text: body.get(heading.end..end).unwrap_or_default(),
                link_definitions: own.filter_map(|span| body.get(span)).collect(),
                parent: open.last().map(|(_, parent)| *parent),
                family: number..number + 1,
            });
            open.push((*level, number));
        }
        let rest = headings.first().map_or(0, |(_, first)| body.len() - first.start);
        Self { opening: whole.get(..whole.len() - rest).unwrap_or_default(), sections }
    }

    /// The characters of a section with those under it.
    pub fn size(&self, section: &Section<'_>) -> usize {
        let family = self.sections.get(section.family.clone()).unwrap_or_default();
        family.iter().map(|member| chars(member.heading) + chars(member.text)).sum()
    }

    pub fn parent(&self, section: &Section<'_>) -> Option<&Section<'a>> {
        self.sections.get(section.parent?)
    }

    /// The one section with this heading. `Banks > Fees` tells it from a `Fees` under another.
    pub fn find(&self, name: &str) -> Result<&Section<'a>> {
        let mut found = Vec::from_iter(self.sections.iter().filter(|section| self.is_called(section, name)));
        let shown = excerpt(name, 60);
        if found.len() > 1 {
            let fault =
                msg!("split-section-twice", "{$count} sections are called \"{$shown}\"", count = found.len(), shown);
            let hint = msg!("split-section-twice-hint", "put the heading above it first, as in \"Banks > Fees\"");
            return Err(Error::new(fault).hint(hint));
        }
        found.pop().ok_or_else(|| {
            let fault = msg!("split-section-unknown", "the skill has no section \"{$shown}\"", shown);
            Error::new(fault).hint(match text::nearest(name, self.sections.iter().map(Section::title)) {
                Some(near) => msg!("split-section-near", "did you mean \"{$near}\"?", near = excerpt(near, 60)),
                None => msg!("split-section-unknown-hint", "`skill-tidy --format json` lists the headings"),
            })
        })
    }

    fn is_called(&self, section: &Section<'_>, name: &str) -> bool {
        if section.title().eq_ignore_ascii_case(bare(name)) {
            return true;
        }
        let Some((above, own)) = name.rsplit_once(" > ") else { return false };
        section.title().eq_ignore_ascii_case(bare(own))
            && self.parent(section).is_some_and(|parent| self.is_called(parent, above))
    }
}

impl<'a> Section<'a> {
    pub fn title(&self) -> &'a str {
        bare(self.heading.lines().next().unwrap_or_default())
    }
}

fn bare(heading: &str) -> &str {
    heading.trim().trim_start_matches('#').trim()
}

/// The level and the whole lines of each heading that is in no list, quotation or code block.
fn headings(body: &str, parser: Parser<'_>) -> Vec<(usize, Range<usize>)> {
    let mut headings = Vec::new();
    let mut depth = 0_usize;
    for (event, span) in parser.into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { level, .. }) if depth == 0 => {
                depth += 1;
                let written = body.get(span.clone()).unwrap_or_default();
                let is_one_line = written.lines().count() <= 2 && chars(written) <= 2 * LONGEST_UNDERLINED;
                if written.starts_with('#') || is_one_line {
                    let start = body.get(..span.start).unwrap_or_default().trim_end_matches(' ').len();
                    headings.push((level as usize, start..span.end));
                }
            }
            Event::Start(_) => depth += 1,
            Event::End(_) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    headings
}
