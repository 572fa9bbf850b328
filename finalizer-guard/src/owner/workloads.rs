//! Lists the workloads once, for all questions.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Rc,
};

use outrigger_common::{
    CachedReads, Error, Resource, Source,
    kinds::{self, CRON_JOBS, DAEMON_SETS, DEPLOYMENTS, JOBS, REPLICA_SETS, STATEFUL_SETS},
    text::is_dns_subdomain,
};

use super::workload::Workload;

const PODS: Resource = kinds::PODS.page_size(500);
pub const FEW: [Resource; 4] = [DEPLOYMENTS, STATEFUL_SETS, DAEMON_SETS, CRON_JOBS];
/// These are read only in the namespaces where one may have permission.
pub const MANY: [Resource; 3] = [REPLICA_SETS, JOBS, PODS];
/// With more namespaces than this to look in, one list of the whole cluster is quicker.
const MOST_NAMESPACES: usize = 12;

#[derive(Default)]
pub struct Workloads {
    selections: RefCell<Vec<Rc<Selection>>>,
    /// How many namespaces were read on their own.
    additions: Cell<usize>,
}

pub struct Selection {
    /// Where it has the [`MANY`]. `None` is for everywhere.
    namespaces: Option<Vec<String>>,
    /// By namespace and name. The pods, ReplicaSets and Jobs of a listed workload are left out.
    pub workloads: Vec<Rc<Workload>>,
    pub failures: Vec<Error>,
}

impl Workloads {
    pub async fn select(&self, reads: &CachedReads, namespaces: Option<Vec<String>>) -> Rc<Selection> {
        let namespaces = namespaces.filter(|namespaces| namespaces.len() <= MOST_NAMESPACES);
        if let Some(known) = self.selections.borrow().iter().find(|known| known.namespaces == namespaces) {
            return known.clone();
        }
        let mut sources = Vec::from(FEW.map(Source::all));
        match &namespaces {
            None => sources.extend(MANY.map(Source::all)),
            Some(namespaces) => {
                sources.extend(namespaces.iter().flat_map(|namespace| many_in(namespace)));
                sources.push(Source::all(PODS).labelled("!pod-template-hash,!controller-revision-hash,!job-name"));
            }
        }
        let mut failures = Vec::new();
        let workloads = read(reads, &[], sources, &mut failures).await;
        let selection = Rc::new(Selection { namespaces, workloads, failures });
        self.selections.borrow_mut().push(selection.clone());
        selection
    }

    /// The workloads of one namespace, as if `selection` had included it.
    pub async fn add(
        &self,
        reads: &CachedReads,
        selection: &Selection,
        namespace: &str,
        failures: &mut Vec<Error>,
    ) -> Vec<Rc<Workload>> {
        let known = in_namespace(&selection.workloads, namespace);
        if selection.namespaces.as_ref().is_none_or(|namespaces| namespaces.iter().any(|it| it == namespace)) {
            return known.to_vec();
        }
        if self.additions.replace(self.additions.get() + 1) >= MOST_NAMESPACES {
            let everywhere = self.select(reads, None).await;
            if everywhere.failures.is_empty() {
                return in_namespace(&everywhere.workloads, namespace).to_vec();
            }
        }
        read(reads, known, many_in(namespace), failures).await
    }
}

pub fn in_namespace<'a>(sorted: &'a [Rc<Workload>], namespace: &str) -> &'a [Rc<Workload>] {
    let start = sorted.partition_point(|it| it.id.namespace() < Some(namespace));
    let end = sorted.partition_point(|it| it.id.namespace() <= Some(namespace));
    sorted.get(start..end).unwrap_or_default()
}

fn many_in(namespace: &str) -> Vec<Source> {
    let sources = MANY.map(|resource| Source::in_namespace(resource, namespace));
    if is_dns_subdomain(namespace) { sources.into() } else { Vec::new() }
}

async fn read(
    reads: &CachedReads,
    known: &[Rc<Workload>],
    sources: Vec<Source>,
    failures: &mut Vec<Error>,
) -> Vec<Rc<Workload>> {
    let lists = futures::future::join_all(sources.into_iter().map(|it| reads.list(it, Workload::parse))).await;
    failures.extend(lists.iter().filter_map(|listing| listing.error.clone()));
    let mut kept = BTreeMap::<_, Vec<&Rc<Workload>>>::new();
    for workload in known.iter().chain(lists.iter().flat_map(|listing| &listing.objects)).filter(|one| !one.has_ended) {
        let (namespace, name) = (workload.id.namespace(), workload.id.name());
        let prefixes = name.match_indices('-').filter_map(|(end, _)| name.get(..end)).chain([name]);
        let mut parents = prefixes.filter_map(|prefix| kept.get(&(namespace, prefix))).flatten();
        let is_its_parent = |other: &Workload| {
            other.service_account == workload.service_account
                && (other.id.key() == workload.id.key() || !other.is_pod())
        };
        if !((workload.is_short_lived() || workload.is_pod()) && parents.any(|parent| is_its_parent(parent))) {
            kept.entry((namespace, name)).or_default().push(workload);
        }
    }
    let mut workloads: Vec<_> = kept.into_values().flatten().cloned().collect();
    workloads.retain(|workload| !workload.is_only_outrigger());
    workloads
}
