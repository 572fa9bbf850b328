//! The rules as pure functions.

mod awaited;
mod bulk;
mod case;
mod cronjobs;
mod keep_last;
mod managers;
mod pods;
mod retention;
mod stalled;
