//! What a file holds, as far as its path tells.

use super::kinds::{self, GroupResource};

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Place<'a> {
    /// A collector wrote objects of one resource here. `root` is the path up to the collector's own folders.
    Collected { root: &'a str, resource: GroupResource, namespace: Option<&'a str>, form: Form },
    /// A support bundle's record of the custom resources that it could not list.
    CustomResourceErrors,
    /// The same for one built-in resource.
    Errors(GroupResource),
    /// Only the content can tell.
    Unknown,
}

/// How much of a resource a file holds, in its namespace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// Every object. The file is there even if it has none.
    List,
    /// One object. A collector writes no such file for a resource that has no objects.
    Single,
    /// The objects that someone chose to print.
    Selection,
}

pub(crate) const BUNDLE_FOLDER: &str = "cluster-resources/";

/// Each folder above `path`, from the outermost, and the rest of the path.
pub(crate) fn splits(path: &str) -> impl Iterator<Item = (&str, &str)> {
    let starts = std::iter::once(0).chain(path.match_indices('/').map(|(slash, _)| slash + 1));
    starts.filter_map(|start| path.split_at_checked(start))
}

pub(crate) fn place(path: &str) -> Place<'_> {
    let found = splits(path).find_map(|(root, rest)| {
        let (stem, extension) = rest.rsplit_once('.')?;
        let parts: Vec<_> = stem.split('/').collect();
        if parts == ["cluster-resources", "custom-resources", "custom-resources-errors"] {
            return Some(Place::CustomResourceErrors);
        }
        if let ["cluster-resources", name] = parts[..]
            && let Some(resource) = name.strip_suffix("-errors").and_then(built_in_by_bundle_name)
        {
            return Some(Place::Errors(resource));
        }
        let (resource, namespace, form) = match parts.as_slice() {
            ["cluster-resources", rest @ ..] => support_bundle(rest),
            _ if extension == "yaml" => must_gather(&parts),
            _ => None,
        }?;
        Some(Place::Collected { root, resource, namespace, form })
    });
    found.unwrap_or(Place::Unknown)
}

/// Whether a path below a collector's root is a second copy of a pod, or a record of the collector's own.
pub(crate) fn is_of_no_use(path: &str) -> bool {
    let parts: Vec<_> = path.split('/').collect();
    matches!(parts[..], ["namespaces", _, "pods", _, _, ..] | ["cluster-resources", ..])
}

type Holding<'a> = Option<(GroupResource, Option<&'a str>, Form)>;

/// `oc adm must-gather` and `oc adm inspect`.
fn must_gather<'a>(parts: &[&'a str]) -> Holding<'a> {
    let resource = |group: &str, plural| match group {
        "core" => Some(GroupResource::new("", plural)),
        _ => kinds::is_group(group).then(|| GroupResource::new(group, plural)),
    };
    Some(match *parts {
        ["namespaces", namespace, name] if name == namespace => (GroupResource::namespaces(), None, Form::Single),
        ["namespaces", namespace, group, plural] => (resource(group, plural)?, Some(namespace), Form::List),
        ["namespaces", namespace, group, plural, _] => (resource(group, plural)?, Some(namespace), Form::Single),
        ["cluster-scoped-resources", group, plural] => (resource(group, plural)?, None, Form::List),
        ["cluster-scoped-resources", group, plural, _] => (resource(group, plural)?, None, Form::Single),
        // compliance-operator's image.
        [namespace, name, "get"] if name.contains('.') => (GroupResource::parse(name), Some(namespace), Form::List),
        [namespace, plural, "get"] => (kinds::built_in_by_plural(plural)?, Some(namespace), Form::List),
        _ => return None,
    })
}

/// troubleshoot.sh, below `cluster-resources/`.
fn support_bundle<'a>(parts: &[&'a str]) -> Holding<'a> {
    let (resource, namespace) = match *parts {
        ["custom-resources", crd] => (GroupResource::parse(crd), None),
        ["custom-resources", crd, namespace] => (GroupResource::parse(crd), Some(namespace)),
        [name] => (built_in_by_bundle_name(name)?, None),
        [name, namespace] => (built_in_by_bundle_name(name)?, Some(namespace)),
        _ => return None,
    };
    Some((resource, namespace, Form::List))
}

fn built_in_by_bundle_name(name: &str) -> Option<GroupResource> {
    let plural = name.replace('-', "").to_ascii_lowercase();
    kinds::built_in_by_plural(match plural.as_str() {
        "ingress" => "ingresses",
        "networkpolicy" => "networkpolicies",
        "pvcs" => "persistentvolumeclaims",
        "pvs" => "persistentvolumes",
        "resourcequota" => "resourcequotas",
        plural => plural,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_tells_the_resource_the_namespace_and_the_form() {
        let cases = [
            ("mg/image/namespaces/shop/shop.yaml", "mg/image/ namespaces - Single"),
            ("namespaces/shop/batch/jobs.yaml", " jobs.batch shop List"),
            ("namespaces/namespaces/core/pods.yaml", " pods namespaces List"),
            (
                "namespaces/a/operators.coreos.com/subscriptions/b.v1.yaml",
                " subscriptions.operators.coreos.com a Single",
            ),
            ("mg/cluster-scoped-resources/core/nodes/one.yaml", "mg/ nodes - Single"),
            ("mg/cluster-scoped-resources/config.openshift.io/nodes.yaml", "mg/ nodes.config.openshift.io - List"),
            (
                "mg/shop/compliancescans.compliance.openshift.io/get.yaml",
                "mg/ compliancescans.compliance.openshift.io shop List",
            ),
            ("mg/shop/pods/get.yaml", "mg/ pods shop List"),
            ("b/cluster-resources/network-policy/shop.json", "b/ networkpolicies.networking.k8s.io shop List"),
            (
                "b/cluster-resources/custom-resource-definitions.json",
                "b/ customresourcedefinitions.apiextensions.k8s.io - List",
            ),
            ("b/cluster-resources/custom-resources/things.example.com.yaml", "b/ things.example.com - List"),
            ("b/cluster-resources/custom-resources/custom-resources-errors.json", "CustomResourceErrors"),
            ("b/cluster-resources/jobs-errors.json", "errors of jobs.batch"),
            ("b/cluster-resources/auth-cani-list/shop.json", "Unknown"),
            ("namespaces/shop/pods/web/web.yaml", "Unknown"),
            ("namespaces/shop/workloads/all.yaml", "Unknown"),
            ("jobs.yaml", "Unknown"),
        ];
        for (path, expected) in cases {
            let told = match place(path) {
                Place::Collected { root, resource, namespace, form } => {
                    format!("{root} {resource} {} {form:?}", namespace.unwrap_or("-"))
                }
                Place::Errors(resource) => format!("errors of {resource}"),
                other => format!("{other:?}"),
            };
            assert_eq!(told, expected, "{path}");
        }
    }
}
