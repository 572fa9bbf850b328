//! A reason not to begin, with the way forward.

use outrigger_common::{Fix, text::printable};

pub struct Refusal {
    pub reason: String,
    pub fix: Fix,
}

impl Refusal {
    pub fn new(reason: impl AsRef<str>, fix: Fix) -> Self {
        Self { reason: printable(reason.as_ref()), fix }
    }
}
