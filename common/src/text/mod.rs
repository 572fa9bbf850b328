//! Makes text from the cluster safe to print, and recognises typos.

mod prose;

pub use self::prose::{LONGEST_LINE, broken_up};

/// The API server's limit on an Event's note, and plenty for a sentence.
const LIMIT: usize = 1024;

/// One line of at most 1 kB, with control characters escaped so that none can drive a terminal.
pub fn printable(text: &str) -> String {
    if text.len() <= LIMIT && text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.to_owned();
    }
    let mut line = String::with_capacity(text.len().min(LIMIT));
    for character in text.chars() {
        let reorders_text = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if character.is_control() || reorders_text {
            line.extend(character.escape_default());
        } else {
            line.push(character);
        }
        if line.len() > LIMIT {
            return shorten(line, LIMIT);
        }
    }
    line
}

/// A value from the cluster, in quotes and short enough to leave room for the sentence around it.
pub fn quoted(value: &str) -> String {
    format!("\"{}\"", shorten(printable(value), 80))
}

/// A message from serde without the value that it quotes, which may be a secret in the wrong field.
///
/// `port: invalid type: string "abc", expected u16` becomes `port: invalid type: string, expected u16`.
pub fn without_value(message: &str) -> String {
    let parts = || {
        let (found, expected) = message.rsplit_once(", expected ")?;
        let phrases = ["invalid type: ", "invalid value: ", "unknown variant "];
        let (field, problem) = found.split_at(phrases.iter().filter_map(|phrase| found.find(phrase)).min()?);
        Some(format!("{field}{}, expected {expected}", problem.split(['"', '`']).next()?.trim_end()))
    };
    parts().unwrap_or_else(|| message.to_owned())
}

/// Whether `text` matches a pattern in which `*` stands for any text.
pub fn glob(pattern: &str, text: &str) -> bool {
    let Some((prefix, rest)) = pattern.split_once('*') else { return pattern == text };
    let Some(text) = text.strip_prefix(prefix) else { return false };
    (0..=text.len()).filter_map(|start| text.get(start..)).any(|tail| glob(rest, tail))
}

/// `a, b and 3 more`, which names the first `most`.
pub fn enumerated(names: impl IntoIterator<Item = String>, most: usize) -> String {
    let mut names = names.into_iter();
    let mut shown: Vec<_> = names.by_ref().take(most).collect();
    shown.extend(Some(names.count()).filter(|rest| *rest > 0).map(|rest| format!("{rest} more")));
    match shown.pop() {
        Some(last) if !shown.is_empty() => format!("{} and {last}", shown.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// `1 Job`, `2 Jobs`.
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// Someone else's message, in quotes and short enough to leave room for our advice.
pub fn excerpt(message: &str) -> String {
    let kept = message.get(..message.floor_char_boundary(300)).unwrap_or_default();
    format!("\"{}{}\"", kept.trim(), if kept.len() < message.len() { "..." } else { "" })
}

/// A name or a quantity, for a selector or a patch in a suggested command.
///
/// A status or a snapshot can hold any text. A value that could change the meaning of a selector becomes `INVALID`.
pub fn valid_name(value: &str) -> &str {
    let is_plain = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
    let starts_well = value.starts_with(|first: char| first.is_ascii_alphanumeric());
    if is_plain && starts_well && value.len() <= 253 { value } else { "INVALID" }
}

/// Whether `name` is an RFC 1123 subdomain, as the name of most objects must be.
pub fn is_dns_subdomain(name: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    let is_label = |label: &str| !label.is_empty() && label.bytes().all(is_allowed) && label.trim_matches('-') == label;
    name.len() <= 253 && name.split('.').all(is_label)
}

/// How many typos turn one text into the other, or `None` if it takes more than two.
///
/// A typo adds, drops or changes one character, or swaps two neighbouring ones.
pub fn typos_between(one: &str, other: &str) -> Option<usize> {
    const MOST_TYPOS: usize = 2;
    let has_similar_length = one.chars().count().abs_diff(other.chars().count()) <= MOST_TYPOS;
    has_similar_length.then(|| strsim::osa_distance(one, other)).filter(|typos| *typos <= MOST_TYPOS)
}

/// At most `limit` bytes, which end in `...` if some were cut off.
pub fn shorten(mut text: String, limit: usize) -> String {
    if text.len() > limit {
        text.truncate(text.floor_char_boundary(limit - "...".len()));
        text.push_str("...");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_spelt_out() {
        assert_eq!(printable("a\nb\x1b[2J\u{202e}é"), r"a\nb\u{1b}[2J\u{202e}é");
    }

    #[test]
    fn a_message_from_serde_loses_only_the_value() {
        let cases = [
            (r#"a: invalid type: string "x\", expected y", expected u16"#, "a: invalid type: string, expected u16"),
            ("invalid value: integer `-1`, expected u16", "invalid value: integer, expected u16"),
            ("unknown variant `x`, expected `A` or `B`", "unknown variant, expected `A` or `B`"),
            ("unknown field `form`, expected `from`", "unknown field `form`, expected `from`"),
        ];
        for (message, expected) in cases {
            assert_eq!(without_value(message), expected);
        }
    }

    #[test]
    fn only_a_plain_value_gets_into_a_selector() {
        for plain in ["etcd.v0.9.4-1", "500Mi", "a_b"] {
            assert_eq!(valid_name(plain), plain);
        }
        for other in ["", "--all", "..", "a b", "a;b", "$(id)", "é", &"a".repeat(254)] {
            assert_eq!(valid_name(other), "INVALID");
        }
    }

    #[test]
    fn up_to_two_typos_are_counted() {
        let typos = ["shop", "sohp", "shöp", "sh", "s", "blog"].map(|typed| typos_between(typed, "shop"));
        assert_eq!(typos, [Some(0), Some(1), Some(1), Some(2), None, None]);
    }

    #[test]
    fn any_text_becomes_one_short_line_and_stays_so() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let highest = if random.bool() { '\u{ff}' } else { char::MAX };
            let text: String = (0..random.usize(..1500)).map(|_| random.char(..=highest)).collect();
            let line = printable(&text);
            assert!(line.len() <= LIMIT && !line.contains(char::is_control), "{line:?}");
            assert_eq!(printable(&line), line);
        }
    }
}
