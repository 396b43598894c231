//! What may be a secret though nothing says so, or though it is said in any language.
//!
//! This is too unsure to report, and is only for text that is quoted: there, hiding a harmless value costs little.

use std::ops::Range;

use super::{MASK, known, value};

/// Each is sought in text whose ASCII letters are small, so the Russian lacks its first letter.
const PASSWORD_WORDS: &str = "password|passwd|passphrase|passcode|passwort|kennwort|wachtwoord|mot de passe|contraseña|\
    senha|hasło|ifre|lösenord|ароль|mật khẩu|kata sandi|pw|\
    密钥|密码|密碼|口令|授权码|暗号|パスワード|비밀번호|كلمة المرور|पासवर्ड";
/// What stands between such a word and its value.
const LINKS: &str = ":|：|=|是|为|為|成|は|는| is | was | ist | est | es | é | - | — ";
const CLAUSE_ENDS: &str = "\n|。|，|；|（|. |, |; | (|\"|`|”|」";
const SYMBOLS: &str = "!#$%^&*@";

/// They may overlap.
pub fn find(text: &str) -> Vec<Range<usize>> {
    let mut found = after_password_words(text);
    found.extend(after_accounts(text));
    found.extend(grouped_numbers(text));
    for word in runs(text, |c| c.is_ascii_alphanumeric() || SYMBOLS.contains(c) || "-_.+~/\\".contains(c)) {
        let word = word.trim_start_matches(['-', '+', '*']).trim_end_matches(['.', '*']);
        if is_path(word) {
            continue;
        }
        // Base64 has strokes in it.
        if word.len() >= 24 && !word.contains('.') && value::is_random(word) {
            found.push(place_of(word, text));
        }
        found.extend(word.split(['/', '\\']).filter(|part| looks_secret(part)).map(|part| place_of(part, text)));
    }
    found.retain(|range| !known::is_in_name(text, range));
    found
}

fn runs(text: &str, belongs: fn(char) -> bool) -> impl Iterator<Item = &str> {
    text.split(move |c| !belongs(c)).filter(|run| !run.is_empty())
}

