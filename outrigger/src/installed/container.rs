//! Which containers run a controller, and what the kubelet starts them with.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{ConfigMap, Container, EnvVar, PodTemplateSpec};
use outrigger_common::{Connection, Name, ObjectRef, Source, Variables, kinds::CONFIG_MAPS};

use super::CONTROLLERS;

const PREFIX: &str = "OUTRIGGER_";

pub struct Invocation {
    pub arguments: Vec<String>,
    pub variables: Variables,
}

/// The containers of a pod that run a controller, with that controller's name.
pub fn controllers(pod: &PodTemplateSpec) -> impl Iterator<Item = (&'static str, &Container)> {
    let label = pod.metadata.as_ref().and_then(|metadata| metadata.labels.as_ref()?.get("app.kubernetes.io/name"));
    let containers =
        pod.spec.iter().flat_map(|spec| spec.containers.iter().chain(spec.init_containers.iter().flatten()));
    let running = containers.filter(|container| {
        !arguments(container).take_while(|word| *word != "run").any(|word| word == "check" || word == "unhold")
    });
    running.filter_map(move |container| {
        let image = container.image.as_deref().and_then(|image| image.rsplit('/').next()?.split([':', '@']).next());
        let program = container.command.iter().flatten().next().map(String::as_str);
        // The bases and the chart call the container `controller`, whatever its image is called.
        let name = if container.name == "controller" { label } else { Some(&container.name) };
        let names = [image, program, name.map(String::as_str)];
        let controller = CONTROLLERS.into_iter().find(|it| names.iter().flatten().any(|name| name.ends_with(it)))?;
        Some((controller, container))
    })
}

fn arguments(container: &Container) -> impl Iterator<Item = &String> {
    container.command.iter().flatten().skip(1).chain(container.args.iter().flatten())
}

impl Invocation {
    /// Fails if a flag may come from something that we don't read, such as a Secret.
    pub async fn of(container: &Container, workload: &ObjectRef, connection: &Connection) -> Result<Self, String> {
        let namespace = workload.namespace().unwrap_or_default();
        let mut values = BTreeMap::new();
        for source in container.env_from.iter().flatten() {
            let reference = source.config_map_ref.as_ref().ok_or("it takes variables from a Secret")?;
            let data = config_map(connection, namespace, &reference.name, reference.optional).await?;
            let prefix = source.prefix.as_deref().unwrap_or_default();
            values.extend(data.into_iter().map(|(key, value)| (format!("{prefix}{key}"), value)));
        }
        for variable in container.env.iter().flatten() {
            match value_of(variable, &values, namespace, connection).await {
                Ok(value) => values.extend(value.map(|value| (variable.name.clone(), value))),
                Err(why) if variable.name.starts_with(PREFIX) => return Err(why),
                Err(_) => drop(values.remove(&variable.name)),
            }
        }
        let mut arguments = arguments(container).map(|word| expand(word, &values)).collect::<Result<Vec<_>, _>>()?;
        if arguments.is_empty() {
            // The image's CMD.
            arguments.push("run".to_owned());
        }
        Ok(Self { arguments, variables: values.into_iter().map(|(name, value)| (name, value.into())).collect() })
    }
}

/// `None` if an optional key is missing, so that the variable is not set.
async fn value_of(
    variable: &EnvVar,
    earlier: &BTreeMap<String, String>,
    namespace: &str,
    connection: &Connection,
) -> Result<Option<String>, String> {
    let Some(source) = &variable.value_from else {
        return expand(variable.value.as_deref().unwrap_or_default(), earlier).map(Some);
    };
    match (&source.field_ref, &source.config_map_key_ref) {
        (Some(field), _) if field.field_path == "metadata.namespace" => Ok(Some(namespace.to_owned())),
        (_, Some(key)) => Ok(config_map(connection, namespace, &key.name, key.optional).await?.remove(&key.key)),
        _ => Err(format!("the value of {} is not in the workload or in a ConfigMap", variable.name)),
    }
}

/// Replaces each `$(NAME)`, as the kubelet does.
fn expand(text: &str, values: &BTreeMap<String, String>) -> Result<String, String> {
    let mut parts = text.split("$(");
    let first = parts.next().unwrap_or_default().to_owned();
    parts.try_fold(first, |expanded, part| {
        let (name, rest) = part.split_once(')').unwrap_or((part, ""));
        let value = values.get(name).ok_or_else(|| format!("the value of {name} is unknown"))?;
        Ok(expanded + value + rest)
    })
}

async fn config_map(
    connection: &Connection,
    namespace: &str,
    name: &str,
    optional: Option<bool>,
) -> Result<BTreeMap<String, String>, String> {
    let (source, mut found) = (Source::one(CONFIG_MAPS, Name::namespaced(namespace, name)), None);
    let read = connection.read_json(&source, |_, json| found = serde_json::from_str::<ConfigMap>(json).ok()).await;
    match (read, found) {
        (Ok(()), Some(config_map)) => Ok(config_map.data.unwrap_or_default()),
        (Ok(()), None) if optional == Some(true) => Ok(BTreeMap::new()),
        _ => Err(format!("it takes variables from the ConfigMap {name}, which could not be read")),
    }
}
