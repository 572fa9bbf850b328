//! The API server's rules for names, labels and addresses.

use std::net::IpAddr;

use outrigger_common::{text, text::quoted};

use super::field::{Checked, require, within};

/// A set's name is a label value on its policies.
pub const LONGEST_SET_NAME: usize = 63;

pub fn check_set_name(name: &str) -> Checked {
    within("metadata.name", object_name(name, LONGEST_SET_NAME))
}

pub fn object_name(name: &str, longest: usize) -> Checked {
    let rule = format!("at most {longest} lowercase letters, digits, and inner dashes or dots");
    spelt(name.len() <= longest && text::is_dns_subdomain(name), name, "name", &rule)
}

pub fn key(key: &str) -> Checked {
    let valid = match key.split_once('/') {
        Some((prefix, name)) => text::is_dns_subdomain(prefix) && is_label_word(name),
        None => is_label_word(key),
    };
    spelt(valid, key, "key", "an optional domain and /, then at most 63 letters, digits, and inner - _ or .")
}

pub fn label_value(value: &str) -> Checked {
    spelt(
        value.is_empty() || is_label_word(value),
        value,
        "label value",
        "at most 63 letters, digits, and inner - _ or .",
    )
}

pub fn port_name(name: &str) -> Checked {
    let has_letter = name.bytes().any(|byte| byte.is_ascii_lowercase());
    let valid =
        name.len() <= 15 && text::is_dns_subdomain(name) && !name.contains('.') && has_letter && !name.contains("--");
    spelt(valid, name, "port name", "a number without quotes, or at most 15 lowercase letters, digits and inner dashes")
}

pub fn cidr(text: &str) -> Checked {
    spelt(Range::parse(text).is_some(), text, "CIDR", "an address and a length, such as 10.9.8.0/24 or 2001:db8::/64")
}

/// Why an API server with the feature gate StrictIPCIDRValidation refuses this CIDR, if it does.
pub fn ambiguity(cidr: &str) -> Option<String> {
    let (range, (address, _)) = Range::parse(cidr).zip(parse_cidr(cidr))?;
    let is_padded = |number: &str| number.len() > 1 && number.starts_with('0') && !number.contains(':');
    let (fault, fix) = if cidr.split(['.', '/']).any(is_padded) {
        ("has leading zeros", "remove them")
    } else if address.to_canonical() != address {
        ("has an IPv4-mapped IPv6 address", "write it as IPv4")
    } else if range.bits.unbounded_shl(range.prefix) != 0 {
        ("has bits set beyond the prefix length", "write the first address of the range, or a longer prefix")
    } else {
        return None;
    };
    Some(format!("the CIDR {} {fault}, which Kubernetes 1.36 and later refuse; {fix}", quoted(cidr)))
}

pub fn is_strictly_inside(inner: &str, outer: &str) -> bool {
    Range::parse(inner).zip(Range::parse(outer)).is_some_and(|(inner, outer)| {
        let common_bits = (inner.bits ^ outer.bits).leading_zeros();
        inner.width == outer.width && inner.prefix > outer.prefix && common_bits >= outer.prefix
    })
}

struct Range {
    /// The address, from the highest bit down.
    bits: u128,
    width: u32,
    prefix: u32,
}

impl Range {
    fn parse(cidr: &str) -> Option<Self> {
        let (address, prefix) = parse_cidr(cidr)?;
        let (bits, width) = match address {
            IpAddr::V4(address) => (u128::from(address.to_bits()) << 96, 32),
            IpAddr::V6(address) => (address.to_bits(), 128),
        };
        Some(Self { bits, width, prefix: Some(prefix.into()).filter(|prefix| *prefix <= width)? })
    }
}

/// The address and the length of the prefix. The API server still takes 010.0.0.0, which Rust's parsers refuse.
pub fn parse_cidr(cidr: &str) -> Option<(IpAddr, u8)> {
    let (address, prefix) = cidr.split_once('/').filter(|_| !cidr.contains('+'))?;
    let unpadded = |part: &str| part.parse::<u8>().map_or_else(|_| part.to_owned(), |octet| octet.to_string());
    Some((address.split('.').map(unpadded).collect::<Vec<_>>().join(".").parse().ok()?, prefix.parse().ok()?))
}

fn spelt(valid: bool, text: &str, what: &str, rule: &str) -> Checked {
    require(valid, "", format!("{} is not a valid {what}; write {rule}", quoted(text)))
}

fn is_label_word(word: &str) -> bool {
    const INNER: [char; 3] = ['-', '_', '.'];
    let allowed = |character: char| character.is_ascii_alphanumeric() || INNER.contains(&character);
    (1..=63).contains(&word.len()) && word.chars().all(allowed) && word.trim_matches(INNER) == word
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cidr_is_ambiguous_if_strict_validation_refuses_it() {
        let cases = [
            ("10.20.30.5/24", "bits set"),
            ("2001:db8::1/64", "bits set"),
            ("1.0.0.0/0", "bits set"),
            ("010.0.0.0/8", "leading zeros"),
            ("10.0.0.0/08", "leading zeros"),
            ("::ffff:10.0.0.0/104", "IPv4-mapped"),
        ];
        for (cidr, fault) in cases {
            assert!(ambiguity(cidr).is_some_and(|it| it.contains(fault)), "{cidr}");
        }
        for cidr in ["0.0.0.0/0", "10.0.0.1/32", "::/0", "::1/128", "2001:0DB8:0:0::/64", "0064:ff9b::/96"] {
            assert_eq!(ambiguity(cidr), None);
        }
    }
}
