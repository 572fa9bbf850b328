//! `outrigger` on the dumps of the largest clusters, and of outages.

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::Path,
    process::Command,
};

use serde::Serialize;
use serde_json::{Serializer, ser::PrettyFormatter};

use super::{
    Bench,
    cli::time_and_peak,
    table::{Target, row},
};
use crate::{
    Value,
    fixtures::large::{self, NOW},
    process::Scratch,
};

/// Writes a List as `kubectl get -o json` does, and returns its megabytes.
fn dump(path: &Path, objects: impl Iterator<Item = Value>) -> u64 {
    let mut file = BufWriter::new(File::create(path).expect("a file"));
    let mut separator = "{\n    \"apiVersion\": \"v1\",\n    \"items\": [";
    for object in objects {
        let mut item = b"\n".to_vec();
        object
            .serialize(&mut Serializer::with_formatter(&mut item, PrettyFormatter::with_indent(b"    ")))
            .expect("JSON");
        let item = String::from_utf8(item).expect("JSON is text").replace('\n', "\n        ");
        write!(file, "{separator}{item}").expect("room on the disk");
        separator = ",";
    }
    writeln!(file, "\n    ],\n    \"kind\": \"List\"\n}}").and_then(|()| file.flush()).expect("room on the disk");
    path.metadata().expect("it exists").len() / 1_000_000
}

/// The report has to contain `words`.
fn measure(bench: &Bench, path: &Path, arguments: &[&str], words: &str) -> [f64; 2] {
    let mut command = Command::new(bench.binaries.join("outrigger"));
    command.args(arguments).args(["--assume-complete", "--as-of", NOW, "--from"]).arg(path);
    time_and_peak(&mut command, &path.with_extension("log"), words)
}

pub(super) fn outages(bench: &mut Bench) {
    let scratch = Scratch::new();
    let tenfold = |name: &str, objects: &dyn Fn(usize) -> Vec<Value>, arguments: &[&str], words: &str| {
        let [[small], [large]] = [500, 5000].map(|count| {
            let path = scratch.path("dump.json");
            dump(&path, objects(count).into_iter());
            bench.medians(|| [measure(bench, &path, arguments, words)[0]])
        });
        row(name, large, "s", Target::Ratio("500", small, 12.0));
    };
    let name = "outrigger check, 5,000 namespaces, of which a tenth wait for one operator";
    tenfold(name, &|count| large::outage(count).collect(), &["check"], "whose controller is down");
    let (name, why) = ("outrigger why, a namespace of 5,000 terminating pods with claims", ["why", "namespace/shop"]);
    tenfold(name, &|count| large::pods_with_claims(count).collect(), &why, "is not Ready");
    let name = "outrigger why, a namespace of 5,000 objects that were written at different times";
    tenfold(name, &|count| large::widgets_written_apart(count).collect(), &why, "whose controller is missing");
}

pub(super) fn largest(bench: &mut Bench) {
    let scratch = Scratch::new();
    for (pods, name, limit) in [(20_000, "20,000 pods", 150.0), (150_000, "150,000 pods and 5,000 nodes", 1024.0)] {
        let path = scratch.path("dump.json");
        let megabytes = dump(&path, large::busy(pods));
        let [time, peak] = measure(bench, &path, &["check"], "widget/blue");
        row(
            &format!("outrigger check --from, {name}, in {megabytes} MB of JSON: peak RSS"),
            peak,
            "MiB",
            Target::Under(limit),
        );
        row("The same: time", time, "s", Target::None);
    }
}
