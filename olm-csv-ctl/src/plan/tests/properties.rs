//! Whatever is combined, no harm is planned.

use super::*;

type Twist = fn(Scene) -> Scene;

/// Each twist, and whether it rules out a relink and a delete.
const TWISTS: [(Twist, bool, bool); 15] = [
    (|scene| scene.manual("bar"), false, true),
    (|scene| scene.catalog_is("IDLE"), false, true),
    (|scene| scene.accusing(V1, "foo", &[V2, V1]), false, true),
    (|scene| scene.set("foo", &["status", "installedCSV"], "foo.v0"), false, true),
    (|scene| scene.set("foo", &["status", "currentCSV"], "foo.v3"), true, true),
    (|scene| scene.set("bar", &["status", "installedCSV"], V1), true, true),
    (|scene| scene.subscription("twin", "foo"), true, true),
    (|scene| scene.csv(V2, "foo", "Installing"), true, true),
    (|scene| scene.set(V1, &["metadata", "deletionTimestamp"], "2020-01-01T00:00:00Z"), true, true),
    (|scene| scene.subscription("bar-twin", "bar"), false, true),
    (|scene| scene.bare_csv("mine", "Succeeded"), false, false),
    (|scene| scene.set("foo", &["spec", "channel"], "fast"), false, true),
    (|scene| scene.operator_group("second"), false, true),
    (|scene| scene.install_plan("plan", "Failed"), false, true),
    (|scene| scene.set(V1, &["spec", "apiservicedefinitions", "owned"], json!([{}])), false, true),
];

fn assert_explain_only_adds_fine_findings(world: &World) {
    for mode in [Mode::Run, Mode::DryRun, Mode::Check] {
        let [terse, explained] = [false, true].map(|explain| {
            let mut context = world.context().with_mode(mode);
            context.explain = explain;
            let mut findings = plan(&world.flags, &world.state, NS, &context);
            findings.retain(|finding| finding.level > Level::Fine);
            format!("{findings:?}")
        });
        assert_eq!(terse, explained);
    }
}

#[test]
fn an_orphan_is_repaired_exactly_when_nothing_rules_it_out_in_any_order_of_events() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut seen = std::collections::BTreeSet::new();
    for _ in 0..1000 {
        let phase = random.choice(["Succeeded", "Failed", "Pending", "Installing", "Replacing", "Odd"]).unwrap();
        let remedy = random.choice(["relink,delete", "relink", "delete"]).unwrap();
        let (is_broken, lacks_account) = (["Failed", "Pending"].contains(&phase), random.bool());
        let mut may_relink = (is_broken || phase == "Succeeded") && remedy != "delete";
        let mut may_delete =
            (is_broken && lacks_account && remedy != "relink") || (phase, remedy) == ("Succeeded", "delete");
        let mut scene = Scene::orphan(NS, phase).healthy_neighbour();
        if lacks_account {
            scene = scene.without_service_account(V1);
        }
        for (twist, stops_relink, stops_delete) in TWISTS.into_iter().filter(|_| random.u8(..8) == 0) {
            scene = twist(scene);
            (may_relink, may_delete) = (may_relink && !stops_relink, may_delete && !stops_delete);
        }
        may_relink &= !may_delete;
        random.shuffle(&mut scene.objects);

        let world = World::new(&scene, &format!("--remedy {remedy}"));
        assert_explain_only_adds_fine_findings(&world);
        let plan = world.plan();
        let repairs = plan.iter().filter(|finding| finding.object.name() == "foo" && finding.action.is_some());
        let planned: Vec<_> = repairs.map(|finding| (finding.verb, finding.due)).collect();
        let expected = [may_relink.then_some(("relink", GRACE)), may_delete.then_some(("backup", GRACE))];
        assert_eq!(planned, expected.into_iter().flatten().collect::<Vec<_>>(), "{remedy}: {}", json!(scene.objects));
        let mut warnings = plan.iter().filter(|finding| finding.level == Level::Warning && is_reported(finding));
        assert!(warnings.all(|finding| finding.blocked && finding.due == GRACE));
        seen.insert((may_relink, may_delete));
    }
    assert_eq!(seen.len(), 3);
}

