//! The workloads that a cluster can't do without, recognised by the names that their usual installs have.

use netpol_ctl::Labels;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Role {
    Dns,
    Monitoring,
    IngressController,
    Konnectivity,
    NetworkPlugin,
    Outrigger,
}

/// A workload has a role if its name, or the value of one of these labels, is one of the role's names.
const NAME_LABELS: [&str; 3] = ["app.kubernetes.io/name", "k8s-app", "app"];

const NAMES: [(Role, &str); 6] = [
    (Role::Dns, "kube-dns coredns rke2-coredns node-local-dns nodelocaldns dns-default"),
    (
        Role::Monitoring,
        "prometheus prometheus-agent prometheus-server prometheus-k8s vmagent alloy grafana-agent \
         opentelemetry-collector datadog-agent",
    ),
    (
        Role::IngressController,
        "ingress-nginx ingress-nginx-controller rke2-ingress-nginx nginx-ingress traefik haproxy-ingress \
         kubernetes-ingress kong envoy istio-ingressgateway emissary-ingress router-default",
    ),
    (
        Role::NetworkPlugin,
        "calico-node calico-typha calico-kube-controllers tigera-operator cilium cilium-agent cilium-operator \
         antrea flannel canal kube-router weave-net aws-node ovnkube-node kindnet",
    ),
    (Role::Konnectivity, "konnectivity-agent"),
    (Role::Outrigger, "job-ttl-ctl netpol-ctl olm-csv-ctl scan-status-ctl finalizer-guard"),
];

/// OpenShift labels its pods with keys of its own.
const KEYS: [(Role, &str); 2] = [
    (Role::Dns, "dns.operator.openshift.io/daemonset-dns"),
    (Role::IngressController, "ingresscontroller.operator.openshift.io/deployment-ingresscontroller"),
];

fn is_one_of(names: &str, workload: &str, labels: &Labels) -> bool {
    let own_names = || NAME_LABELS.iter().filter_map(|key| labels.get(*key)).map(String::as_str).chain([workload]);
    names.split(' ').any(|name| own_names().any(|own| own == name))
}

pub fn is_cilium(workload: &str, labels: &Labels) -> bool {
    is_one_of("cilium cilium-agent", workload, labels)
}

impl Role {
    pub fn of(workload: &str, labels: &Labels) -> Option<Self> {
        let by_name = NAMES.iter().find(|(_, names)| is_one_of(names, workload, labels));
        by_name.or_else(|| KEYS.iter().find(|(_, key)| labels.contains_key(*key))).map(|(role, _)| *role)
    }
}
