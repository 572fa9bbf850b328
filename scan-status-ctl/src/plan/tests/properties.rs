//! What holds for any combination of objects.

use testkit::fixtures::compliance::{results, suite};

use super::*;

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
                reasons.extend(findings.iter().map(|finding| finding.reason));
                format!("{findings:?}")
            });
            assert_eq!(terse, explained);
        }
    }
    for reason in ["CheckCountWrong", "SuiteStatusWrong", "FailedPod", "ScannerPodFailed", "StallsUnknown"] {
        assert!(reasons.contains(reason), "no case had {reason}: {reasons:?}");
    }
}
