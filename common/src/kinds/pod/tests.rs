//! The first problem of a pod, in words.

use serde_json::{Value, json};

use super::*;

fn container(name: &str, state: &Value) -> Value {
    json!({"name": name, "image": "shop/web:1", "state": state})
}

fn running(name: &str) -> Value {
    container(name, &json!({"running": {}}))
}

fn exited(name: &str, code: i32) -> Value {
    container(name, &json!({"terminated": {"exitCode": code}}))
}

fn waiting(name: &str, reason: &str) -> Value {
    container(name, &json!({"waiting": {"reason": reason}}))
}

fn killed(name: &str) -> Value {
    let mut status = waiting(name, "CrashLoopBackOff");
    status["restartCount"] = 3.into();
    status["lastState"] = json!({"terminated": {"exitCode": 137, "reason": "OOMKilled"}});
    status
}

#[test]
fn the_most_telling_problem_comes_first() {
    let spec = json!({
        "initContainers": [{"name": "proxy", "restartPolicy": "Always"}, {"name": "migrate"}],
        "containers": [{"name": "web", "resources": {"limits": {"memory": "64Mi"}}}, {"name": "agent"}],
    });
    let spec: Spec = serde_json::from_value(spec).unwrap();
    let started = || [running("proxy"), exited("migrate", 0)];
    let initializing = || [waiting("web", "PodInitializing"), waiting("agent", "PodInitializing")];
    let cases = [
        (started(), [running("web"), running("agent")], ""),
        (started(), [exited("web", 1), running("agent")], ""),
        ([running("proxy"), running("migrate")], initializing(), r#"has not finished init container "migrate""#),
        (
            [running("proxy"), killed("migrate")],
            initializing(),
            r#"keeps failing: after 3 restarts, init container "migrate" was OOMKilled"#,
        ),
        (
            [running("proxy"), waiting("migrate", "CreateContainerConfigError")],
            initializing(),
            r#"cannot create init container "migrate" (CreateContainerConfigError)"#,
        ),
        (
            [killed("proxy"), exited("migrate", 0)],
            [running("web"), running("agent")],
            r#"keeps failing: after 3 restarts, init container "proxy" was OOMKilled"#,
        ),
        (
            started(),
            [waiting("agent", "CrashLoopBackOff"), killed("web")],
            r#"keeps failing: after 3 restarts, container "web" was OOMKilled at its limit of 64Mi"#,
        ),
        (started(), [killed("web"), waiting("agent", "ErrImagePull")], "cannot pull shop/web:1"),
        (
            started(),
            [waiting("web", "ContainerCreating"), waiting("agent", "CreateContainerError")],
            r#"cannot create container "agent" (CreateContainerError)"#,
        ),
        (started(), [exited("web", 0), running("agent")], r#"still runs container "agent", although "web" has exited"#),
    ];
    for (init, containers, expected) in cases {
        let status = json!({"phase": "Running", "initContainerStatuses": init, "containerStatuses": containers});
        let found = problems(&spec, &serde_json::from_value(status).unwrap());
        assert_eq!(found.first().map(|(problem, _)| problem.to_string()).unwrap_or_default(), expected);
    }
}
