//! What holds for any combination of objects.

use testkit::{
    ago,
    fixtures::compliance::{RESCAN, aggregator, deployment, raw_result, results, suite},
    json,
};

use super::*;

/// Gives a pod a state that it has had for `age` seconds. Also returns whether the pod is doing its work.
fn in_any_state(pod: Manifest, age: i64, random: &mut fastrand::Rng) -> (Manifest, bool) {
    let states = [
        (json!({"running": {"startedAt": ago(age)}}), true),
        (json!({"terminated": {"exitCode": 0, "finishedAt": ago(age)}}), false),
        (json!({"terminated": {"exitCode": 1, "finishedAt": ago(age)}}), false),
        (json!({"waiting": {"reason": "CrashLoopBackOff"}}), false),
        (json!({"waiting": {"reason": "ContainerCreating"}}), false),
        (json!({}), false),
    ];
    let (state, runs) = &states[if random.bool() { 0 } else { random.usize(..states.len()) }];
    let mut pod = pod.with_container("work", random.u32(..4), state, age);
    if random.bool() {
        pod = pod.with_collector();
        // The collector may have recovered from a crash loop.
        let collector = &mut pod.0["status"]["containerStatuses"][0];
        collector["restartCount"] = random.u32(..4).into();
        collector["state"]["running"]["startedAt"] = ago(age).into();
        collector["lastState"] = json!({"terminated": {"exitCode": 1}});
    }
    match random.u8(..12) {
        0 => (pod.status("phase", "Unknown"), false),
        1 => (pod.status("phase", "Failed"), false),
        2 => (pod.succeeded(age), false),
        3 => (pod.unschedulable(age), false),
        4 => (pod.terminating(&[], age), false),
        5 => (pod.spec("nodeName", "gone"), false),
        _ => (pod.spec("nodeName", "n1"), *runs),
    }
}

#[test]
fn an_unfinished_scan_is_a_warning_after_stall_after_if_and_only_if_nothing_is_working() {
    const AGE: i64 = 310;
    let mut random = fastrand::Rng::with_seed(21);
    let mut healthy = 0;
    for _ in 0..1000 {
        let phases = ["PENDING", "LAUNCHING", "RUNNING", "RUNNING", "AGGREGATING", "AGGREGATING", "DONE", "LATER"];
        let (phase, timeout) = (random.choice(phases).unwrap(), random.choice(["0", "1s", "30m"]).unwrap());
        let target = random.bool().then_some("n1");
        let mut subject = target.map_or(scan(NS, "a").in_phase(phase), |_| node_scan(phase)).spec("timeout", timeout);
        if phase == "DONE" {
            subject = subject.annotation(RESCAN, "");
        }
        let server = [result_server(NS, "a").working(AGE), claim(NS, "a").status("phase", "Bound")];
        let mut objects = vec![subject, node("n1", "workers"), raw_result(NS, "a", target)];
        objects.extend(server);
        let mut is_working = false;
        for (pod, its_phase) in [(scanner(NS, "a", target), "RUNNING"), (aggregator(NS, "a"), "AGGREGATING")] {
            if random.u8(..8) > 0 {
                let (pod, works) = in_any_state(pod, AGE, &mut random);
                is_working |= works && phase == its_phase && (phase, timeout) != ("RUNNING", "1s");
                objects.push(pod);
            }
        }
        if random.u8(..8) == 0 {
            objects.push(deployment(NS, "compliance-operator", 0));
            is_working = false;
        }
        let findings = World::new(&[], objects.clone()).findings();
        let is_reported = findings.iter().any(|finding| finding.level == Level::Warning);
        assert_eq!(
            is_reported,
            !is_working,
            "{findings:#?} for {}",
            objects.into_iter().map(|it| it.0).collect::<testkit::Value>()
        );
        healthy += usize::from(is_working);
    }
    assert!(healthy > 50, "only {healthy} scans were working");
}

#[test]
fn explain_adds_only_fine_findings() {
    let mut random = fastrand::Rng::with_seed(14);
    let mut reasons = std::collections::BTreeSet::new();
    for _ in 0..200 {
        let phase = random.choice(["DONE", "DONE", "LAUNCHING", "RUNNING", "AGGREGATING"]).unwrap();
        let result = random.choice(["COMPLIANT", "NON-COMPLIANT", "ERROR"]).unwrap();
        let mut manifests = vec![
            scan(NS, "a").counted(random.usize(1..3)).in_phase(phase),
            suite(NS, "suite", result, &[("a", result)]),
            scanner(NS, "a", None).evicted(3600),
        ];
        manifests.extend(results(NS, "a", 2));
        manifests.retain(|_| random.u8(..6) > 0);
        let repairs = random.choice(["none", "check-count,suite-status,failed-pods"]).unwrap();
        let pods = random.choice([WatchStatus::Synced, WatchStatus::Syncing, forbidden()]).unwrap();
        let world = World::new(&["--repair", repairs], manifests).watch(PODS, pods);
        let mut context = Context::at(Timestamp::now()).with_watches(&world.watches);
        for key in world.state.keys() {
            let [terse, explained] = [false, true].map(|explain| {
                context.explain = explain;
                let mut findings = plan(&world.flags, &world.state, &key, &context);
                findings.retain(|finding| finding.level > Level::Fine);
                reasons.extend(findings.iter().map(|finding| finding.reason.as_str()));
                format!("{findings:?}")
            });
            assert_eq!(terse, explained);
        }
    }
    for reason in ["CheckCountWrong", "SuiteStatusWrong", "FailedPod", "ScannerPodFailed", "StallsUnknown"] {
        assert!(reasons.contains(reason), "no case had {reason}: {reasons:?}");
    }
}
