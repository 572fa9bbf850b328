//! `--events`.

use testkit::{fixtures::jobs::Job, json};

use crate::{controller, setup};

#[test]
fn a_few_deletes_get_an_event_each_and_many_share_events_that_name_them_all() {
    let (cluster, quiet) = setup();
    let busy = cluster.namespace("jobs").name;
    let only = Job::new(&quiet, "migrate").succeeded(7200).create(&cluster);
    let uid = only.field("/metadata/uid");
    let names: Vec<_> = (100..160).map(|number| format!("nightly-report-for-the-shop-{number}")).collect();
    cluster.create_all(names.iter().map(|name| Job::new(&busy, name).succeeded(7200).0));
    let flags = ["-n", &quiet, "-n", &busy, "--events"];
    assert_eq!(controller(&cluster).once(&[&flags[..], &["--dry-run"]].concat()).writes(), []);
    assert_eq!(controller(&cluster).once(&flags).code, 0);

    let events = cluster.list("events.k8s.io/v1", "Event", &quiet);
    let fields: Vec<_> = events.iter().map(|it| json!([it["type"], it["reason"], it["regarding"]["uid"]])).collect();
    assert_eq!(fields, [json!(["Normal", "Deleted", uid])]);
    assert!(events[0]["note"].as_str().unwrap().ends_with("(--keep-succeeded)"));
    let events = cluster.list("events.k8s.io/v1", "Event", &busy);
    let notes: String = events.iter().map(|event| event["note"].to_string()).collect();
    assert!(events.len() <= 12 && names.iter().all(|name| notes.matches(name).count() == 1), "{notes}");
}
