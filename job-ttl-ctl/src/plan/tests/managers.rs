//! Jobs that someone else manages.

use serde_json::json;

use super::case::{
    Case,
    Fate::{Goes, Stays},
    assert_fates,
};
use crate::objects::{job::Job, marker::Marker, metadata::KeyKind};

#[test]
fn a_managed_job_is_kept_until_its_class_is_included() {
    let job = Case::succeeded;
    let cases = [
        (job().owner("batch/v1", "CronJob"), "--include cronjob"),
        (job().owner("example.com/v1", "CronJob"), "--include owned"),
        (job().with(&["spec", "managedBy"], "example.com/other"), "--include managed-by"),
        (job().annotation("helm.sh/hook", "pre-install"), "--include helm"),
        (job().annotation("meta.helm.sh/release-name", "app"), "--include helm"),
        (
            job().label("app.kubernetes.io/managed-by", "Helm").label("app.kubernetes.io/instance", "app"),
            "--include helm",
        ),
        (job().annotation("argocd.argoproj.io/hook", "PreSync"), "--include argocd"),
        (job().annotation("argocd.argoproj.io/tracking-id", "app:batch/Job:team/job"), "--include argocd"),
        (job().label("argocd.argoproj.io/instance", "app"), "--include argocd"),
        (job().field_manager("argocd-controller").label("example.com/app", "shop"), "--include argocd"),
        (
            job().field_manager("argocd-application-controller").label("app.kubernetes.io/instance", "app"),
            "--include argocd",
        ),
        (
            job().field_manager("argocd-controller").label("app.kubernetes.io/managed-by", "Helm"),
            "--include helm,argocd",
        ),
        (job().field_manager("HashiCorp"), "--include terraform"),
        (job().field_manager("Terraform"), "--include terraform"),
        (job().label("app.kubernetes.io/managed-by", "pulumi"), "--include pulumi"),
        (job().field_manager("pulumi-kubernetes-0a1b2c3d"), "--include pulumi"),
        (job().field_manager("crossplane-kubernetes-provider"), "--include crossplane"),
        (job().field_manager("provider-kubernetes/migrate"), "--include crossplane"),
        (job().annotation("kapp.k14s.io/identity", "v1;team/batch/Job/job;batch/v1"), "--include kapp"),
        (job().label("kapp.k14s.io/app", "17"), "--include kapp"),
        (job().annotation("configmanagement.gke.io/managed", "enabled"), "--include config-sync"),
        (job().label("app.kubernetes.io/managed-by", "configmanagement.gke.io"), "--include config-sync"),
        (job().label("karmada.io/managed", "true"), "--include karmada"),
        (job().label("git-operator.jenkins.io/commit-sha", "0a1b"), "--include jenkins-x"),
        (job().label("kustomize.toolkit.fluxcd.io/name", "app"), "--include flux"),
        (job().label("helm.toolkit.fluxcd.io/name", "app").annotation("helm.sh/hook", "test"), "--include helm,flux"),
        (job().label("kueue.x-k8s.io/queue-name", "queue"), "--include kueue"),
        (job().annotation("objectset.rio.cattle.io/owner-name", "proxy"), "--include rancher"),
        (job().label("helmcharts.helm.cattle.io/chart", "proxy"), "--include rancher"),
        (
            job().label("generate.kyverno.io/policy-name", "seed").label("app.kubernetes.io/managed-by", "kyverno"),
            "--include kyverno",
        ),
        (job().field_manager("config-policy-controller"), "--include config-policy"),
    ];
    for (case, include) in cases {
        assert_eq!(case.fate(), Stays("Managed"), "{}", case.job);
        assert!(case.message().ends_with(&format!("; {include} overrides this")), "{}", case.message());
        assert_eq!(case.flags(include).fate(), Goes(3600), "{include}");
    }
    assert_fates([
        (job().owner("batch/v1", "CronJob").flags("--include owned"), Stays("Managed")),
        (job().owner("v1", "ConfigMap").annotation("helm.sh/hook", "test").flags("--include owned"), Stays("Managed")),
        (job().with(&["spec", "managedBy"], "kubernetes.io/job-controller"), Goes(3600)),
        (
            job().label("app.kubernetes.io/managed-by", "trivy-operator").label("app.kubernetes.io/instance", "x"),
            Goes(3600),
        ),
    ]);
}

#[test]
fn a_chart_that_argo_cd_rendered_needs_both_classes() {
    let job = || {
        let chart =
            Case::succeeded().label("app.kubernetes.io/managed-by", "Helm").label("app.kubernetes.io/instance", "app");
        chart.field_manager("argocd-controller")
    };
    assert_fates([
        (job().flags("--include helm"), Stays("Managed")),
        (job().flags("--include argocd"), Stays("Managed")),
    ]);
}

#[test]
fn the_instance_label_alone_is_ambiguous_and_can_be_included_without_argo_cd() {
    let dagster = || Case::succeeded().label("app.kubernetes.io/instance", "dagster");
    assert!(dagster().message().contains("ambiguous") && dagster().message().contains("--include instance-label"));
    assert_fates([
        (dagster(), Stays("MaybeManaged")),
        (dagster().flags("--include instance-label"), Goes(3600)),
        (dagster().flags("--include argocd"), Goes(3600)),
        (dagster().field_manager("argocd-controller").flags("--include instance-label"), Stays("Managed")),
    ]);
}

