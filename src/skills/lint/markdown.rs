//! Just enough Markdown to tell prose from code, in time that is linear however long a line is.

/// How much of a line is looked at on each side of a match, in bytes.
const NEARBY: usize = 300;

#[derive(Clone, Copy, Default)]
pub struct Line<'a> {
    /// From 1.
    pub number: usize,
    /// Its offset in the text.
    pub start: usize,
    pub text: &'a str,
    /// In a fenced code block, or one of its fences.
    pub fenced: bool,
}

impl<'a> Line<'a> {
    /// The end of what precedes `offset` on this line.
    pub fn before(&self, offset: usize) -> &'a str {
        tail(self.text.get(..offset.saturating_sub(self.start)).unwrap_or_default())
    }

    /// The start of what is on this line from `offset`.
    pub fn after(&self, offset: usize) -> &'a str {
        head(self.text.get(offset.saturating_sub(self.start)..).unwrap_or_default())
    }

    pub fn is_code_at(&self, offset: usize) -> bool {
        let spans = self.before(offset).split(|c| c != '`').filter(|ticks| !ticks.is_empty()).count();
        self.fenced || spans % 2 == 1
    }
}

pub fn head(text: &str) -> &str {
    text.get(..text.floor_char_boundary(NEARBY)).unwrap_or_default()
}

pub fn tail(text: &str) -> &str {
    text.get(text.ceil_char_boundary(text.len().saturating_sub(NEARBY))..).unwrap_or_default()
}

/// The lines of a text. It reads no further than it is asked to, so text without a match costs nothing.
pub struct Lines<'a> {
    text: &'a str,
    current: Line<'a>,
    next_start: usize,
    /// The fence that opened the current code block.
    fence: Option<&'a str>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, current: Line::default(), next_start: 0, fence: None }
    }

    /// The line that holds `offset`, which must not be before the last line given.
    pub fn seek(&mut self, offset: usize) -> Line<'a> {
        while self.next_start <= offset && self.next().is_some() {}
        self.current
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    fn next(&mut self) -> Option<Line<'a>> {
        let rest = self.text.get(self.next_start..).filter(|rest| !rest.is_empty())?;
        let text = rest.get(..memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len()))?;
        let was_fenced = self.fence.is_some();
        match (self.fence, fence(text)) {
            (Some(open), Some((close, info))) if close.starts_with(open) && info.is_empty() => self.fence = None,
            (None, Some((open, info))) if !info.contains('`') => self.fence = Some(open),
            _ => {}
        }
        let fenced = was_fenced || self.fence.is_some();
        self.current = Line { number: self.current.number + 1, start: self.next_start, text, fenced };
        self.next_start += text.len() + 1;
        Some(self.current)
    }
}

/// A line's run of three or more backticks or tildes, and what follows it.
fn fence(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_ascii();
    let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    line.split_at_checked(line.len() - line.trim_start_matches(mark).len()).filter(|(run, _)| run.len() >= 3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_closes_only_at_a_fence_as_long_as_its_own() {
        let fenced: Vec<_> = Lines::new("a\n````md\n```\nb\n````\n```c```\nd").map(|line| line.fenced).collect();
        assert_eq!(fenced, [false, true, true, true, true, false, false]);
    }

    #[test]
    fn seeking_finds_the_line_and_its_code_spans() {
        let mut lines = Lines::new("one\n\nsay ``x`` 和 y\n");
        assert_eq!(lines.seek(3).number, 1);
        let line = lines.seek(11);
        assert_eq!((line.number, line.is_code_at(11), line.is_code_at(19)), (3, true, false));
    }
}
