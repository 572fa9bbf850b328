//! What the Helm chart renders.

use std::{collections::BTreeMap, fs, path::Path};

use testkit::{
    CONTROLLERS, DEPLOYABLE, Value, json, overlay_namespace,
    tools::{self, of_kind},
};

const NAMESPACE: &str = "platform";

fn template(values: &Value) -> Result<Vec<Value>, String> {
    template_with(&["--namespace", NAMESPACE], values)
}

fn template_with(flags: &[&str], values: &Value) -> Result<Vec<Value>, String> {
    let args = [&["template", "outrigger", "charts/outrigger"], flags].concat();
    tools::helm(&args, Some(values)).map(|text| tools::yaml(&text))
}

fn containers(values: &Value) -> Vec<Value> {
    let objects = template(values).unwrap();
    of_kind(&objects, "Deployment").map(|it| it["spec"]["template"]["spec"]["containers"][0].clone()).collect()
}

fn default_values() -> Value {
    tools::yaml(&fs::read_to_string(tools::repo("charts/outrigger/values.yaml")).unwrap()).remove(0)
}

/// `job-ttl-ctl` is `jobTtlCtl`.
fn value_name(name: &str) -> String {
    let mut words = name.split('-');
    let first = words.next().unwrap().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
}

/// In the order in which a kustomization must list them.
fn components() -> Vec<String> {
    let folders = fs::read_dir(tools::repo("kustomize/components")).unwrap();
    let mut names: Vec<_> = folders.map(|folder| folder.unwrap().file_name().into_string().unwrap()).collect();
    names.sort_by_key(|name| (name == "single-namespace", name.clone()));
    names
}

/// The objects by kind and name, without what only Helm adds.
fn comparable(objects: Vec<Value>) -> BTreeMap<String, Value> {
    let without_helm = |mut object: Value| {
        let metadata = object["metadata"].as_object_mut().unwrap();
        for (field, keys) in [
            ("labels", &["/instance", "/managed-by", "/version", "helm.sh/chart"][..]),
            ("annotations", &["helm.sh/resource-policy", "/sync-options"]),
        ] {
            let map = metadata.entry(field).or_insert(json!({})).as_object_mut().unwrap();
            map.retain(|key, _| !keys.iter().any(|ending| key.ends_with(ending)));
        }
        if let Some(Value::Object(container)) = object.pointer_mut("/spec/template/spec/containers/0") {
            // The default for a tag that is not `latest`.
            container.entry("imagePullPolicy").or_insert(json!("IfNotPresent"));
            container.entry("env").or_insert(json!([])).as_array_mut().unwrap().sort_by_key(Value::to_string);
        }
        (format!("{} {}", object["kind"], object["metadata"]["name"]), object)
    };
    objects.into_iter().map(without_helm).collect()
}

fn assert_same_as_kustomize(controller: &str, components: &[&str]) {
    let mut own = json!({"enabled": true});
    for &component in components {
        own[value_name(component)] = if component == "monitoring" { json!({"enabled": true}) } else { json!(true) };
    }
    let advice = format!(
        "The chart and kustomize differ for {controller} with {components:?}. `make chart` copies kustomize/ into the chart. A \
         component's patches may append to a list (`op: add`, with a path that ends in /-) or merge into the Deployment. \
         For anything else, extend charts/outrigger/templates/_components.tpl. A new version also goes in Chart.yaml, and a \
         new value in values.schema.json."
    );
    let chart = template(&json!({value_name(controller): own})).unwrap_or_else(|error| panic!("{advice}\n{error}"));
    let folder = tools::kustomization(&format!("base/{controller}"), NAMESPACE, components);
    // The roles of a dry run need names of their own only with kustomize, because Helm refuses to take over an object.
    let rendered = json!(tools::render(folder.path())).to_string().replace("-dry-run\"", "\"");
    assert_same_objects(chart, serde_json::from_str(&rendered).unwrap(), &advice);
}

fn assert_same_objects(chart: Vec<Value>, kustomize: Vec<Value>, advice: &str) {
    let (chart, kustomize) = (comparable(chart), comparable(kustomize));
    assert_eq!(chart.keys().collect::<Vec<_>>(), kustomize.keys().collect::<Vec<_>>(), "{advice}");
    for (name, object) in &chart {
        assert!(*object == kustomize[name], "{advice}\nchart:     {object}\nkustomize: {}", kustomize[name]);
    }
}

#[test]
fn the_chart_renders_the_same_objects_as_kustomize() {
    let (values, components) = (default_values(), components());
    for controller in DEPLOYABLE {
        let has_value = |component: &&str| {
            [&values, &values[value_name(controller)]].iter().any(|values| values.get(value_name(component)).is_some())
        };
        let mut own: Vec<_> = components.iter().map(String::as_str).filter(has_value).collect();
        assert_same_as_kustomize(controller, &[]);
        assert_same_as_kustomize(controller, &own);
        if own.pop() == Some("single-namespace") {
            assert_same_as_kustomize(controller, &own);
        }
    }
}

