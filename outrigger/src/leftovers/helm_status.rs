//! Helm releases whose last operation never ended. Only the labels of their Secrets are read.

use std::{collections::BTreeMap, time::Duration};

use jiff::Timestamp;
use outrigger_common::{Command, Diagnosis, Fix, Name, kinds::SECRETS, text::valid_name};

use super::{Leftover, Survey};
use crate::{reader::Object, reason::leftover::RELEASE_STUCK};

/// Nothing shows whether a client is still at work. Helm's timeout is five minutes, and users raise it.
const LONGEST_OPERATION: Duration = Duration::from_hours(1);

pub fn find(survey: &Survey) -> Vec<Leftover> {
    let mut releases = BTreeMap::<_, BTreeMap<u64, &Object>>::new();
    for secret in
        survey.objects.iter().filter(|it| it.id.resource().is(&SECRETS) && it.metadata.label("owner") == Some("helm"))
    {
        let number = secret.metadata.label("version").and_then(|version| version.parse().ok());
        if let Some((name, number)) = secret.metadata.label("name").zip(number) {
            releases.entry(Name { name: name.into(), ..secret.id.key().clone() }).or_default().insert(number, secret);
        }
    }
    releases.iter().filter_map(|(release, revisions)| stuck(survey, release, revisions)).map(Leftover::from).collect()
}

fn stuck(survey: &Survey, release: &Name, revisions: &BTreeMap<u64, &Object>) -> Option<Diagnosis> {
    let (Object { id, metadata, .. }, reader) = (revisions.last_key_value()?.1, survey.lookup.reader);
    let status = metadata.label("status").filter(|it| it.starts_with("pending-") || *it == "uninstalling")?;
    let time = |label| Timestamp::from_second(metadata.label(label)?.parse().ok()?).ok();
    let since = time("createdAt").max(time("modifiedAt")).or(metadata.creation_timestamp);
    if survey.may_be_in_progress(id, LONGEST_OPERATION, since) {
        return None;
    }
    let helm = |verb| Command::client("helm", &[verb, valid_name(&release.name)]);
    let last = |status| revisions.iter().rfind(|(_, secret)| secret.metadata.label("status") == Some(status));
    let deployed = last("deployed").or(last("superseded"));
    let fix = match deployed {
        _ if is_of_flux(survey, release) => {
            Fix::new("Flux manages this release, so resolve what its HelmRelease reports.")
        }
        _ if status == "uninstalling" => Fix::new("Uninstall it again. If that fails too, --debug shows the cause:")
            .run(helm("uninstall").in_namespace(id.namespace())),
        Some((number, _)) => {
            RELEASE_STUCK.fix().run(helm("rollback").args(&[number.to_string()]).in_namespace(id.namespace()))
        }
        None => Fix::new(
            "No revision of it was ever deployed. Uninstall it, which deletes all that it has installed, and \
             install it again. To see its revisions:",
        )
        .inspect(helm("history").in_namespace(id.namespace())),
    };
    let age = since.map(|time| format!(" for {}", reader.since(time))).unwrap_or_default();
    let state = format!("the Helm release {} has been {status}{age}, so Helm refuses to upgrade it", release.name);
    Some(Diagnosis::new(id, RELEASE_STUCK, state).since(since).fix(fix))
}

fn is_of_flux(survey: &Survey, release: &Name) -> bool {
    survey.objects.iter().any(|object| {
        let is_its_source = object.id.resource().group == "helm.toolkit.fluxcd.io" && object.id.key() == release;
        // Flux can store a release beside its HelmRelease, and install it elsewhere.
        let is_its_member = object.metadata.label("helm.toolkit.fluxcd.io/namespace").zip(object.metadata.release());
        is_its_source
            || is_its_member.is_some_and(|(home, it)| {
                it == *release || (it.name == release.name && release.namespace.as_deref() == Some(home))
            })
    })
}
