//! The reasons of a controller's findings, as an enum.

/// Declares an enum whose variants are spelt as the reasons that users see.
///
/// ```
/// outrigger_common::reasons! {
///     pub enum Reason { LinkLost, NotStuck }
/// }
/// assert_eq!(Reason::LinkLost.as_str(), "LinkLost");
/// assert_eq!(Reason::parse("NotStuck"), Some(Reason::NotStuck));
/// ```
#[macro_export]
macro_rules! reasons {
    ($(#[$about:meta])* $visibility:vis enum $name:ident { $($(#[$meaning:meta])* $variant:ident),+ $(,)? }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $visibility enum $name {
            $($(#[$meaning])* $variant),+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => stringify!($variant)),+
                }
            }

            pub fn parse(reason: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|known| known.as_str() == reason)
            }
        }
    };
}
