//! What is left of an install in the cluster now.

use std::{collections::BTreeSet, rc::Rc};

use finalizer_guard::owner::State;
use outrigger_common::{
    Error, Name, Source,
    kinds::{PODS, SECRETS},
    text::valid_name,
};
use serde::de::IgnoredAny;

use super::install::{Entry, Install, Pods, complete, live};
use crate::{
    callers::Caller,
    lookup::Lookup,
    owner,
    reader::{Object, Reader},
    service::{self, Backend},
};

impl Install {
    pub async fn instances(&self, reader: &Reader) -> Result<Vec<Rc<Object>>, Error> {
        let mut all = Vec::new();
        for crd in self.crds.values() {
            all.extend(crd.instances.list(reader).await?);
        }
        Ok(all)
    }

    /// Each object that has one of the operator's finalizers, and that finalizer. The operator may have added one since
    /// the survey, which shows once it has gone.
    pub async fn held(&self, reader: &Reader) -> Result<Vec<(Rc<Object>, String)>, Error> {
        let own: BTreeSet<_> = self.crds.values().map(|crd| &crd.instances).collect();
        let mut held = Vec::new();
        for resource in
            self.finalizers.iter().map(|it| &it.resource).chain(own.iter().copied()).collect::<BTreeSet<_>>()
        {
            for object in resource.list(reader).await? {
                for name in owner::finalizers(&object) {
                    let known = self.finalizers.iter().find(|it| it.resource == *resource && it.name == name);
                    let is_known = known.is_some_and(|it| own.contains(resource) || it.uids.contains(object.id.uid()));
                    let may_be_new =
                        known.is_some() || (own.contains(resource) && is_named_after(name, &resource.resource().group));
                    if is_known || (may_be_new && owner::find(reader, &object, name).await.state == State::Missing) {
                        held.push((object.clone(), name.to_owned()));
                    }
                }
            }
        }
        Ok(held)
    }

    /// What was deleted, or is the operator's, and has not gone yet.
    pub async fn terminating(&self, reader: &Reader) -> Result<Vec<Rc<Object>>, Error> {
        let entries = self.parts.iter().chain(&self.callers).chain(self.crds.values().map(|crd| &crd.entry));
        let mut all = [live(reader, entries).await?, self.instances(reader).await?].concat();
        all.extend(self.held(reader).await?.into_iter().map(|(object, _)| object));
        for (resource, uids) in &self.deleted {
            all.extend(resource.list(reader).await?.into_iter().filter(|object| uids.contains(object.id.uid())));
        }
        let mut seen = BTreeSet::new();
        all.retain(|object| object.id.is_terminating() && seen.insert(object.id.uid().to_owned()));
        Ok(all)
    }

    /// Whether Helm was interrupted while it removed the release.
    pub async fn is_half_uninstalled(&self, reader: &Reader) -> bool {
        let Some(Name { namespace, name }) = self.installer.release() else { return false };
        let records = Source::within(SECRETS.metadata_only(), namespace.as_deref());
        let records = records.labelled(format!("owner=helm,name={},status=uninstalling", valid_name(&name)));
        !reader.list::<IgnoredAny>(records).await.objects.is_empty()
    }

    /// The operator may have created one of them again. That one counts too, once its server has stopped.
    pub async fn live_callers(&self, reader: &Reader) -> Result<Vec<Rc<Object>>, Error> {
        let (lookup, mut found) = (Lookup::of_cluster(reader), Vec::new());
        for entry in &self.callers {
            let id = entry.id();
            let Some(caller) = reader.get::<Caller>(id.resource(), id.key().clone()).await? else { continue };
            let mut is_dead = caller.fields.services().count() >= caller.fields.webhooks.len().max(1);
            for (service, _) in caller.fields.services().filter(|_| caller.id.uid() != entry.uid) {
                is_dead &= service::backend(&lookup, Some(service)).await != Backend::MayAnswer;
            }
            found.extend(live(reader, is_dead.then(|| Entry::from(&caller.id)).as_ref()).await?);
        }
        Ok(found)
    }

    /// The workloads, and their pods.
    pub async fn running(&self, reader: &Reader) -> Result<Vec<Rc<Object>>, Error> {
        let mut running = live(reader, &self.workloads).await?;
        for Pods { namespace, prefix, labels } in &self.pods {
            let pods = complete(&*reader.list(Source::in_namespace(PODS.metadata_only(), &**namespace)).await)?;
            let has_labels = |pod: &Object| labels.iter().all(|(key, value)| pod.metadata.label(key) == Some(value));
            running.extend(pods.into_iter().filter(|pod| pod.id.name().starts_with(prefix) && has_labels(pod)));
        }
        Ok(running)
    }

    /// Whether a part that is left shows that a person has not removed the operator yet. Helm may keep some parts, and
    /// a person may choose to.
    pub fn must_go(&self, part: &Object) -> bool {
        let is_workload = self.workloads.iter().any(|workload| workload.uid == part.id.uid());
        is_workload || (self.installer.release().is_some() && part.metadata.annotations.resource_policy.is_none())
    }
}

/// A name without a domain, such as `redisFinalizer`, is that of the resource's own controller.
pub fn is_named_after(finalizer: &str, group: &str) -> bool {
    let domain = finalizer.split('/').next().unwrap_or_default();
    is_within(domain, group) || is_within(group, domain) || !finalizer.contains(['.', '/'])
}

pub fn is_within(name: &str, domain: &str) -> bool {
    domain.contains('.') && name.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}
