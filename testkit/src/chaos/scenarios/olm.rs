//! olm-csv-ctl: relinks, a delete and a stale condition, among operators that must keep running.

use crate::{
    Cluster, Launcher, Object, Value,
    chaos::{Scenario, StaleDecision},
    fixtures::olm::{self, API_VERSION, Scene, V1, V2},
    json,
};

pub struct Subscriptions {
    cluster: Cluster,
    /// Owned by the CSV that is deleted.
    deployment: Object,
    /// Where the backups go.
    home: String,
    lost: String,
    broken: String,
    stale: String,
    upgrading: String,
    manual: String,
    /// For stale decisions and odd objects.
    annex: String,
}

impl Subscriptions {
    fn subscription(&self, namespace: &str) -> Object {
        olm::subscription(&self.cluster, namespace, "foo")
    }

    fn csv(&self, namespace: &str) -> Object {
        olm::csv(&self.cluster, namespace, V1)
    }

    /// After permissions are restored, a watch that a delete needs can stay in backoff for longer than our short
    /// grace period. A relink is then the correct remedy.
    fn was_relinked_for_lack_of_permission(&self) -> bool {
        let events = self.cluster.events(&self.subscription(&self.broken));
        events.iter().any(|event| event.reason == "Relinked" && event.note.contains("is forbidden"))
    }

    fn patched_subscriptions(&self) -> [Object; 3] {
        [&self.lost, &self.broken, &self.stale].map(|namespace| self.subscription(namespace))
    }
}

impl Scenario for Subscriptions {
    const CONTROLLER: &str = "olm-csv-ctl";
    const COMPONENTS: &[&str] = &["delete-csvs"];
    const CRD: Option<&str> = Some("subscriptions.operators.coreos.com");
    const STALE_DECISIONS: &[&str] = &["link-restored", "catalog-down", "csv-recreated"];
    /// With the first, that makes the five patches after which the controller gives up.
    const UNDOS: usize = 4;

    fn stage(cluster: &Cluster, controller: &Launcher) -> Self {
        olm::install_crds(cluster);
        let [lost, broken, stale, upgrading, manual, annex] =
            ["lost", "broken", "stale", "upgrading", "manual", "annex"].map(|prefix| cluster.namespace(prefix).name);
        let scenes = [
            Scene::orphan(&lost, "Succeeded").healthy_neighbour().accusing(V1, "foo", &[V1]),
            Scene::broken_orphan(&broken).healthy_neighbour().accusing(V1, "foo", &[V1]),
            Scene::upgrade(&stale, "Succeeded").without(V1),
            Scene::upgrade(&upgrading, "Installing"),
            Scene::broken_orphan(&manual).manual("foo"),
        ];
        // One delete is left in the budget, so a backup that is made or counted twice shows.
        let home = controller.install().namespace;
        let backups = [1, 2, 30].map(|hours| olm::earlier_backup(&home, &broken, hours));
        cluster.create_all(scenes.into_iter().flat_map(|scene| scene.objects).chain(backups));
        let deployment = olm::create_deployment(cluster, &olm::csv(cluster, &broken, V1));
        Self { cluster: cluster.clone(), deployment, home, lost, broken, stale, upgrading, manual, annex }
    }

    fn flags(&self) -> Vec<String> {
        let Self { home, lost, broken, stale, upgrading, manual, annex, .. } = self;
        let namespaces = format!("--namespace={lost},{broken},{stale},{upgrading},{manual},{annex}");
        vec![
            namespaces,
            format!("--backup-namespace={home}"),
            "--remedy=relink,delete".to_owned(),
            "--grace=1s".to_owned(),
        ]
    }

    fn protected(&self) -> Vec<Object> {
        let Self { cluster, home, lost, broken, stale, upgrading, manual, .. } = self;
        let mut protected = vec![self.csv(lost), olm::csv(cluster, stale, V2), olm::csv(cluster, upgrading, V2)];
        protected.extend([
            self.subscription(upgrading),
            self.csv(upgrading),
            self.csv(manual),
            self.deployment.clone(),
        ]);
        for namespace in [lost, broken] {
            protected
                .extend([olm::subscription(cluster, namespace, "bar"), olm::csv(cluster, namespace, "bar.v1.0.0")]);
        }
        protected.extend([1, 2].map(|hours| cluster.object_of(&olm::earlier_backup(home, broken, hours))));
        protected
    }