#[test]
fn the_overlays_add_only_a_namespace_to_what_the_chart_renders() {
    let overlay = |name: &str| {
        let mut objects = tools::render(&tools::repo(&format!("kustomize/overlays/{name}")));
        objects.retain(|object| object["kind"] != "Namespace");
        objects
    };
    let advice = "The chart does not read kustomize/overlays/. Make the change in the base, or in a component.";
    let mut all = Vec::new();
    for controller in DEPLOYABLE {
        let values = json!({value_name(controller): {"enabled": true}});
        let chart = template_with(&["--namespace", &overlay_namespace(controller)], &values).unwrap();
        assert_same_objects(chart.clone(), overlay(controller), advice);
        all.extend(chart.into_iter().filter(|_| CONTROLLERS.contains(&controller)));
    }
    assert_same_objects(all, overlay("all"), advice);
}

#[test]
fn a_controllers_variables_add_to_the_shared_ones_and_win_by_name() {
    let variable = |name: &str, value: &str| json!({"name": name, "value": value});
    let (excluded, format) =
        (variable("OUTRIGGER_EXCLUDE_NAMESPACE", "prod"), variable("OUTRIGGER_LOG_FORMAT", "json"));
    let values = json!({
        "extraEnv": [excluded, variable("OUTRIGGER_LOG_FORMAT", "text")],
        "jobTtlCtl": {"enabled": true, "extraEnv": [format]},
    });
    assert_eq!(containers(&values)[0]["env"], json!([excluded, format]));
}

#[test]
fn null_removes_a_default_limit() {
    let (on, none) = (json!({"enabled": true}), json!({"limits": {"memory": null}}));
    let own = json!({"enabled": true, "resources": none});
    let limited = json!({"enabled": true, "resources": {"limits": {"memory": "1Gi"}}});
    for (values, expected) in [
        (json!({"jobTtlCtl": own, "netpolCtl": on}), [false, true]),
        (json!({"resources": none, "jobTtlCtl": on, "netpolCtl": limited}), [false, true]),
        (json!({"resources": limited["resources"], "jobTtlCtl": own, "netpolCtl": on}), [false, true]),
    ] {
        let containers = containers(&values);
        let has_limit = |container: &Value| container["resources"]["limits"].get("memory").is_some();
        assert_eq!(containers.iter().map(has_limit).collect::<Vec<_>>(), expected, "{values}");
        assert!(containers[0]["resources"]["requests"]["memory"].is_string());
    }
}

#[test]
fn naming_namespaces_turns_all_namespaces_off() {
    for (mut own, is_limited) in [
        (json!({"extraArgs": ["-n", "ci"]}), true),
        (json!({"extraArgs": ["-nci"]}), true),
        (json!({"extraArgs": ["--namespace", "ci"]}), true),
        (json!({"extraArgs": ["--namespace=ci,shop"], "allJobs": true}), true),
        (json!({"extraEnv": [{"name": "OUTRIGGER_NAMESPACE", "value": "ci"}]}), true),
        (json!({"extraArgs": ["--exclude-namespace=ci"]}), false),
    ] {
        own["enabled"] = true.into();
        let container = containers(&json!({"jobTtlCtl": own})).remove(0);
        assert_eq!(container["args"][2], if is_limited { "--all-namespaces=false" } else { "-A" }, "{own}");
    }
}

#[test]
fn high_availability_is_refused_before_kubernetes_1_26() {
    let values = json!({"highAvailability": true, "jobTtlCtl": {"enabled": true}});
    let error = template_with(&["--kube-version=1.25.16"], &values).unwrap_err();
    assert!(error.contains("highAvailability needs Kubernetes 1.26"), "{error}");
    template_with(&["--kube-version=1.26.0-eks-1"], &values).unwrap();
}

#[test]
fn every_component_has_a_value() {
    let values = default_values();
    for component in components() {
        let name = value_name(&component);
        let holders = CONTROLLERS.map(|controller| &values[value_name(controller)]);
        assert!(
            holders.iter().chain([&&values]).any(|holder| holder.get(&name).is_some()),
            "The component {component} has no value in the chart. Add `{name}: false` under its controller in \
             charts/outrigger/values.yaml, and `\"{name}\": {{\"type\": \"boolean\"}}` under it in values.schema.json."
        );
    }
}

#[test]
fn the_chart_has_a_current_copy_of_the_manifests_and_no_symbolic_link() {
    let contents = |root: &str| -> BTreeMap<_, _> {
        let root = tools::repo(root);
        let files = ["base", "components", "dashboard"].into_iter().flat_map(|it| tools::files_in(&root.join(it)));
        files.map(|file| (file.strip_prefix(&root).unwrap().to_owned(), fs::read(&file).unwrap())).collect()
    };
    assert!(contents("charts/outrigger/kustomize") == contents("kustomize"), "run `make chart`");
    let chart = tools::repo("charts/outrigger");
    for file in tools::files_in(&chart) {
        assert!(!file.ancestors().take_while(|path| *path != chart).any(Path::is_symlink), "Flux drops {file:?}");
    }
}