/// Text that would run a command if it reached a shell unquoted.
const ODD: &str = "x'; rm -rf $(y) | z\n";

const STATES: [Twist; 24] = [
    |scene| scene.linked("foo", ""),
    |scene| scene.linked("foo", ODD),
    |scene| scene.set("foo", &["status", "currentCSV"], V2),
    |scene| scene.set("foo", &["status", "installPlanRef", "name"], ODD),
    |scene| scene.set("foo", &["spec", "source"], ODD).set("foo", &["spec", "sourceNamespace"], ODD),
    |scene| scene.set("foo", &["spec", "name"], ODD),
    |scene| scene.annotation("foo", "olm.generated-by", ODD),
    |scene| scene.set(V1, &["status", "phase"], "Installing"),
    |scene| scene.set(V1, &["status", "phase"], "Replacing"),
    |scene| scene.set(V1, &["status", "phase"], "Pending").without_service_account(V1),
    |scene| scene.set(V1, &["status", "phase"], "Failed").because(V1, "TooManyOperatorGroups", ODD),
    |scene| scene.set(V1, &["metadata", "deletionTimestamp"], "2020-01-01T00:00:00Z"),
    |scene| scene.csv(V2, "foo", "Pending").set(V2, &["spec", "replaces"], V1),
    |scene| scene.planned("foo", "Failed"),
    |scene| scene.operator_group("second"),
    |scene| scene.catalog_is("CONNECTING"),
    |scene| scene.subscription("twin", "foo"),
    |scene| scene.message(ODD),
    |scene| scene.message("subscription gone exists"),
    |scene| scene.message("no operators found in package foo in the catalog referenced by subscription foo"),
    |scene| scene.condition("foo", "InstallPlanFailed", ODD, ODD).condition("bar", "InstallPlanFailed", ODD, ODD),
    |scene| scene.condition("foo", "InstallPlanMissing", "", "").condition("foo", "BundleUnpacking", "", ""),
    |scene| scene.condition("bar", "BundleUnpackFailed", "", ODD),
    |scene| scene.without(V1),
];

#[test]
fn every_subscription_without_its_csv_is_reported() {
    let mut random = fastrand::Rng::with_seed(20);
    let mut reasons = std::collections::BTreeSet::new();
    for _ in 0..1500 {
        let twists = STATES.into_iter().filter(|_| random.u8(..8) == 0);
        let scene = twists.fold(healthy().healthy_neighbour(), |scene, twist| twist(scene));
        let mut world = World::new(&scene, "");
        world.wait(Duration::from_mins(6));
        assert_explain_only_adds_fine_findings(&world);
        let shown: Vec<_> = world.plan().into_iter().filter(is_reported).collect();
        let blocked: Vec<_> = shown.iter().flat_map(|finding| &finding.diagnosis).flat_map(|it| &it.affects).collect();
        for subscription in world.state.subscriptions.readable() {
            let is_named = shown.iter().any(|finding| finding.object == *subscription.object)
                || blocked.contains(&subscription.object);
            let is_fine = world.state.is_succeeded(subscription.object, subscription.desired_csv())
                && subscription.conditions.shared().is_none();
            assert!(is_named || is_fine, "{} in {}", subscription.name(), json!(scene.objects));
        }
        for finding in &shown {
            let fix = finding.fix().unwrap();
            reasons.insert(finding.reason);
            assert!(!fix.advice.is_empty() && !finding.note().ends_with("..."), "{finding:?}");
            let mut commands =
                finding.detail.iter().filter(|line| line.starts_with("Run: ") || line.starts_with("Inspect: "));
            assert!(commands.all(|line| shlex::split(line).unwrap().iter().all(|word| word != "rm")), "{finding:?}");
        }
    }
    assert!(reasons.len() >= 18, "{reasons:?}");
}
