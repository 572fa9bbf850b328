//! The name and version that a process gives to the API server and in its metrics.

/// Who is running. Make one with [`program!`](crate::program).
#[derive(Clone, Copy)]
pub struct Program {
    /// Also the field manager, the start of the User-Agent and the `controller` label.
    pub name: &'static str,
    pub version: &'static str,
    pub about: &'static str,
}

/// The [`Program`] that the calling package's manifest describes.
#[macro_export]
macro_rules! program {
    () => {
        $crate::Program {
            name: env!("CARGO_PKG_NAME"),
            version: env!("CARGO_PKG_VERSION"),
            about: env!("CARGO_PKG_DESCRIPTION"),
        }
    };
}
