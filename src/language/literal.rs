//! The parts of a text that cannot be reworded: addresses, paths, identifiers and names.

use std::ops::Range;

use super::words::is_ideograph;

/// What a literal is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A URL, host, IP address or mail address.
    Address,
    /// A path from a root, a drive or the home folder.
    Path,
    /// A string that means nothing to a reader: a job, chat or account id.
    Id,
    /// `2026-03-09`.
    Date,
    /// A file name, relative path, flag, version or identifier.
    Code,
    /// A product, person or acronym.
    Name,
}

/// A literal and where it is.
#[derive(Clone, Debug)]
pub struct Literal {
    pub kind: Kind,
    pub span: Range<usize>,
}

fn is_address(token: &str) -> bool {
    const DOMAINS: [&str; 17] = [
        "com", "org", "net", "io", "dev", "ai", "cn", "co", "me", "uk", "de", "jp", "edu", "xyz", "local", "lan",
        "internal",
    ];
    let host = token.split([':', '/', '~']).next().unwrap_or(token);
    let labels: Vec<&str> = host.split('.').collect();
    token.contains("://")
        || host == "localhost"
        || (labels.len() == 4
            && labels.iter().all(|label| label.rsplit('@').next().is_some_and(|n| n.parse::<u8>().is_ok())))
        || matches!(labels[..], [first, .., last] if !first.is_empty() && DOMAINS.contains(&last))
}

fn is_rooted(token: &str) -> bool {
    match token.as_bytes() {
        [b'~', b'/' | b'\\', ..] | [b'\\', b'\\', ..] => true,
        [b'/', next, ..] => next.is_ascii_alphabetic() || *next == b'.',
        [drive, b':', b'\\' | b'/', ..] => drive.is_ascii_alphabetic(),
        _ => ["$HOME/", "$home/"].iter().any(|home| token.starts_with(home)),
    }
}

fn is_id(token: &str) -> bool {
    token.split(['-', '_', ':']).any(|part| {
        let digits = part.bytes().filter(u8::is_ascii_digit).count();
        let switches = part
            .as_bytes()
            .windows(2)
            .filter(|pair| matches!(pair, [a, b] if a.is_ascii_digit() != b.is_ascii_digit()))
            .count();
        let hex = part.len() >= 6 && switches >= 2 && part.bytes().all(|b| b.is_ascii_hexdigit());
        part.bytes().all(|b| b.is_ascii_alphanumeric()) && (hex || digits >= 7 || (part.len() >= 9 && switches >= 3))
    })
}

fn is_date(token: &str) -> bool {
    let parts: Vec<&str> = token.split(['-', '/', '.']).collect();
    let within = |part: &str, most| part.len() <= 2 && part.parse().is_ok_and(|n: u8| (1..=most).contains(&n));
    let year = |part: &str| part.parse().is_ok_and(|n: u16| (1990..2100).contains(&n));
    match parts[..] {
        [y, month] => year(y) && within(month, 12),
        [y, month, day] => year(y) && within(month, 12) && within(day, 31),
        _ => false,
    }
}

fn is_code(token: &str) -> bool {
    let extension = token.rsplit_once('.').is_some_and(|(name, extension)| {
        name.len() != 1 && extension.len() >= 2 && extension.starts_with(|c: char| c.is_ascii_alphabetic())
    });
    let flag = token.starts_with('-') && token.trim_start_matches('-').starts_with(|c: char| c.is_ascii_alphabetic());
    let version = token.matches('.').count() >= 2
        && token.trim_start_matches('v').bytes().all(|b| b == b'.' || b.is_ascii_digit());
    extension || flag || version || token.contains('_')
}

fn classify(token: &str) -> Option<Kind> {
    match token {
        _ if is_date(token) => Some(Kind::Date),
        _ if is_rooted(token) => Some(Kind::Path),
        _ if is_address(token) => Some(Kind::Address),
        _ if is_id(token) => Some(Kind::Id),
        _ => is_code(token).then_some(Kind::Code),
    }
}

/// The longest runs of `text` that `inside` accepts.
fn runs(text: &str, inside: impl Fn(char) -> bool) -> impl Iterator<Item = (usize, &str)> {
    let start = text.as_ptr().addr();
    text.split(move |c| !inside(c)).filter(|run| !run.is_empty()).map(move |run| (run.as_ptr().addr() - start, run))
}

/// Whether a word names something: by a digit or capital in it, or by standing in Latin letters amid Chinese.
fn is_name(word: &str, before: &str, after: &str) -> bool {
    if word == "I"
        || (word.len() == 1 && !word.starts_with(char::is_uppercase))
        || !word.starts_with(|c: char| c.is_ascii_alphabetic())
    {
        return false;
    }
    let previous = before.trim_end_matches(' ').chars().next_back();
    let opens_sentence = previous.is_none_or(|c| !c.is_alphanumeric() && c != ',');
    word.chars().skip(usize::from(opens_sentence)).any(|c| c.is_ascii_uppercase() || c.is_ascii_digit())
        || before.ends_with('=')
        || previous.into_iter().chain(after.trim_start_matches(' ').chars().next()).any(is_ideograph)
}

