//! Turns a message into text.

use std::cell::RefCell;
use std::collections::HashMap;

use fluent_bundle::{FluentArgs, FluentBundle, FluentResource, FluentValue};

use super::language::CHINESE;
use super::{Argument, Language, Message};

type Bundle = FluentBundle<FluentResource>;

// Each is parsed when it is first needed, so a quiet run parses nothing.
thread_local! {
    static ENGLISH: RefCell<HashMap<String, Bundle>> = RefCell::default();
    static TRANSLATIONS: Bundle = bundle("zh", CHINESE.iter().map(|file| (*file).to_owned()));
}

impl Message {
    /// Its English.
    pub fn render(&self) -> String {
        self.render_in(Language::English)
    }

    /// Its text. Only code that prints, sends or writes a file for people should need this.
    pub fn render_in(&self, language: Language) -> String {
        self.render_with(language, &str::to_owned)
    }

    /// Its text, with `show` applied to each piece that is not our own words.
    pub fn render_with(&self, language: Language, show: &dyn Fn(&str) -> String) -> String {
        let join = |parts: &[Self], between| {
            parts.iter().map(|part| part.render_with(language, show)).collect::<Vec<_>>().join(between)
        };
        match (self, language) {
            (Self::Text(text), _) => show(text),
            (Self::List { items }, Language::English) => join(items, ", "),
            (Self::List { items }, Language::Chinese) => join(items, "、"),
            (Self::Statements { statements }, Language::English) => join(statements, "; "),
            (Self::Statements { statements }, Language::Chinese) => join(statements, "；"),
            (Self::Words { id, english, arguments }, _) => {
                let mut values = FluentArgs::new();
                for (name, argument) in arguments {
                    match argument {
                        Argument::Number(number) => values.set(name.as_ref(), *number),
                        Argument::Message(message) => values.set(name.as_ref(), message.render_with(language, show)),
                    }
                }
                // A message that another release stored may have no translation that fits it.
                let translation = match language {
                    Language::English => None,
                    Language::Chinese => TRANSLATIONS.with(|bundle| fill(bundle, id, &values)),
                };
                translation.or_else(|| fill_english(english, &values)).unwrap_or_else(|| english.to_string())
            }
        }
    }
}

/// `None` for English without arguments, which is plain text and no pattern.
fn fill_english(english: &str, values: &FluentArgs<'_>) -> Option<String> {
    values.iter().next()?;
    ENGLISH.with_borrow_mut(|parsed| {
        let parse = || bundle("en", [format!("message = {}\n", english.replace('\n', "\n "))]);
        fill(parsed.entry(english.to_owned()).or_insert_with(parse), "message", values)
    })
}

/// `id` may end in `.attribute`.
fn fill(bundle: &Bundle, id: &str, values: &FluentArgs<'_>) -> Option<String> {
    let pattern = match id.split_once('.') {
        Some((id, attribute)) => bundle.get_message(id)?.get_attribute(attribute)?.value(),
        None => bundle.get_message(id)?.value()?,
    };
    let mut errors = Vec::new();
    let text = bundle.format_pattern(pattern, Some(values), &mut errors).into_owned();
    errors.is_empty().then_some(text)
}

fn bundle(language: &str, sources: impl IntoIterator<Item = String>) -> Bundle {
    let mut bundle = Bundle::new(language.parse().into_iter().collect());
    // Fluent would put invisible direction marks around each argument, which break a pasted command.
    bundle.set_use_isolating(false);
    bundle.set_formatter(Some(|value, _| match value {
        FluentValue::Number(number) => Some(with_commas(number.value as i64)),
        _ => None,
    }));
    for resource in sources.into_iter().filter_map(|source| FluentResource::try_new(source).ok()) {
        bundle.add_resource_overriding(resource);
    }
    bundle
}

/// `12345` as `12,345`.
pub fn with_commas(number: i64) -> String {
    let digits = number.unsigned_abs().to_string();
    let mut text = String::from(if number < 0 { "-" } else { "" });
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

#[cfg(test)]
mod tests {
    use crate::messages::{Message, count, msg};

    #[test]
    fn amounts_agree_with_their_nouns() {
        let texts = [count::entries(1), count::entries(1200), count::days(0)].map(|message| message.render());
        assert_eq!(texts, ["1 entry", "1,200 entries", "0 days"]);
    }

    #[test]
    fn an_argument_is_never_read_as_a_pattern() {
        assert_eq!(msg!("test-quote", "\"{$text}\" stays", text = "{$text} }").render(), "\"{$text} }\" stays");
    }

    #[test]
    fn a_stored_message_reads_the_same_and_plain_text_still_opens() {
        let message =
            msg!("test-lost", "lost {$names}", names = Message::some_of(&["a", "b", "c"], 1)).then(count::days(2));
        let stored: Message = serde_json::from_str(&serde_json::to_string(&message).unwrap()).unwrap();
        assert_eq!(stored.render(), "lost a and 2 more; 2 days");
        assert_eq!(serde_json::from_str::<Message>("\"as {it} was\"").unwrap().render(), "as {it} was");
    }
}
