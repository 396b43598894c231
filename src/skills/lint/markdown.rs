//! Where a Markdown text has code, links and headings, and what stands near a place in it.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag};

/// How much is looked at on each side of a place, in bytes, so that a long line costs no more than a short one.
const NEARBY: usize = 300;

/// Each list is in the order of the text.
#[derive(Default)]
pub struct Markdown {
    code_blocks: Vec<Range<usize>>,
    code_spans: Vec<Range<usize>>,
    /// Images too.
    pub links: Vec<Link>,
    /// Those below the title.
    pub headings: Vec<Range<usize>>,
}

pub struct Link {
    /// The label and the target.
    pub range: Range<usize>,
    pub target: String,
}

impl Markdown {
    pub fn parse(text: &str) -> Self {
        let mut markdown = Self::default();
        for (event, range) in Parser::new(text).into_offset_iter() {
            match event {
                Event::Code(_) => markdown.code_spans.push(range),
                Event::Start(Tag::CodeBlock(_)) => markdown.code_blocks.push(range),
                Event::Start(Tag::Heading { level, .. }) if level > HeadingLevel::H1 => markdown.headings.push(range),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    markdown.links.push(Link { range, target: dest_url.into_string() });
                }
                _ => {}
            }
        }
        markdown
    }

    pub fn is_in_code_block(&self, offset: usize) -> bool {
        holds(&self.code_blocks, offset, Range::clone)
    }

    pub fn is_code(&self, offset: usize) -> bool {
        self.is_in_code_block(offset) || holds(&self.code_spans, offset, Range::clone)
    }

    pub fn is_in_link(&self, offset: usize) -> bool {
        holds(&self.links, offset, |link| link.range.clone())
    }
}

fn holds<T>(parts: &[T], offset: usize, range: impl Fn(&T) -> Range<usize>) -> bool {
    let started = parts.partition_point(|part| range(part).start <= offset);
    parts.iter().take(started).next_back().is_some_and(|part| range(part).contains(&offset))
}

/// The text just before `offset`.
pub fn before(text: &str, offset: usize) -> &str {
    text.get(text.ceil_char_boundary(offset.saturating_sub(NEARBY))..offset).unwrap_or_default()
}

/// The text just from `offset`.
pub fn after(text: &str, offset: usize) -> &str {
    text.get(offset..text.floor_char_boundary(offset + NEARBY)).unwrap_or_default()
}

/// As much of [`before`] as is on that line.
pub fn line_before(text: &str, offset: usize) -> &str {
    before(text, offset).rsplit('\n').next().unwrap_or_default()
}

/// As much of [`after`] as is on that line.
pub fn line_after(text: &str, offset: usize) -> &str {
    after(text, offset).split('\n').next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_told_from_prose() {
        let text = "A\n````md\n```\nB\n````\n```C``` 和 D\n";
        let markdown = Markdown::parse(text);
        let at = ['A', 'B', 'C', 'D'].map(|mark| text.find(mark).unwrap());
        assert_eq!(at.map(|at| markdown.is_in_code_block(at)), [false, true, false, false]);
        assert_eq!(at.map(|at| markdown.is_code(at)), [false, true, true, false]);
        assert_eq!((line_before(text, at[3]), line_after(text, at[3])), ("```C``` 和 ", "D"));
    }
}
