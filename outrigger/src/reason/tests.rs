//! The docs explain every reason, and their tables have no other.

use std::{collections::BTreeSet, fs};

use outrigger_common::Reason;
use testkit::tools;

/// The names in the first column of each table of reasons.
fn in_tables(page: &str) -> Vec<&str> {
    let tables = page.split("\n\n").filter(|block| block.starts_with("| Reason |") || block.starts_with("| Cause |"));
    let cells = tables.flat_map(str::lines).filter_map(|row| row.split('|').nth(1));
    let names = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2));
    names.filter(|name| name.starts_with(char::is_uppercase)).collect()
}

#[test]
fn each_page_has_the_reasons_of_its_code() {
    let pages = [
        ("finalizer-guard", finalizer_guard::reason::ALL, finalizer_guard::reason::INTERNAL),
        ("impact", outrigger_impact::reason::ALL, &[]),
        ("job-ttl-ctl", job_ttl_ctl::reason::ALL, &[]),
        ("netpol-ctl", netpol_ctl::reason::ALL, netpol_ctl::reason::INTERNAL),
        ("olm-csv-ctl", olm_csv_ctl::reason::ALL, olm_csv_ctl::reason::INTERNAL),
        ("scan-status-ctl", scan_status_ctl::reason::ALL, &[]),
        ("guides/stuck-namespace", crate::reason::deletion::ALL, &[]),
        ("guides/before-you-delete", crate::reason::leftover::ALL, &[]),
        ("guides/stuck-workload", &[crate::reason::workload::ALL, crate::reason::admission::ALL].concat(), &[]),
    ];
    let mut faults = Vec::new();
    for (name, reasons, internal) in pages {
        let (page, reasons) = (fs::read_to_string(tools::repo(&format!("docs/{name}.md"))).unwrap(), reasons.concat());
        let words: BTreeSet<_> = page.split(|letter: char| !letter.is_alphanumeric()).collect();
        let absent = reasons.iter().filter(|it| !internal.contains(it) && !words.contains(it.as_str()));
        faults.extend(absent.map(|reason| format!("{name} lacks {reason}")));
        let listed = in_tables(&page);
        assert!(!listed.is_empty(), "{name} has no table of reasons");
        let is_known = |name: &&str| reasons.iter().chain(&[Reason::UNREADABLE]).any(|reason| reason == name);
        faults.extend(listed.into_iter().filter(|it| !is_known(it)).map(|it| format!("{name} has the unknown {it}")));
    }
    assert_eq!(faults, [""; 0]);
}
