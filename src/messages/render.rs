//! Turns a message into text.

use std::cell::RefCell;
use std::collections::HashMap;

use fluent_bundle::{FluentArgs, FluentBundle, FluentResource, FluentValue};

use super::{Argument, Message};

type Bundle = FluentBundle<FluentResource>;

thread_local! {
    /// Each English text that has been used, parsed. A quiet run parses none.
    static PARSED: RefCell<HashMap<String, Option<Bundle>>> = RefCell::default();
}

/// The one entry of each bundle.
const ENTRY: &str = "message";

impl Message {
    /// Its text. Only code that prints, sends or writes a file for people should need this.
    pub fn render(&self) -> String {
        let join = |parts: &[Self], between| parts.iter().map(Self::render).collect::<Vec<_>>().join(between);
        match self {
            Self::Text(text) => text.clone(),
            Self::List { items } => join(items, ", "),
            Self::Statements { statements } => join(statements, "; "),
            Self::Words { english, arguments, .. } if arguments.is_empty() => english.to_string(),
            Self::Words { english, arguments, .. } => {
                let mut values = FluentArgs::new();
                for (name, argument) in arguments {
                    match argument {
                        Argument::Number(number) => values.set(name.as_ref(), *number),
                        Argument::Message(message) => values.set(name.as_ref(), message.render()),
                    }
                }
                // Only a damaged file can hold English that does not parse.
                fill(english, &values).unwrap_or_else(|| english.to_string())
            }
        }
    }
}

fn fill(english: &str, values: &FluentArgs<'_>) -> Option<String> {
    PARSED.with_borrow_mut(|parsed| {
        let bundle = parsed.entry(english.to_owned()).or_insert_with(|| parse(english)).as_ref()?;
        let pattern = bundle.get_message(ENTRY)?.value()?;
        Some(bundle.format_pattern(pattern, Some(values), &mut Vec::new()).into_owned())
    })
}

fn parse(english: &str) -> Option<Bundle> {
    let mut bundle = Bundle::new(vec!["en".parse().ok()?]);
    // Fluent would put invisible direction marks around each argument, which break a pasted command.
    bundle.set_use_isolating(false);
    bundle.set_formatter(Some(|value, _| match value {
        FluentValue::Number(number) => Some(with_commas(number.value as i64)),
        _ => None,
    }));
    let source = format!("{ENTRY} = {}\n", english.replace('\n', "\n "));
    bundle.add_resource(FluentResource::try_new(source).ok()?).ok()?;
    Some(bundle)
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
