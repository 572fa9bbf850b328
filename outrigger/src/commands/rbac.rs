//! `outrigger rbac`

use std::{
    collections::BTreeMap,
    io::{self, Write},
    time::Duration,
};

use k8s_openapi::api::rbac::v1::{ClusterRole, PolicyRule};
use kube::api::ObjectMeta;
use outrigger_common::{Connection, Fatal, Resource, manifest, text};

use crate::{contexts::ConnectionFlags, discovery::Discovery, fleet};

pub const EXAMPLES: &str = "\
Examples:
  outrigger rbac | kubectl apply -f -
  kubectl create clusterrolebinding outrigger --clusterrole outrigger --serviceaccount ci:outrigger";

/// These resources contain credentials.
const CREDENTIALS: [(&str, &str); 5] = [
    ("", "secrets"),
    ("oauth.openshift.io", "oauthaccesstokens"),
    ("oauth.openshift.io", "oauthauthorizetokens"),
    ("oauth.openshift.io", "oauthclients"),
    ("oauth.openshift.io", "useroauthaccesstokens"),
];

pub fn run(flags: &ConnectionFlags) -> Result<(), Fatal> {
    let target = flags.one_target()?;
    let rules = fleet::block_on(async { rules(&target.connect(Duration::from_secs(30)).await?).await })?;
    let metadata = ObjectMeta { name: Some("outrigger".to_owned()), ..ObjectMeta::default() };
    manifest::print(&ClusterRole { metadata, rules: Some(rules), aggregation_rule: None })
}

/// An object of any resource can be stuck, so there is a rule for each group. Subresources, such as
/// `pods/exec` and `nodes/proxy`, are never in it.
async fn rules(connection: &Connection) -> Result<Vec<PolicyRule>, Fatal> {
    let discovery = Discovery::read(connection).await?;
    for failure in &discovery.failures {
        let _ =
            writeln!(io::stderr(), "warning: the role may be incomplete: {}", text::printable(&failure.to_string()));
    }
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for served in discovery.resources.iter().filter(|served| served.supports("list")) {
        let Resource { group, plural, .. } = &served.resource;
        if !CREDENTIALS.contains(&(group, plural)) && plural != "*" && group != "*" {
            groups.entry(group.to_string()).or_default().push(plural.to_string());
        }
    }
    let rules = groups.into_iter().map(|(group, plurals)| PolicyRule {
        api_groups: Some(vec![group]),
        resources: Some(plurals),
        verbs: vec!["get".to_owned(), "list".to_owned()],
        ..PolicyRule::default()
    });
    Ok(rules.collect())
}
