//! Snapshots in archives, in compressed files and on standard input.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use testkit::tools;

use crate::{check, check_jobs, command, folder, list, namespace, old_job, run_with_input};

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

#[test]
fn a_compressed_file_is_read_alone_in_a_folder_and_in_an_archive() {
    let packed = gzip(list([namespace("ci"), old_job("build")]).as_bytes());
    for name in ["dump.yaml.gz", "dump.json.gz"] {
        let files = folder(&[(name, &packed)]);
        let mut archive = tar::Builder::new(Vec::new());
        archive.append_dir_all("dumps", files.path()).unwrap();
        let archive = folder(&[("a.tar", archive.into_inner().unwrap())]);
        for path in [files.path().join(name), files.path().to_owned(), archive.path().join("a.tar")] {
            assert_eq!(check_jobs(&path, &[]).1["findings"][0]["name"], "build", "{path:?}");
        }
    }
    let json = list([old_job("build")]);
    run_with_input(&mut command(&["check", "--from=-"]), &json.as_bytes()[..json.len() / 2])
        .assert_refused("cut short");
    let cut = folder(&[("jobs.json.gz", &packed[..packed.len() - 1])]);
    check(&cut.path().join("jobs.json.gz"), &[]).assert_refused("cut short");
    let (code, cluster) = check_jobs(cut.path(), &["--assume-complete"]);
    assert!(code == 2 && cluster["checks"][0]["message"].as_str().unwrap().contains("cut short"), "{cluster}");
}

#[test]
fn standard_input_takes_a_file_or_an_archive() {
    let json = format!("{}\n{}", list([namespace("ci")]), list([old_job("build")]));
    let yaml = serde_saphyr::to_string(&old_job("build")).unwrap();
    for input in [gzip(json.as_bytes()), json.into_bytes(), yaml.into_bytes(), must_gather(), gzip(&must_gather())] {
        let ran = run_with_input(&mut command(&["check", "--from", "-", "--only=jobs"]), &input);
        assert!(
            ran.stdout.contains("standard input   ci") && ran.stdout.contains("job/"),
            "{}{}",
            ran.stdout,
            ran.stderr
        );
    }
    run_with_input(&mut command(&["check", "--from=-"]), b"").assert_refused("standard input: it holds no Kubernetes");
    run_with_input(&mut command(&["impact", "--from=-", "-f=-"]), b"").assert_refused("can't both read");
}

#[test]
fn a_file_that_decompresses_past_the_limit_is_refused() {
    let packed = gzip(&vec![b' '; 1 << 20]).repeat(257);
    check(folder(&[("dump.yaml.gz", &packed)]).path(), &[]).assert_refused("256 MiB");
    run_with_input(&mut command(&["check", "--from=-"]), &packed).assert_refused("256 MiB");
}
