//! Describes a YAML error without the text of the file, which may be a Secret or a kubeconfig.

use std::borrow::Cow;

use serde_saphyr::{Error, MessageFormatter, UserMessageFormatter};

/// What is wrong, and the line and column.
pub fn describe_error(error: &Error) -> String {
    error.without_snippet().render_with_formatter(&WithoutContent)
}

struct WithoutContent;

impl MessageFormatter for WithoutContent {
    /// Only the messages that are known to quote nothing are passed on.
    fn format_message<'a>(&self, error: &'a Error) -> Cow<'a, str> {
        match error {
            Error::AliasError { error, .. } => self.format_message(error),
            Error::ExternalMessage { .. }
            | Error::Eof { .. }
            | Error::Unexpected { .. }
            | Error::InvalidScalar { .. }
            | Error::NullIntoString { .. }
            | Error::SerdeMissingField { .. }
            | Error::UnknownAnchor { .. }
            | Error::Budget { .. }
            | Error::AliasReplayLimitExceeded { .. } => UserMessageFormatter.format_message(error),
            Error::SerdeInvalidType { expected, .. } | Error::SerdeInvalidValue { expected, .. } => {
                format!("expected {expected}").into()
            }
            Error::SerdeUnknownVariant { expected, .. } => format!("expected one of {}", expected.join(", ")).into(),
            Error::DuplicateMappingKey { .. } => "a key appears twice".into(),
            _ => "a value is not valid".into(),
        }
    }
}
