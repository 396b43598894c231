//! Standard output and error. Colour codes are stripped unless the stream is a terminal.

use std::cell::{Cell, RefCell};
use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use crate::base::error::Error;
use crate::base::{chat, text};
use crate::messages::{Language, Lines, Message, msg};

thread_local! {
    static LANGUAGE: Cell<Language> = const { Cell::new(Language::English) };
    static COLLECTED: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Gives what `work` would have printed, to stdout and stderr alike, as plain text.
pub fn collect<T>(work: impl FnOnce() -> T) -> (T, String) {
    COLLECTED.set(Some(String::new()));
    let result = work();
    (result, anstream::adapter::strip_str(&COLLECTED.take().unwrap_or_default()).to_string())
}

/// Tells whether the text was kept for [`collect`].
fn try_collect(text: &str) -> bool {
    COLLECTED.with_borrow_mut(|collected| collected.as_mut().map(|collected| collected.push_str(text)).is_some())
}

/// The language of all that is printed from now on.
pub fn set_language(language: Language) {
    LANGUAGE.set(language);
}

pub fn language() -> Language {
    LANGUAGE.get()
}

/// Prints text that is already safe to print.
pub fn out(text: &str) -> io::Result<()> {
    if try_collect(text) {
        return Ok(());
    }
    let mut stream = anstream::AutoStream::auto(io::stdout().lock());
    stream.write_all(text.as_bytes()).and_then(|()| stream.flush())
}

/// Prints what a command says.
pub fn say(lines: &Lines) -> io::Result<()> {
    out(&printable(lines))
}

/// Likewise, to stderr.
pub fn warn(lines: &Lines) {
    err(&printable(lines));
}

/// What is not read on a terminal may end up in a chat.
fn printable(lines: &Lines) -> String {
    if is_watched() && !chat::is_relayed() {
        text::printable(lines, language())
    } else {
        chat::printable(lines, language())
    }
}

/// Prints bytes exactly, for a pipeline.
pub fn out_raw(bytes: &[u8]) -> io::Result<()> {
    let mut stream = io::stdout().lock();
    stream.write_all(bytes).and_then(|()| stream.flush())
}

/// Prints to stderr. If that fails too, there is nobody left to tell.
pub fn err(text: &str) {
    if !try_collect(text) {
        anstream::stderr().write_all(text.as_bytes()).ok();
    }
}

pub fn error(tool: &str, error: &Error) {
    let speaker = if chat::replying().is_some() { "✗".to_owned() } else { format!("{tool}:") };
    err(&format!("{speaker} {}\n", chat::masked_line(&error.describe(), language())));
    if let Some(hint) = error.hint.as_ref().and_then(|hint| chat::hint(hint, language())) {
        err(&format!("  → {hint}\n"));
    }
}

pub fn is_watched() -> bool {
    io::stdout().is_terminal() && io::stderr().is_terminal()
}

/// Asks a question and gives the answer in lower case; `None` without a terminal to ask on.
pub fn ask(question: &Message) -> Option<String> {
    io::stdin().is_terminal().then(|| {
        err(&format!("{} ", question.render_in(language())));
        let mut answer = String::new();
        io::stdin().read_line(&mut answer).map(|_| answer.trim().to_lowercase()).unwrap_or_default()
    })
}

/// Asks whether to go ahead; `None` without a terminal to ask on.
pub fn confirm() -> Option<bool> {
    agree(&msg!("ask-go-ahead", "Go ahead? [y/N]"))
}

/// Asks a question that takes a yes or a no.
pub fn agree(question: &Message) -> Option<bool> {
    ask(question).map(|answer| ["y", "yes", "是", "好"].contains(&answer.as_str()))
}

/// A spinner on the terminal for work that takes over a second. It is erased when dropped.
pub struct Progress(Option<(Sender<()>, JoinHandle<()>)>);

impl Progress {
    pub fn start(what: &Message) -> Self {
        if !is_watched() {
            return Self(None);
        }
        let what = what.render_in(language());
        let (running, stopped) = mpsc::channel();
        let thread = std::thread::Builder::new().spawn(move || {
            let mut spinner = None;
            let mut pause = Duration::from_secs(1);
            while stopped.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
                spinner.get_or_insert_with(|| indicatif::ProgressBar::new_spinner().with_message(what.clone())).tick();
                pause = Duration::from_millis(100);
            }
            spinner.iter().for_each(indicatif::ProgressBar::finish_and_clear);
        });
        Self(thread.ok().map(|thread| (running, thread)))
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((running, thread)) = self.0.take() {
            drop(running);
            thread.join().ok();
        }
    }
}

/// One JSON document on a line of stdout, with its secrets masked.
pub fn out_json(document: &impl serde::Serialize) -> std::io::Result<()> {
    let mut document = serde_json::to_value(document)?;
    crate::base::secrets::mask_strings(&mut document);
    out_raw(format!("{document}\n").as_bytes())
}
