//! Unquoted values that are strings to kubectl, and numbers or booleans to our YAML parser.

use std::borrow::Cow;

use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle};

/// Adds the quotes that kubectl leaves out, as around the commit hash `7e91234`. Line numbers stay the same.
pub fn quote_strings(yaml: &str) -> Cow<'_, str> {
    // Few files have such a word, and the others are spared a second parse.
    let words = yaml.as_bytes().split(|byte| matches!(byte, 0..=b' ' | b',' | b':' | b'[' | b']' | b'{' | b'}'));
    if !words.filter(|word| word.len() > 1).any(needs_quotes) {
        return yaml.into();
    }
    // The caller's own parse reports a syntax error.
    let places = Parser::new_from_str(yaml).map_while(Result::ok).filter_map(|(event, span)| match event {
        Event::Scalar(value, ScalarStyle::Plain, _, None) if needs_quotes(value.as_bytes()) => span.byte_range(),
        _ => None,
    });
    let (mut quoted, mut copied) = (String::with_capacity(yaml.len()), 0);
    for end in places.flat_map(|place| [place.start, place.end]) {
        quoted.extend([yaml.get(copied..end).unwrap_or_default(), "'"]);
        copied = end;
    }
    (quoted + yaml.get(copied..).unwrap_or_default()).into()
}

/// To go-yaml, a number that overflows is a string, and so is a boolean in mixed case, such as `oN`.
fn needs_quotes(word: &[u8]) -> bool {
    match word {
        [b'0'..=b'9', ..] | [b'+' | b'-', b'0'..=b'9', ..] => {
            str::from_utf8(word).is_ok_and(|number| number.parse().is_ok_and(f64::is_infinite))
        }
        [_, rest @ ..] if word.len() <= "false".len() && rest.iter().any(u8::is_ascii_uppercase) => {
            word.iter().any(u8::is_ascii_lowercase)
                && ["true", "false", "yes", "no", "on", "off"].iter().any(|it| word.eq_ignore_ascii_case(it.as_bytes()))
        }
        _ => false,
    }
}
