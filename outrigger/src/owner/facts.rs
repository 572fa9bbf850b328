//! Everything that is read to find one finalizer's owner.

use std::rc::Rc;

use jiff::Timestamp;
use k8s_openapi::api::rbac::v1::PolicyRule;
use outrigger_common::{Error, ObjectRef, kinds::is_built_in};

use super::{
    catalogue::{self, Operator},
    rbac::{self, Grant, Precision},
    records::{self, Definition, Lease, Managers},
    workload::{self, Workload},
};
use crate::reader::{Object, Reader};

pub struct Facts<'a> {
    pub object: &'a ObjectRef,
    pub finalizer: &'a str,
    pub now: Timestamp,
    pub managers: Managers,
    /// The operator that the catalogue has for this finalizer.
    pub operator: Option<&'static Operator>,
    pub workloads: Vec<Workload>,
    /// Who may update the object's resource.
    pub grants: Vec<Grant>,
    /// For a built-in resource, who may update the custom resources that the finalizer is named after.
    pub related_grants: Vec<Grant>,
    pub leases: Vec<Rc<Object<Lease>>>,
    pub crd: Option<Rc<Object<Definition>>>,
    pub csvs: Vec<(ObjectRef, Vec<String>)>,
    /// The lookups that failed.
    pub failures: Vec<Error>,
}

impl<'a> Facts<'a> {
    pub async fn read(reader: &Reader, object: &'a Object, finalizer: &'a str) -> Self {
        let (resource, mut failures) = (object.id.resource(), Vec::new());
        let known = catalogue::entry(resource, finalizer).or_else(|| catalogue::by_name(finalizer).next());
        let operator = known.map(|(operator, _)| operator);
        let is_related = |group: &String| {
            let listed = operator.iter().flat_map(|operator| &operator.finalizers).flat_map(|entry| entry.kinds.keys());
            let is_listed = listed.filter(|pattern| *pattern != "*").any(|pattern| catalogue::glob(pattern, group));
            !is_built_in(group) && (is_listed || is_named_after(finalizer, group))
        };
        let related = |rule: &PolicyRule| {
            let names_one = is_built_in(&resource.group) && rule.api_groups.iter().flatten().any(is_related);
            (names_one && rbac::may_write(rule)).then_some(Precision::NamesGroup)
        };
        let is_custom = !is_built_in(&resource.group);
        Self {
            object: &object.id,
            finalizer,
            now: reader.now,
            managers: records::managers(object, finalizer),
            operator,
            workloads: workload::all(reader, &mut failures).await,
            grants: rbac::grants(reader, |rule| rbac::precision(rule, resource), &mut failures).await,
            related_grants: rbac::grants(reader, related, &mut Vec::new()).await,
            leases: records::leases(reader, &mut failures).await,
            crd: if is_custom { records::definition(reader, resource, &mut failures).await } else { None },
            csvs: records::csvs(reader, resource, &mut failures).await,
            failures,
        }
    }
}

/// For example, `ceph.rook.io/protection` and `cephcluster.ceph.rook.io` are named after `ceph.rook.io`.
fn is_named_after(finalizer: &str, group: &str) -> bool {
    finalizer.starts_with(group) || finalizer.split_once('.').is_some_and(|(_, rest)| rest.starts_with(group))
}