    fn state(&self) -> Value {
        let [lost, broken, stale] = self.patched_subscriptions().map(|one| one.get().unwrap_or_default());
        let backups = olm::backups(&self.cluster, &self.home, &self.broken);
        let deleted_uid = broken["metadata"]["annotations"]["outrigger.dev/deleted-csv-uid"].as_str();
        let is_saved = deleted_uid.is_some_and(|uid| backups.contains(&format!("csv-backup-{uid}")));
        let is_deleted = is_saved && !self.csv(&self.broken).exists();
        json!({
            "link": [lost["status"]["installedCSV"], lost["status"]["currentCSV"]],
            "manualLink": self.subscription(&self.manual).field("/status/installedCSV"),
            "brokenRepaired": is_deleted || self.was_relinked_for_lack_of_permission(),
            "deploymentExists": self.deployment.exists(),
            "backups": backups.len(),
            "nudgedFor": stale["metadata"]["annotations"]["outrigger.dev/nudged-for"],
        })
    }

    fn repaired(&self) -> Value {
        json!({
            "link": [V1, V1], "manualLink": V1, "brokenRepaired": true, "deploymentExists": true, "backups": 3,
            "nudgedFor": V1,
        })
    }

    fn stage_stale_decision(&self, which: &str) -> StaleDecision {
        Scene::orphan(&self.annex, "Installing").without_service_account(V1).create(&self.cluster);
        let (cluster, subscription, csv) =
            (self.cluster.clone(), self.subscription(&self.annex), self.csv(&self.annex));
        let (phase, lagging, target, invalidate): (_, _, _, Box<dyn FnOnce()>) = match which {
            "link-restored" => {
                let restore = move || drop(subscription.patch_status(json!({"installedCSV": V1})));
                ("Failed", "subscriptions", csv.clone(), Box::new(restore))
            }
            "catalog-down" => {
                let catalog = cluster.object(API_VERSION, "CatalogSource", &self.annex, "catalog");
                let down = json!({"connectionState": {"lastObservedState": "TRANSIENT_FAILURE"}});
                ("Failed", "catalogsources", csv.clone(), Box::new(move || drop(catalog.patch_status(down))))
            }
            _ => {
                let (old, new) = (csv.clone(), Scene::empty(&self.annex).csv(V1, "another-package", "Succeeded"));
                let recreate = move || {
                    old.delete();
                    new.create(&cluster);
                };
                ("Succeeded", "clusterserviceversions", subscription, Box::new(recreate))
            }
        };
        StaleDecision {
            set_off: Box::new(move || drop(csv.patch_status(json!({"phase": phase})))),
            lagging,
            invalidate,
            target,
        }
    }

    fn write_concurrently(&self, round: usize) {
        let annotation = json!({"metadata": {"annotations": {format!("contended-{round}"): "yes"}}});
        let _ = self.csv(&self.broken).try_patch(annotation.clone());
        for subscription in self.patched_subscriptions() {
            subscription.patch(annotation.clone());
        }
    }

    fn concurrent_writes_kept(&self) -> usize {
        let kept = |one: Object| one.field("/metadata/annotations").to_string().matches("contended-").count();
        self.patched_subscriptions().map(kept).into_iter().min().unwrap_or_default()
    }

    fn undo(&self) {
        self.subscription(&self.lost).patch_status(json!({"installedCSV": null, "currentCSV": null}));
    }

    fn add_odd_objects(&self) {
        let control = "\x1b[2J\r\n\0\u{202e}";
        let accusation = format!("clusterserviceversion {control} exists and is not referenced by a subscription");
        let scene = Scene::empty(&self.annex)
            .subscription("control", control)
            .subscription("twin", control)
            .linked("twin", control)
            .set("twin", &["spec", "sourceNamespace"], control)
            .message(&format!("{accusation}, {}", "a/b/c/d, ".repeat(100_000)))
            .csv("odd-phase", control, control)
            .set("odd-phase", &["status", "lastUpdateTime"], "9999-12-31T23:59:59Z")
            .bare_csv("huge", "Failed")
            .annotation("huge", "operatorframework.io/properties", &"[".repeat(250_000));
        scene.create(&self.cluster);
        let mut backup = olm::earlier_backup(&self.home, &self.annex, 1);
        backup["metadata"]["annotations"]["outrigger.dev/saved-at"] = "9999-12-30T00:00:00Z".into();
        self.cluster.create(backup);
    }
}
