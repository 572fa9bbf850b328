//! Scans that never start.

use testkit::{
    ago,
    fixtures::compliance::{Manifest, binding, bundle, parser, profile, ready, scan_setting, tailored_profile},
    json,
};

use super::{NS, World, forbidden};
use crate::objects::PROFILES;

fn world(objects: impl IntoIterator<Item = Manifest>) -> World {
    let usable = [bundle(NS, "ocp4", "VALID"), profile(NS, "ocp4", "ocp4-cis"), scan_setting(NS, &["worker"])];
    World::new(&[], usable).with(objects)
}

fn of(kind: &str, name: &str) -> Manifest {
    binding(NS, "b", &[(kind, name)])
}

#[test]
fn a_binding_that_is_not_ready_names_what_it_lacks() {
    let cis = || of("Profile", "ocp4-cis");
    let broken = tailored_profile(NS, "t", "ERROR").status("errorMessage", "no such rule");
    let cases = [
        (vec![of("Profile", "ocp4-ciss")], "Profile openshift-compliance/ocp4-ciss does not exist"),
        (vec![of("TailoredProfile", "t")], "TailoredProfile openshift-compliance/t does not exist"),
        (vec![of("TailoredProfile", "t"), broken], "is in ERROR: \"no such rule\""),
        (vec![of("profile", "ocp4-cis")], "lists ocp4-cis as a \"profile\""),
        (
            vec![of("Profile", "rhcos4-e8"), bundle(NS, "rhcos4", "PENDING")],
            "ProfileBundle openshift-compliance/rhcos4",
        ),
        (vec![cis().set("settingsRef", json!({"name": "weekly"}))], "ScanSetting openshift-compliance/weekly does not"),
        (vec![cis(), scan_setting(NS, &["worker", "@all"])], "both @all and another entry in roles"),
        (vec![cis(), scan_setting(NS, &["my role"])], "\"my role\" in roles"),
        (vec![cis(), scan_setting(NS, &["@all"])], "no cause is visible"),
    ];
    for (objects, words) in cases {
        world(objects).assert_reports("BindingNotReady", words);
    }
    let blind = world([of("Profile", "ocp4-ciss")]).watch(PROFILES, forbidden());
    blind.assert_reports(
        "BindingNotReady",
        "profiles.compliance.openshift.io cannot be read, so Profile ocp4-ciss may not",
    );
    let edited = of("Profile", "ocp4-ciss").status("conditions", ready("True"));
    world([edited]).assert_reports("BindingOutdated", "ocp4-ciss does not exist");
}

#[test]
fn content_that_the_operator_cannot_use_is_reported() {
    let crashing = || parser(NS, "b").crashing("profileparser", "Error", 900).in_init();
    let invalid = bundle(NS, "b", "INVALID").status("errorMessage", "no such file");
    let cases = [
        (vec![invalid, crashing()], "ProfileBundleNotValid", "is INVALID: \"no such file\""),
        (
            vec![bundle(NS, "b", "PENDING"), crashing()],
            "ProfileBundleNotValid",
            "b-pp-x keeps failing: after 5 restarts, init container",
        ),
        (vec![bundle(NS, "b", "PENDING")], "ProfileBundleNotValid", "no cause is visible"),
        (vec![tailored_profile(NS, "t", "ERROR")], "TailoredProfileNotReady", "is in ERROR"),
    ];
    for (objects, reason, words) in cases {
        let world = world(objects);
        assert_eq!(world.reasons(), [reason]);
        world.assert_reports(reason, words);
    }
}

#[test]
fn what_is_ready_suspended_or_new_is_not_reported() {
    let not_ready =
        |reason, age| json!([{"type": "Ready", "status": "False", "reason": reason, "lastTransitionTime": ago(age)}]);
    let cases = [
        vec![of("Profile", "ocp4-cis").status("conditions", ready("True")), tailored_profile(NS, "t", "READY")],
        vec![of("Profile", "ocp4-cis").status("conditions", not_ready("Suspended", 900))],
        vec![of("Profile", "ocp4-ciss").status("conditions", not_ready("Pending", 10))],
        vec![
            of("Profile", "ocp4-cis").status("conditions", ready("True")),
            bundle(NS, "ocp4", "PENDING").status("conditions", not_ready("Pending", 10)),
        ],
    ];
    for objects in cases {
        assert_eq!(world(objects).reasons(), [""; 0]);
    }
}
