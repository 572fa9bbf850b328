//! The ValidatingAdmissionPolicies that see a write. Only the API server can evaluate their expressions.

use std::rc::Rc;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use outrigger_common::{
    Command, Diagnosis, Name, ObjectRef, Resource, Source,
    kinds::{
        or_default,
        webhook::{Operation, Request, Required, Rule, Scope, selects},
    },
};
use serde::{Deserialize, de::IgnoredAny};
use serde_json::json;

use super::{applies, reason};
use crate::{
    label::{full_label, label},
    lookup::Lookup,
    reader::Object,
};

const GROUP: &str = "admissionregistration.k8s.io";
pub const POLICIES: Resource = Resource::new(GROUP, "v1", "ValidatingAdmissionPolicy", "validatingadmissionpolicies");
pub const BINDINGS: Resource =
    Resource::new(GROUP, "v1", "ValidatingAdmissionPolicyBinding", "validatingadmissionpolicybindings");

/// A policy or a binding.
#[derive(Deserialize)]
struct Wire {
    #[serde(default)]
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    #[serde(alias = "matchConstraints", deserialize_with = "or_default")]
    match_resources: Matches,
    failure_policy: Option<String>,
    param_kind: Option<ParamKind>,
    policy_name: String,
    param_ref: Option<ParamRef>,
    #[serde(deserialize_with = "or_default")]
    validation_actions: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Matches {
    match_policy: Option<String>,
    namespace_selector: LabelSelector,
    object_selector: LabelSelector,
    resource_rules: Vec<Rule>,
    exclude_resource_rules: Vec<Rule>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ParamKind {
    api_version: String,
    kind: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ParamRef {
    name: Option<String>,
    namespace: Option<String>,
    selector: LabelSelector,
    parameter_not_found_action: Option<String>,
}

struct Bound {
    policy: Rc<Object<Wire>>,
    binding: Rc<Object<Wire>>,
    /// Whether both are known to apply.
    is_certain: bool,
}

pub async fn that_may_deny(lookup: &Lookup<'_>, object: &Object, operation: Operation) -> Vec<String> {
    let mut bound = bound(lookup, object, operation).await;
    bound.retain(|it| it.binding.fields.spec.validation_actions.iter().any(|action| action == "Deny"));
    let mut names: Vec<_> = bound.iter().map(|it| label(&it.policy.id)).collect();
    names.sort();
    names.dedup();
    names
}

/// The API server looks for the parameter before it evaluates `matchConditions`, and whatever the binding's actions are.
pub async fn without_parameter(lookup: &Lookup<'_>, object: &Object, operation: Operation) -> Vec<Diagnosis> {
    let mut diagnoses = Vec::new();
    for Bound { policy, binding, is_certain } in bound(lookup, object, operation).await {
        let (Some(kind), Some(reference)) = (&policy.fields.spec.param_kind, &binding.fields.spec.param_ref) else {
            continue;
        };
        let denies = reference.parameter_not_found_action.as_deref() != Some("Allow")
            && policy.fields.spec.failure_policy.as_deref() != Some("Ignore");
        if is_certain
            && denies
            && let Some(missing) = missing_parameter(lookup, kind, reference, &object.id).await
        {
            let action = |action| {
                Command::patch(&binding.id, &json!({"spec": {"paramRef": {"parameterNotFoundAction": action}}}))
            };
            let fix = reason::PARAMETER_MISSING
                .fix()
                .note("Or let the binding admit every request for which it has no parameter, in any namespace:")
                .run(action("Allow"))
                .note("To undo that afterwards:")
                .run(action("Deny"));
            let state = format!(
                "denies each {}, because the parameter of {} is missing",
                operation.as_str(),
                label(&policy.id)
            );
            diagnoses.push(Diagnosis::new(&binding.id, reason::PARAMETER_MISSING, state).evidence([missing]).fix(fix));
        }
    }
    diagnoses
}

/// A sentence, if the parameter is known not to exist.
async fn missing_parameter(
    lookup: &Lookup<'_>,
    kind: &ParamKind,
    reference: &ParamRef,
    object: &ObjectRef,
) -> Option<String> {
    let group = kind.api_version.split_once('/').map_or("", |(group, _)| group);
    let mut resources = lookup.reader.discovery.resources.iter();
    let served = resources.find(|it| it.resource.group == group && it.resource.kind == kind.kind)?;
    let namespace = if served.namespaced { Some(reference.namespace.as_deref().or(object.namespace())?) } else { None };
    let resource = served.resource.clone().metadata_only();
    let Some(name) = &reference.name else {
        let listing = lookup.listing::<IgnoredAny>(Source::within(resource, namespace)).await;
        let is_selected = |it: &Rc<Object>| selects(&reference.selector, Some(&it.metadata.labels)) == Some(true);
        let is_missing = listing.error.is_none() && !listing.objects.iter().any(is_selected);
        return is_missing.then(|| format!("No {} matches its paramRef.selector.", kind.kind));
    };
    let parameter =
        ObjectRef::named(resource, Name { namespace: namespace.map(Into::into), name: name.as_str().into() });
    (!lookup.exists(&parameter).await?).then(|| format!("{} does not exist.", full_label(&parameter)))
}

async fn bound(lookup: &Lookup<'_>, object: &Object, operation: Operation) -> Vec<Bound> {
    let mut bound = Vec::new();
    for binding in lookup.list::<Wire>(Source::all(BINDINGS)).await {
        let policies = lookup.listing::<Wire>(Source::all(POLICIES)).await;
        let Some(policy) = policies.objects.iter().find(|it| it.id.name() == binding.fields.spec.policy_name) else {
            continue;
        };
        let (constraints, narrower) = (&policy.fields.spec.match_resources, &binding.fields.spec.match_resources);
        let includes = |matches: &Matches, request: Request| {
            matches.includes(request, object.id.name(), &constraints.resource_rules)
        };
        let by_policy = applies(lookup, object, operation, |request| includes(constraints, request)).await;
        if by_policy != Required::No {
            let by_binding = applies(lookup, object, operation, |request| includes(narrower, request)).await;
            let is_certain = [by_policy, by_binding] == [Required::Yes; 2];
            bound.extend((by_binding != Required::No).then(|| Bound {
                policy: policy.clone(),
                binding: binding.clone(),
                is_certain,
            }));
        }
    }
    bound
}

impl Matches {
    /// A binding without rules has those of its policy.
    fn includes(&self, request: Request, name: &str, of_policy: &[Rule]) -> Required {
        let has_name = |rule: &&Rule| rule.resource_names.is_empty() || rule.resource_names.iter().any(|it| it == name);
        if self.exclude_resource_rules.iter().filter(has_name).any(|rule| rule.matches(request)) {
            return Required::No;
        }
        let rules = if self.resource_rules.is_empty() { of_policy } else { &self.resource_rules };
        let scope = Scope {
            rules: rules.iter().filter(has_name).collect(),
            match_policy: self.match_policy.as_deref(),
            namespace_selector: &self.namespace_selector,
            object_selector: &self.object_selector,
            has_match_conditions: false,
        };
        scope.includes(request)
    }
}
