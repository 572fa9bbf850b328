//! Keeps a line from becoming a paragraph.

/// A longer text is broken up.
pub const LONGEST_LINE: usize = 120;

/// Starts a new line, after `indent`, at each sentence and at each clause that gives a cause.
/// What is quoted or in brackets stays on one line, so that it can still be searched for.
pub fn broken_up(text: &str, indent: &str) -> String {
    if text.chars().count() <= LONGEST_LINE {
        return text.to_owned();
    }
    let (mut broken, mut depth, mut is_quoted) = (String::new(), 0_usize, false);
    for (place, letter) in text.char_indices() {
        match letter {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            '"' | '`' => is_quoted = !is_quoted,
            _ => {}
        }
        let rest = text.get(place..).and_then(|rest| rest.strip_prefix(' ')).filter(|_| depth == 0 && !is_quoted);
        let starts_anew = rest.is_some_and(|rest| match broken.chars().next_back() {
            Some('.') => rest.starts_with(char::is_uppercase),
            Some(',') => rest.starts_with("because "),
            last => last == Some(';'),
        });
        if starts_anew { broken.extend(["\n", indent]) } else { broken.push(letter) }
    }
    broken
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_text_is_broken_and_never_inside_a_quotation() {
        let long = "x".repeat(LONGEST_LINE);
        let cases = [
            ("It is down. Start it; then wait", "It is down.|Start it;|then wait"),
            (
                "foo.v1.0.0 is Pending, because a plan failed, and more",
                "foo.v1.0.0 is Pending,|because a plan failed, and more",
            ),
            (
                r#"It says "No. Never" (Failed: a; b. C). Run `a; b` now"#,
                r#"It says "No. Never" (Failed: a; b. C).|Run `a; b` now"#,
            ),
        ];
        for (text, expected) in cases {
            assert_eq!(broken_up(text, "  "), text);
            assert_eq!(broken_up(&format!("{text} {long}"), "  "), format!("{expected} {long}").replace('|', "\n  "));
        }
    }
}