/// Where `part`, which is a slice of `text`, stands in it.
fn place_of(part: &str, text: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// A folder on this machine, or a file anywhere but on the web.
fn is_path(word: &str) -> bool {
    let is_rooted = word.starts_with(['/', '\\', '~', '.']) && word.trim_start_matches('/').contains(['/', '\\']);
    let extension = word.rsplit_once('.').map_or("", |(_, extension)| extension);
    let is_file = (2..=5).contains(&extension.len()) && extension.bytes().all(|b| b.is_ascii_lowercase());
    !word.starts_with("//") && !word.contains(['+', '@']) && (is_rooted || is_file)
}

fn looks_secret(word: &str) -> bool {
    let is_entry = word.contains(".md#");
    let is_address = word.contains('@') && word.contains('.');
    let has_symbol = word.contains(|c| SYMBOLS.contains(c)) && !is_entry && !is_address;
    let has_both_cases = word.contains(char::is_lowercase) && word.contains(char::is_uppercase);
    let switches = word.as_bytes().array_windows().filter(|[a, b]| a.is_ascii_digit() && b.is_ascii_alphabetic());
    let is_mixed = word.contains(char::is_alphabetic) && word.contains(char::is_numeric);
    if word.len() >= 8 && is_mixed && (has_symbol || (has_both_cases && switches.count() >= 3)) {
        return true;
    }
    // Digits that follow a number are its decimals, or the time of a date.
    let mut follows_number = false;
    for piece in runs(word, |c| c.is_ascii_alphanumeric()) {
        let is_number = !piece.contains(char::is_alphabetic);
        if is_opaque(piece) && !(is_number && follows_number) {
            return true;
        }
        follows_number = is_number;
    }
    false
}

/// Whether a run of letters and digits is neither a word, an amount nor a date.
fn is_opaque(piece: &str) -> bool {
    let digits = piece.bytes().filter(u8::is_ascii_digit).count();
    let unit = piece.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_amount = digits <= 5 && unit.len() <= 4 && !unit.contains(char::is_numeric);
    match (digits, piece.len()) {
        (0, _) => value::is_random(piece),
        (_, ..6) => false,
        _ if is_amount || is_date(piece) => false,
        _ if unit.is_empty() => !piece.ends_with("000") || piece.trim_end_matches('0').len() > 4,
        // As short as `python3` or `RTX4090`.
        (_, ..8) => {
            digits >= 3 && piece.contains(char::is_lowercase) && !["sha256", "sha512", "ed25519"].contains(&piece)
        }
        _ => true,
    }
}

/// A recent one, perhaps with its time. An earlier one is more likely a birthday that serves as a password.
fn is_date(text: &str) -> bool {
    let Ok((_, time)) = chrono::NaiveDate::parse_and_remainder(text, "%Y%m%d") else { return false };
    (text.starts_with("202") || text.starts_with("203"))
        && time.bytes().all(|b| b.is_ascii_digit() || b"TZ- ".contains(&b))
}

/// The number of a card or a phone, written in groups.
fn grouped_numbers(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for run in runs(text, |c| c.is_ascii_digit() || c == ' ' || c == '-') {
        let run = run.trim_matches([' ', '-']);
        if run.len() >= 12 && run.split([' ', '-']).all(|group| (3..=4).contains(&group.len())) {
            found.push(place_of(run, text));
        }
    }
    found
}

/// The start of `text`, up to the end of its clause.
fn clause(text: &str) -> &str {
    let head = value::head(text);
    let end = CLAUSE_ENDS.split('|').filter_map(|end| head.find(end)).min();
    head.get(..end.unwrap_or(head.len())).unwrap_or_default().trim_end_matches(['.', ' ', '\r'])
}

/// Whether a word could be a password, and is not said about one.
fn may_be_password(word: &str) -> bool {
    word.len() >= 3 && !value::is_stand_in(word) && !value::is_remark(word)
}

fn after_password_words(text: &str) -> Vec<Range<usize>> {
    let lower = text.to_ascii_lowercase();
    let mut found = Vec::new();
    for (at, word) in PASSWORD_WORDS.split('|').flat_map(|word| lower.match_indices(word)) {
        let rest = text.get(at + word.len()..).unwrap_or_default();
        let is_longer_word =
            word.is_ascii() && rest.starts_with(|c: char| c.is_ascii_alphanumeric() || "-_".contains(c));
        if !is_longer_word
            && let Some(value) = password_in(rest)
            && !known::is_in_name(text, &(at..at))
        {
            found.push(place_of(value, text));
        }
    }
    found
}

/// `rest` follows a word for "password". A password may have spaces in it, so the rest of the clause is taken.
fn password_in(rest: &str) -> Option<&str> {
    let rest = rest.trim_start_matches(['"', '`']);
    let about = clause(rest);
    let link = LINKS.split('|').filter_map(|link| Some((about.find(link)?, link.len()))).min();
    let Some((at, length)) = link.filter(|(at, _)| *at <= 40) else {
        let value = about.strip_prefix(' ')?;
        let is_in_groups = value.split(' ').take(4).filter(|group| group.len() == 4).count() == 4;
        return (is_in_groups || (!value.contains(' ') && may_be_password(value))).then_some(value);
    };
    let value = clause(rest.get(at + length..)?.trim_start_matches([' ', '*', ':', '：', '"', '`', '“', '「']));
    let first = value.split(' ').next()?;
    if looks_secret(first) {
        return Some(first);
    }
    let is_masked = rest.get(at + length..)?.trim_start().starts_with(MASK);
    (may_be_password(first) && !is_masked).then_some(value)
}

/// `root/sunshine`, or `ann@example.org / sunshine`.
fn after_accounts(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for (at, stroke) in text.match_indices(['/', '／']) {
        let before = text.get(..at).unwrap_or_default();
        let before = before.strip_suffix(' ').unwrap_or(before);
        let start = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "@.-_".contains(c));
        let account = before.get(start.len()..).unwrap_or_default();
        let is_host = |word: &str| word.split(':').next().is_some_and(|it| it.parse::<std::net::Ipv4Addr>().is_ok());
        let last_word = start.strip_suffix(' ').and_then(|it| it.rsplit(|c: char| !c.is_ascii_graphic()).next());
        let follows_host = account.starts_with(char::is_alphabetic) && last_word.is_some_and(is_host);
        let is_lone_host = is_host(account) && text.get(..at).is_some_and(|it| it.ends_with(' '));
        let is_account = ["root", "admin"].contains(&account) || account.contains('@') || follows_host || is_lone_host;
        let after = clause(text.get(at + stroke.len()..).unwrap_or_default());
        let word = after.split_whitespace().next().unwrap_or_default();
        if is_account && !start.ends_with('/') && !word.contains('/') && may_be_password(word) {
            found.push(place_of(word, text));
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::super::mask_quoted;

    #[test]
    fn a_value_that_looks_like_a_secret_needs_no_label() {
        let values = "Tr0ub4dor3x a123456 abc123 Admin@123 Summer2024! Xk9-m2P_q7Lz4a 19880512 482913 13800138000 \
            9f86d081884c7d659a2feaa0c55ad015 550e8400-e29b-41d4-a716-446655440000 wJalrXUtnFEMI/K7MDENG/bPxRfiCYzqKEY";
        for value in values.split(' ').chain(["4111 1111 1111 1111", "415-555-0199"]) {
            for shape in ["NAS login ann {}", "Use {} for it.", "Hasło do NAS ({})", "路由器{}，别外传", "+{}"]
            {
                assert_eq!(mask_quoted(&shape.replace("{}", value)), shape.replace("{}", "****"));
            }
        }
    }

    #[test]
    fn any_words_are_masked_after_a_word_for_password_or_an_account() {
        let shapes = "Passwort: {}|Das Passwort für WLAN ist {}. Danke|Пароль от роутера: {}|服务器密码是{}，别外传|\
            パスワードは{}。|contraseña = {}, gracias|app password {}|Box: 192.0.2.7:2201 root/{}. Two cores|ann@example.org / {}|\
            192.0.2.9 ubuntu/{}|192.0.2.9 / {}|NAS root/{}|wifi pw: {}|密钥是{}";
        for shape in shapes.split('|') {
            for value in ["sunshine", "芝麻开门", "ромашка"] {
                assert_eq!(mask_quoted(&shape.replace("{}", value)), shape.replace("{}", "****"));
            }
        }
        assert_eq!(mask_quoted("NAS root/P@ss.word"), "NAS root/****");
        assert_eq!(mask_quoted("App password: abcd efgh ijkl mnop. For mail"), "App password: ****. For mail");
        assert_eq!(mask_quoted("app password abcd efgh ijkl mnop"), "app password ****");
        assert_eq!(mask_quoted("Password: Tr0ub4dor3x for guests"), "Password: **** for guests");
    }

    #[test]
    fn dates_paths_amounts_and_names_are_left_alone() {
        let texts = "2026-06-01T09:00:56.428282+00:00|20260601-093417|claude-sonnet-4-20250514|Qwen2.5-72B-Instruct|\
            /srv/build2026x/out|~/a1b2c3d4/x|a/report2026q1.pdf|/root/scripts|128000 tokens, 1500mAh, 12,345,678|MEMORY.md#24|\
            python3 on x86_64 with an RTX4090 and sha256|deploy@192.0.2.14:2207|The password is wrong.|密码在保险柜里|\
            password: **** for guests|passwords are in the vault|password_file: db.txt|*/15 9-17 * * 1-5";
        for text in texts.split('|') {
            assert_eq!(mask_quoted(text), text);
        }
    }
}
