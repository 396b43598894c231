//! How deep `[` and `{` nest, told without parsing: libyaml takes quadratic time over deep
//! brackets, before any limit of ours is consulted.

/// Whether some reading of `source` has more than `limit` brackets open at once.
///
/// A bracket in a string, a comment or a tag closes nothing, and only a parser knows where those
/// begin. So each place where one could begin is followed both ways, and the deeper way counts.
pub fn may_exceed(source: &str, limit: usize) -> bool {
    if memchr::memchr2_iter(b'[', b'{', source.as_bytes()).nth(limit).is_none() {
        return false;
    }
    // The greatest depth with which each kind of text can be reached.
    let mut open = 0_usize;
    let mut single = None;
    let mut double = None;
    let mut comment = None;
    let mut tag = None;
    let mut previous = b'\n';
    source.bytes().any(|byte| {
        let at_token = previous.is_ascii_whitespace() || !previous.is_ascii() || b"[{,:?".contains(&previous);
        let before = Some(open);
        let mut left = None;
        match byte {
            b'[' | b'{' => open += 1,
            b']' | b'}' => open = open.saturating_sub(1),
            b'\'' => left = std::mem::replace(&mut single, before.filter(|_| at_token || previous == b'\'')),
            b'"' if previous == b'\\' => left = double,
            b'"' => left = std::mem::replace(&mut double, before.filter(|_| at_token)),
            b'#' if at_token || b"]}'\"".contains(&previous) => comment = comment.max(before),
            b'!' if at_token => tag = tag.max(before),
            b'\n' | b'\r' => left = comment.take().max(tag.take()),
            b' ' | b'\t' => left = tag.take(),
            b',' => left = tag,
            // Some line breaks are not ASCII.
            0x80.. => left = comment.max(tag),
            _ => {}
        }
        (open, previous) = (open.max(left.unwrap_or(0)), byte);
        open > limit
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bracket_that_is_only_text_closes_nothing() {
        for level in ["[", "{a: ", r#"["]","#, r#"["\"]","#, "['it''s]',", "[ # ]\n", "[!<]> a,", "[it's, \"]\","] {
            assert!(may_exceed(&level.repeat(11), 10), "{level}");
        }
    }

    #[test]
    fn lists_side_by_side_are_not_deep() {
        assert!(!may_exceed(&"a: [\"b\", {'c': \"\"}, it's] # d\n".repeat(100), 10));
    }
}