#[test]
fn an_umbrella_chart_may_pass_enabled_and_the_settings_reach_their_config_map() {
    let config = json!({"ignore": [{"namespace": "legacy", "note": "Retired", "until": "2027-03-31"}]});
    let objects = template(&json!({"enabled": true, "outrigger": {"enabled": true, "config": config}})).unwrap();
    let file = of_kind(&objects, "ConfigMap").next().unwrap()["data"]["outrigger.yaml"].as_str().unwrap();
    assert_eq!(tools::yaml(file), [config]);
}

#[test]
fn nothing_is_installed_until_it_is_enabled() {
    assert_eq!(template(&json!({})).unwrap(), [Value::Null; 0]);
}

#[test]
fn a_misspelt_or_misplaced_value_is_refused_by_name() {
    let values = json!({
        "jobTTLCtl": {"enabled": true},
        "jobTtlCtl": {"dryrun": true, "dryRun": "false", "resources": {"limits": {"memroy": "1Gi"}}},
        "netpolCtl": {"singleNamespace": true},
        "image": {"repository": "registry.example.com"},
        "imagePullSecrets": ["registry-credentials"],
    });
    let error = template(&values).unwrap_err();
    for word in ["jobTTLCtl", "dryrun", "/dryRun", "memroy", "singleNamespace", "repository", "imagePullSecrets"] {
        assert!(error.contains(word), "{word}: {error}");
    }
}

#[test]
fn shared_values_reach_every_pod_unless_a_controller_overrides_them() {
    let digest = format!("sha256:{}", "0".repeat(64));
    let scheduling = json!({
        "imagePullSecrets": [{"name": "registry-credentials"}],
        "nodeSelector": {"pool": "system"},
        "tolerations": [{"key": "system", "operator": "Exists"}],
        "affinity": {"nodeAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": []}},
        "priorityClassName": "platform",
    });
    let mut values = json!({
        "image": {"registry": "registry.example.com/platform", "tag": "next"},
        "dryRun": true,
        "podLabels": {"team": "platform", "app.kubernetes.io/name": "other"},
        "monitoring": {"enabled": true, "labels": {"release": "stack"}, "prometheus": {"serviceAccount": ""}},
        "dashboard": {"enabled": true},
        "crds": {"install": false},
        "jobTtlCtl": {
            "enabled": true, "dryRun": false, "tolerations": [], "image": {"digest": digest},
            "extraArgs": ["--keep-failed=7d"], "resources": {"limits": {"memory": "1Gi"}},
        },
        "netpolCtl": {"enabled": true},
    });
    values.as_object_mut().unwrap().extend(scheduling.as_object().unwrap().clone());
    let objects = template(&values).unwrap();
    let pods: Vec<_> = of_kind(&objects, "Deployment").map(|deployment| &deployment["spec"]["template"]).collect();
    let [jobs, policies] = pods[..] else { panic!("{pods:?}") };

    for (field, value) in scheduling.as_object().unwrap() {
        assert_eq!(policies["spec"][field], *value);
        assert_eq!(jobs["spec"].get(field), Some(value).filter(|_| field != "tolerations"));
    }
    assert_eq!(jobs["metadata"]["labels"]["team"], "platform");
    assert_eq!(jobs["metadata"]["labels"]["app.kubernetes.io/name"], "job-ttl-ctl");

    let [jobs, policies] = [jobs, policies].map(|pod| &pod["spec"]["containers"][0]);
    assert_eq!(jobs["image"], format!("registry.example.com/platform/job-ttl-ctl:next@{digest}"));
    assert_eq!(policies["image"], "registry.example.com/platform/netpol-ctl:next");
    assert_eq!(jobs["args"].as_array().unwrap().last().unwrap(), "--keep-failed=7d");
    assert_eq!([jobs, policies].map(|container| container.to_string().contains("OUTRIGGER_DRY_RUN")), [false, true]);
    assert_eq!([jobs, policies].map(|container| container["resources"]["limits"]["memory"] == "1Gi"), [true, false]);
    assert!(jobs["resources"]["requests"]["cpu"].is_string());

    let selected = objects.iter().filter(|object| object["metadata"]["labels"]["release"] == "stack");
    assert_eq!(selected.count(), 4, "two ServiceMonitors and two PrometheusRules");
    assert!(!json!(objects).to_string().contains("job-ttl-ctl.prometheus"));
    assert_eq!(of_kind(&objects, "CustomResourceDefinition").count(), 0);
    let dashboard = tools::render(&tools::repo("kustomize/dashboard")).remove(0);
    assert_eq!(of_kind(&objects, "ConfigMap").next().unwrap()["data"], dashboard["data"]);
}
