//! Snapshots in a `.tar.gz`.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use testkit::tools;

use crate::{check, check_jobs, folder};

fn must_gather() -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    // As in a real one, the image's name makes each path too long for a plain tar header.
    let root = format!("must-gather.local.1/registry-example-sha256-{}", "f".repeat(128));
    archive.append_dir_all(root, tools::repo("outrigger/tests/snapshots/must-gather")).unwrap();
    archive.into_inner().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn an_archive_gives_the_same_report_as_its_folder() {
    let (_, unpacked) = check_jobs("must-gather".as_ref(), &[]);
    assert_eq!(unpacked["findings"].as_array().unwrap().len(), 3);
    for (name, bytes) in [("a.tar.gz", gzip(&must_gather())), ("a.tar", must_gather())] {
        let (_, mut packed) = check_jobs(&folder(&[(name, bytes)]).path().join(name), &[]);
        packed["name"] = unpacked["name"].clone();
        assert_eq!(packed, unpacked);
    }
}

#[test]
fn an_archive_that_is_cut_short_anywhere_is_refused() {
    let (plain, packed) = (must_gather(), gzip(&must_gather()));
    let cuts = (0..plain.len() - 1024).step_by(1280).map(|end| ("a.tar", &plain[..end]));
    for (name, bytes) in cuts.chain([20, packed.len() / 2, packed.len() - 1].map(|end| ("a.tgz", &packed[..end]))) {
        check(&folder(&[(name, bytes)]).path().join(name), &[]).assert_refused("cut short");
    }
}

#[test]
fn an_entry_beyond_a_limit_is_refused_from_its_header() {
    for (path, size, limit) in [("jobs.yaml", 257 << 20, "256 MiB"), ("kubelet.log", 9 << 30, "8 GiB")] {
        let mut header = tar::Header::new_gnu();
        header.set_path(path).unwrap();
        header.set_size(size);
        header.set_cksum();
        check(&folder(&[("a.tgz", gzip(header.as_bytes()))]).path().join("a.tgz"), &[]).assert_refused(limit);
    }
}