#[test]
fn a_tool_that_only_launches_a_job_or_writes_its_status_is_not_a_manager() {
    let job = Case::succeeded;
    assert_fates([
        (
            job().label("app.kubernetes.io/managed-by", "spinnaker").field_manager("kubectl-client-side-apply"),
            Goes(3600),
        ),
        (
            job().with(&["metadata", "managedFields"], json!([{"manager": "Terraform", "subresource": "status"}])),
            Goes(3600),
        ),
        (job().annotation("configmanagement.gke.io/managed", "disabled"), Goes(3600)),
    ]);
}

#[test]
fn a_job_that_names_an_unknown_owner_or_manager_may_be_managed() {
    let job = Case::succeeded;
    let cases = [
        (job().label("app.kubernetes.io/managed-by", "shipit"), "label app.kubernetes.io/managed-by"),
        (job().label("managedBy", "kubectl-plugin"), "label managedBy"),
        (job().label("example.com/managed", "true"), "label example.com/managed"),
        (job().label("owner", "platform"), "label owner"),
        (job().annotation("operator-sdk/primary-resource", "shop/site"), "annotation operator-sdk/primary-resource"),
        (job().label("owner.example.com/name", "site"), "label owner.example.com/name"),
        (job().label("app.kubernetes.io/created-by", "site-operator"), "label app.kubernetes.io/created-by"),
        (job().label("example.com/controller", "site"), "label example.com/controller"),
        (
            job().annotation("operator-sdk.example.com/primary-owner-kind", "Site"),
            "annotation operator-sdk.example.com/primary-owner-kind",
        ),
        (job().annotation("config.k8s.io/owning-inventory", "shop"), "annotation config.k8s.io/owning-inventory"),
        (job().annotation("example.com/controlled_by", "site"), "annotation example.com/controlled_by"),
    ];
    for (case, key) in cases {
        assert_eq!(case.fate(), Stays("MaybeManaged"), "{}", case.job);
        assert!(
            case.message().ends_with(&format!("({key}); --include unknown-manager overrides this")),
            "{}",
            case.message()
        );
        assert_eq!(case.flags("--include unknown-manager").fate(), Goes(3600));
    }
    let shipit = || job().label("app.kubernetes.io/managed-by", "shipit");
    assert_fates([
        (job().annotation("cert-manager.io/issuer", "ca").label("controller-uid", "1"), Goes(3600)),
        (job().label("example.com/managed", "false"), Goes(3600)),
        (job().label("app.kubernetes.io/managed-by", "kustomize-v5.4.2"), Goes(3600)),
        (shipit().flags("-l app.kubernetes.io/managed-by=shipit"), Goes(3600)),
        (shipit().flags("-l app.kubernetes.io/managed-by!=other"), Stays("MaybeManaged")),
        (shipit().owner("example.com/v1", "Site").flags("--include owned"), Goes(3600)),
        (shipit().annotation("helm.sh/hook", "test").flags("--include unknown-manager"), Stays("Managed")),
    ]);
}

#[test]
fn users_add_their_own_markers() {
    let job = || {
        Case::succeeded()
            .flags("--managed-label tool=deployer,app --managed-annotation example.com/id --managed-field-manager ci-*")
    };
    assert_fates([
        (job().label("tool", "deployer"), Stays("Managed")),
        (job().label("app", "any"), Stays("Managed")),
        (job().annotation("example.com/id", "1"), Stays("Managed")),
        (job().field_manager("ci-runner"), Stays("Managed")),
        (job().label("tool", "other").field_manager("ci"), Goes(3600)),
    ]);
    for never_matches in
        ["", "=a", "tool=", "tool: a", "tool==a", "tool!=a", "example.com/", "example.com/*", "tool = a"]
    {
        assert!(Marker::parse_key(KeyKind::Label, never_matches).is_err(), "{never_matches}");
    }
}

#[test]
fn a_job_takes_little_memory() {
    assert!(size_of::<Job>() <= 64, "{} bytes", size_of::<Job>());
}

#[test]
fn a_manual_run_that_no_history_limit_counts_has_a_class_of_its_own() {
    let owner = serde_json::json!([{"apiVersion": "batch/v1", "kind": "CronJob", "blockOwnerDeletion": true}]);
    let manual = || Case::succeeded().with(&["metadata", "ownerReferences"], owner.clone());
    let message = manual().message();
    assert!(
        message.contains("no history limit") && message.ends_with("--include manual-cronjob overrides this"),
        "{message}"
    );
    assert_fates([
        (manual().flags("--include manual-cronjob"), Goes(3600)),
        (manual().flags("--include cronjob"), Goes(3600)),
        (manual().flags("--include owned"), Stays("Managed")),
        (Case::succeeded().owner("batch/v1", "CronJob").flags("--include manual-cronjob"), Stays("Managed")),
    ]);
}
