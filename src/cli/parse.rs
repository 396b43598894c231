//! Reads a program's arguments, and says what is wrong with them in the user's language.

use std::ffi::OsString;

use clap::error::{ContextKind, ErrorKind};
use clap::{FromArgMatches, Parser};

use crate::deliver::console;
use crate::hermes::Home;
use crate::messages::{Language, Lines, Message, msg};
use crate::run::flags::Common;
use crate::settings::Settings;

/// Also applies `--lang` at once, so that an error before the settings are read is in that language.
pub fn arguments<Args: Parser>(words: &[OsString]) -> Args {
    let matches =
        Args::command().try_get_matches_from(words).unwrap_or_else(|error| refuse(&error, Args::command(), words));
    if let Some(&language) = matches.get_one::<Language>("lang") {
        console::set_language(language);
    }
    Args::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
}

/// The parser speaks only English, so in another language a line of ours comes first.
fn refuse(error: &clap::Error, command: clap::Command, words: &[OsString]) -> ! {
    if let Some(fault) = describe(error) {
        console::set_language(language_of_refused(command, words));
        if console::language() != Language::English {
            console::warn(&Lines::from(fault));
        }
    }
    error.exit()
}

/// The parser stops at the first wrong word, so the flags that choose the language are picked out and read alone.
fn language_of_refused(command: clap::Command, words: &[OsString]) -> Language {
    let mut words = words.iter().map(|word| word.to_string_lossy().into_owned());
    let mut picked = Vec::new();
    while let Some(word) = words.next() {
        if ["--lang", "--home", "--profile", "--config"].contains(&word.split('=').next().unwrap_or_default()) {
            picked.extend(if word.contains('=') {
                Some(word)
            } else {
                words.next().map(|value| format!("{word}={value}"))
            });
        }
    }
    let alone =
        <Common as clap::Args>::augment_args(clap::Command::new(command.get_name().to_owned()).no_binary_name(true));
    let common =
        alone.try_get_matches_from(picked).and_then(|matches| Common::from_arg_matches(&matches)).unwrap_or_default();
    let of_home = || Some(Settings::language_only(&Home::new(common.location().ok()?), common.config.as_deref()));
    common.lang.or_else(of_home).unwrap_or_default()
}

/// `None` for help and the version, which are no errors.
fn describe(error: &clap::Error) -> Option<Message> {
    let part = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    let argument = part(ContextKind::InvalidArg);
    Some(match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            return None;
        }
        ErrorKind::UnknownArgument => msg!("usage-unknown", "There is no argument {$argument}.", argument),
        ErrorKind::InvalidSubcommand => {
            msg!("usage-no-command", "There is no command {$command}.", command = part(ContextKind::InvalidSubcommand))
        }
        ErrorKind::MissingRequiredArgument => msg!("usage-missing", "This is missing: {$argument}.", argument),
        ErrorKind::InvalidValue | ErrorKind::ValueValidation => {
            msg!(
                "usage-value",
                "{$argument} cannot be \"{$value}\".",
                argument,
                value = part(ContextKind::InvalidValue)
            )
        }
        ErrorKind::ArgumentConflict => {
            msg!(
                "usage-conflict",
                "{$argument} cannot go with {$other}.",
                argument,
                other = part(ContextKind::PriorArg)
            )
        }
        _ => msg!("usage-other", "The arguments are wrong: see --help."),
    })
}
