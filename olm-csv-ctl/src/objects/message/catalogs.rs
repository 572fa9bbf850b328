//! Reads which catalogs an `ErrorPreventedResolution` message blames. The wording depends on OLM's version.

use outrigger_common::Name;

pub fn unreachable_catalogs(message: &str) -> Vec<Name> {
    let after = |prefix| message.split(prefix).skip(1).filter_map(|rest| rest.split_once(':')?.0.split_once('/'));
    let newer = after("error using catalogsource ");
    let older = after("failed to populate resolver cache from source ").map(|(name, namespace)| (namespace, name));
    newer.chain(older).map(|(namespace, name)| Name::namespaced(namespace, name)).collect()
}
