//! `outrigger uninstall` removes an operator that runs in a real pod.

use std::{path::Path, process::Command};

use crate::{Cluster, fixtures::widgets::Widgets, tools, wait_eq};

pub(super) fn both_ways(cluster: &Cluster, binaries: &Path, image: &str) {
    for (objects, maps) in [("delete", ["blue-cleaned", "own-cleaned"]), ("keep", ["blue-data", "own-data"])] {
        let (mut widgets, backups) = (Widgets::new(cluster), tempfile::tempdir().expect("a temporary folder"));
        widgets.pod["nodeName"].take();
        widgets.pod["containers"][0]["image"] = image.into();
        widgets.install_chart(&[widgets.manifest("own")]);
        widgets.wait_until_ready();
        let (blue, own) = (widgets.widget("blue"), widgets.reconciled("own"));

        let mut outrigger = Command::new(binaries.join("outrigger"));
        outrigger.env("PATH", tools::path()).arg("--kubeconfig").arg(cluster.kubeconfig());
        outrigger.args([
            "uninstall",
            "deployment/widget-operator",
            "-n",
            &widgets.namespace,
            "--yes",
            "--objects",
            objects,
        ]);
        let output = tools::output(outrigger.arg("--backup-dir").arg(backups.path()), b"");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
        assert_eq!((blue.exists(), own.exists()), (objects == "keep", false));
        wait_eq(|| widgets.maps(), maps);
        blue.delete();
        blue.wait_until_gone();
    }
}