/// The literals of `text`, in order.
pub fn literals(text: &str) -> Vec<Literal> {
    let mut found = Vec::new();
    let around =
        |span: &Range<usize>| (text.get(..span.start).unwrap_or_default(), text.get(span.end..).unwrap_or_default());
    for (at, run) in runs(text, |c| c.is_ascii_alphanumeric() || "._-/\\:~@$".contains(c)) {
        // `dir:/srv/x` is a label and a path; `host.example:/srv/x` and `C:\x` are one thing each.
        let label = run.split_once(':').filter(|(label, rest)| {
            label.len() != 1 && !rest.starts_with("//") && !is_address(label) && label.parse::<u8>().is_err()
        });
        let pieces = label.map_or([(at, run), (at, "")], |(label, rest)| [(at, label), (at + label.len() + 1, rest)]);
        for (at, piece) in pieces {
            let token = piece.trim_end_matches(['.', ':', '-', '~']);
            let span = at..at + token.len();
            // In `按月/daily` the slash means "or".
            let alternative = token.matches('/').count() == 1
                && !token.contains('.')
                && token.starts_with('/')
                && around(&span).0.ends_with(|c: char| c == ')' || c == ':' || !c.is_ascii());
            match classify(token).filter(|_| !alternative) {
                Some(kind) => found.push(Literal { kind, span }),
                None => found.extend(runs(token, |c| c.is_ascii_alphanumeric()).filter_map(|(offset, word)| {
                    let span = at + offset..at + offset + word.len();
                    let (before, after) = around(&span);
                    is_name(word, before, after).then_some(Literal { kind: Kind::Name, span })
                })),
            }
        }
    }
    found
}

/// Whether `text` has this very path, address or identifier, and not just a longer one.
pub fn occurs(text: &str, literal: &str) -> bool {
    let literal = literal.trim_end_matches('/');
    let is_part = |c: char| c.is_ascii_alphanumeric() || c == '_';
    !literal.is_empty()
        && text.match_indices(literal).any(|(at, _)| {
            let (before, after) =
                (text.get(..at).unwrap_or_default(), text.get(at + literal.len()..).unwrap_or_default());
            !before.ends_with(is_part) && !after.strip_prefix(['-', '.', '/']).unwrap_or(after).starts_with(is_part)
        })
}

/// What follows the home folder in a lower-case path, however that is spelt.
pub fn below_home(path: &str) -> Option<&str> {
    let own = ["~/", "$home/", "/root/"].into_iter().find_map(|home| path.strip_prefix(home));
    let named =
        || ["/home/", "/users/"].into_iter().find_map(|homes| Some(path.strip_prefix(homes)?.split_once('/')?.1));
    Some(own.or_else(named)?.trim_end_matches('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str) -> Vec<(Kind, &str)> {
        literals(text).into_iter().map(|literal| (literal.kind, &text[literal.span])).collect()
    }

    #[test]
    fn each_kind() {
        let text = "On 2026-03-09 job 7be20c41 ran sync.py --fast for Gitea at 192.0.2.4:22, log:/var/log/x.";
        let expected = [
            (Kind::Date, "2026-03-09"),
            (Kind::Id, "7be20c41"),
            (Kind::Code, "sync.py"),
            (Kind::Code, "--fast"),
            (Kind::Name, "Gitea"),
            (Kind::Address, "192.0.2.4:22"),
            (Kind::Path, "/var/log/x"),
        ];
        assert_eq!(found(text), expected);
    }

    #[test]
    fn a_longer_path_is_another_path() {
        assert!(occurs("in /srv/app/.", "/srv/app"));
        assert!(
            ["/srv/app-old", "/srv/app/data", "/mnt/srv/app", "/srv/app.bak"]
                .iter()
                .all(|text| !occurs(text, "/srv/app"))
        );
    }

    #[test]
    fn the_home_folder_has_many_spellings() {
        assert_eq!(
            ["~/bin/", "/home/u/bin", "/root/bin", "/usr/bin"].map(below_home),
            [Some("bin"), Some("bin"), Some("bin"), None]
        );
    }

    #[test]
    fn prose_has_none() {
        assert_eq!(found("Keep in/out times, e.g. 06:30. Then re-upload 48k/24-bit."), []);
    }

    #[test]
    fn latin_amid_chinese_is_a_name() {
        assert_eq!(found("快照归sanoid管"), [(Kind::Name, "sanoid")]);
    }
}
