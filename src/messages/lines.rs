//! What a command prints: messages, a line each. Secrets are masked and control characters escaped on printing.

use super::Message;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Lines(pub Vec<Line>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Line {
    Plain(Message),
    /// A detail of the line above.
    Indented(Message),
    /// Text from a home that keeps its own lines and tabs, such as a diff.
    Block(String),
    /// A report that has already been laid out for printing.
    Report(String),
}

impl Lines {
    pub fn push(&mut self, message: Message) {
        self.0.push(Line::Plain(message));
    }

    pub fn push_indented(&mut self, message: Message) {
        self.0.push(Line::Indented(message));
    }

    pub fn push_block(&mut self, text: impl Into<String>) {
        self.0.push(Line::Block(text.into()));
    }

    pub fn push_blank(&mut self) {
        self.push(Message::text(""));
    }

    pub fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// The text of its blocks alone.
    pub fn blocks(&self) -> String {
        let blocks =
            self.0.iter().filter_map(|line| if let Line::Block(text) = line { Some(text.as_str()) } else { None });
        blocks.collect()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl From<Message> for Lines {
    fn from(message: Message) -> Self {
        Self(vec![Line::Plain(message)])
    }
}

impl FromIterator<Message> for Lines {
    fn from_iter<T: IntoIterator<Item = Message>>(messages: T) -> Self {
        Self(messages.into_iter().map(Line::Plain).collect())
    }
}
