//! Faults that take the API, our permissions or a CRD away for a while.

use std::{collections::BTreeSet, sync::mpsc, time::Duration};

use super::{Scenario, run::Run};
use crate::{Running, Value, Verdict, json, wait_eq, wait_until};

/// Long enough for five tries with backoff, and for thousands without.
const OUTAGE: Duration = Duration::from_secs(5);

impl<S: Scenario> Run<S> {
    pub fn restart_api_server(&mut self) {
        let running = self.start_stalled(&[]);
        self.cluster.restart_api_server(|| self.wait_through_outage(&running));
    }

    /// The repairs are undone by a restore, and every resourceVersion that the controller knows is in the future.
    pub fn restore_etcd(&mut self) {
        let snapshot = self.cluster.plane().save_etcd();
        // As in a real restore, more is lost than the cluster writes in the seconds after it.
        let busy = self.cluster.namespace("busy").path();
        let write =
            |number: u32| ("PATCH", busy.clone(), Some(json!({"metadata": {"labels": {"n": number.to_string()}}})));
        self.cluster.send_all((0..300).map(write));
        self.start(&[]);
        self.converge();
        self.wait_for_silence();
        self.fail(|_| true);
        self.cluster.plane().restore_etcd(&snapshot);
        assert!(!self.is_repaired(), "the restore undid nothing");
    }

    pub fn revoke_permissions(&mut self) {
        let running = self.start_stalled(&[]);
        let bindings = self.launcher().install().bindings;
        for binding in &bindings {
            self.cluster.object_of(binding).delete();
        }
        // An open watch outlives the permission for it.
        wait_until("the controller to be refused", || {
            self.proxy.expire_watches();
            running.log_text().contains("is forbidden")
        });
        self.wait_through_outage(&running);
        self.cluster.create_all(bindings);
        running.wait_until_ready();
    }

    fn wait_through_outage(&self, running: &Running) {
        let ((sender, requests), lines) = (mpsc::channel(), running.log().len());
        self.proxy.intercept(move |request| {
            let _ = sender.send(request.path.clone());
            Verdict::Pass
        });
        std::thread::sleep(OUTAGE);
        assert_eq!([running.probe("/healthz"), running.probe("/readyz")], [200, 503]);
        let (paths, lines) = (requests.try_iter().collect::<Vec<_>>(), running.log().len() - lines);
        let (requests, distinct) = (paths.len(), BTreeSet::from_iter(&paths).len());
        // Several watches or repairs may share a path.
        assert!(
            requests <= (distinct * 10).min(200) && lines <= 30,
            "{requests} requests for {distinct} paths, and {lines} log lines in {OUTAGE:?}"
        );
    }

    /// As an admin would: save the objects, remove the CRD, install it again and restore them.
    pub fn reinstall_crd(&mut self) {
        let running = self.start_stalled(&[]);
        let crd =
            self.cluster.object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", S::CRD.expect("a CRD"));
        let definition = crd.get().expect("the CRD is installed");
        let text = |pointer| definition.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        let api_version = format!("{}/{}", text("/spec/group"), text("/status/storedVersions/0"));
        let saved = self.cluster.list(&api_version, text("/spec/names/kind"), "");
        for object in &saved {
            self.cluster.object_of(object).patch(json!({"metadata": {"finalizers": null}}));
        }
        crd.delete();
        crd.wait_until_gone();
        wait_eq(
            || running.metrics().get("outrigger_api_available", &[("resource", text("/spec/names/plural"))]),
            Some(0.0),
        );
        running.wait_until_ready();

        self.cluster.install_crd(as_new(definition.clone()));
        self.cluster.create_all(saved.into_iter().map(as_new));
    }
}

fn as_new(mut object: Value) -> Value {
    let metadata = object["metadata"].as_object_mut().expect("an object has metadata");
    metadata.retain(|field, _| !["uid", "resourceVersion", "managedFields"].contains(&field.as_str()));
    object
}
