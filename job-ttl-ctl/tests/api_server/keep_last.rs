//! `--keep-last` and `--group-by`.

use testkit::{fixtures::jobs::Job, json, wait_eq};

use crate::{controller, jobs_in, setup};

const DAY: i64 = 86400;

#[test]
fn the_oldest_is_deleted_without_a_bulk_delay_when_a_newer_job_finishes() {
    let (cluster, namespace) = setup();
    let job = |name, group| Job::new(&namespace, name).label("app", group);
    let jobs =
        [job("a-1", "a").succeeded(2 * DAY), job("a-2", "a").succeeded(DAY), job("a-failed", "a").failed(9 * DAY)];
    cluster.create_all(jobs.into_iter().chain([job("a-ttl", "a").ttl(999_999).succeeded(0)]).map(|job| job.0));
    let controller = controller(&cluster);
    controller.output(&["check", "--keep-last=1"]).assert_refused(&["--group-by"]);
    controller.output(&["check", "--keep-last=0", "--group-by=app"]).assert_refused(&["from 1 up"]);
    controller.output(&["check", "--keep-last=1", "--group-by=app=a"]).assert_refused(&["one label"]);

    let running = controller.run(&["-n", &namespace, "--keep-last=2", "--group-by=app", "--bulk-threshold=0"]);
    wait_eq(|| running.metrics().get("outrigger_jobs_kept_last", &[]), Some(3.0));
    job("a-3", "a").succeeded(0).create(&cluster);
    wait_eq(|| jobs_in(&cluster, &namespace), ["a-2", "a-3", "a-failed", "a-ttl"]);
}

#[test]
fn a_newer_job_that_was_deleted_or_given_a_ttl_does_not_count_even_if_the_watch_lags() {
    for (count, loses_place) in [(1, None), (21, Some(json!({"spec": {"ttlSecondsAfterFinished": 9 * DAY}})))] {
        let (cluster, namespace) = setup();
        let job = |name: &str| Job::new(&namespace, name).label("app", "a");
        let old = job("old").succeeded(DAY).annotation("outrigger.dev/keep-for", "0s").create(&cluster);
        cluster.create_all((1..count).map(|number| job(&format!("kept-{number}")).succeeded(60).0));
        let proxy = cluster.proxy();
        let (arrived, arrival) = std::sync::mpsc::channel();
        let newer = job("newer").succeeded(0).create(&cluster);
        // The controller has listed `newer`, and no watch will tell it of the change.
        proxy.hold_watches("jobs");
        let is_live_read = |request: &testkit::Request| request.verb == "get" && request.resource == "namespaces";
        proxy.before_first(is_live_read, move || {
            match loses_place {
                Some(patch) => drop(newer.patch(patch)),
                None => newer.delete(),
            }
            arrived.send(()).unwrap();
        });
        let flags = ["-n", &namespace, "--group-by=app", &format!("--keep-last={count}")];
        let finished = controller(&cluster).via(&proxy).once(&flags);
        arrival.try_recv().expect("the controller was about to delete");
        assert_eq!((finished.code, finished.writes(), old.exists()), (0, vec![], true));
    }
}
