//! The size of the binaries, which are all that the images hold.

use super::{
    Bench,
    table::{Target, row},
};
use crate::CONTROLLERS;

pub(super) fn run(bench: &mut Bench) {
    for name in CONTROLLERS {
        let bytes = bench.binaries.join(name).metadata().expect("the binary is built").len();
        let megabytes = f64::from(u32::try_from(bytes).expect("less than 4 GB")) / 1e6;
        row(&format!("{name}: size of the binary"), megabytes, "MB", Target::Under(7.0));
    }
}
