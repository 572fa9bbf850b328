//! The pinned binaries, and the checkout that holds them.

use std::{
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
};

use serde_json::Value;

/// A path inside the checkout.
pub fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("testkit is inside the workspace").join(path)
}

/// Where `hack/tools.sh` puts the Kubernetes version that `K8S` names, or the default one.
fn folder() -> PathBuf {
    let version = std::env::var("K8S").ok().filter(|version| !version.is_empty());
    repo(&version.map_or_else(|| ".tools".to_owned(), |version| format!(".tools/{version}")))
}

/// 34 for Kubernetes 1.34.
pub fn minor_version() -> u32 {
    let pins = std::fs::read_to_string(folder().join("pins")).expect("run `make test`, or hack/tools.sh first");
    pins.split('.').nth(1).and_then(|minor| minor.parse().ok()).expect("the pins start with the Kubernetes version")
}

/// A `PATH` that has only the pinned binaries.
pub fn path() -> String {
    folder().join("bin").display().to_string()
}

/// A command for one of the pinned binaries, which sees nothing of the user's environment.
pub fn command(name: &str) -> Command {
    let path = folder().join("bin").join(name);
    assert!(path.exists(), "{} is missing: run `make test`, or hack/tools.sh first", path.display());
    let mut command = Command::new(path);
    command.env_clear();
    command
}

/// Runs `command` to its end, with `input` on its standard input.
pub fn output(command: &mut Command, input: &[u8]) -> Output {
    let spawned = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
    let mut stdin = child.stdin.take().expect("piped above");
    std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().expect("the child can be awaited")
    })
}

/// The standard output of `command`, or its standard error if it fails.
pub fn stdout(command: &mut Command, input: &str) -> Result<String, String> {
    let Output { status, stdout, stderr } = output(command, input.as_bytes());
    let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
    if status.success() { Ok(text(stdout)) } else { Err(format!("{command:?}: {status}: {}", text(stderr))) }
}

/// The objects in a YAML text.
pub fn yaml(text: &str) -> Vec<Value> {
    serde_saphyr::read(&mut text.as_bytes())
        .collect::<Result<_, _>>()
        .unwrap_or_else(|error| panic!("bad YAML: {error}"))
}

/// A binary of the workspace, for a test of another member. `make` builds them all first.
pub fn built(name: &str) -> PathBuf {
    let test = std::env::current_exe().expect("the test knows its path");
    let path = test.ancestors().nth(2).expect("tests run from target/<profile>/deps").join(name);
    assert!(path.exists(), "{} is missing: run `make quick`, or `cargo build --workspace` first", path.display());
    path
}

/// Renders a kustomization.
pub fn render(folder: &Path) -> Vec<Value> {
    yaml(&stdout(command("kustomize").arg("build").arg(folder), "").unwrap_or_else(|error| panic!("{error}")))
}

/// Runs helm with a values file, and with a home folder of its own.
pub fn helm(args: &[&str], values: Option<&Value>) -> Result<String, String> {
    let home = tempfile::tempdir().expect("a temporary folder");
    let mut helm = command("helm");
    helm.env("HOME", home.path()).current_dir(repo("")).args(args).args(values.map(|_| "--values=-"));
    stdout(&mut helm, &values.map(Value::to_string).unwrap_or_default())
}

/// Makes `folder` a chart with these templates, and with these manifests in `crds/`.
pub fn write_chart(folder: &Path, templates: &[Value], crds: &[Value]) {
    let documents = |objects: &[Value]| {
        objects
            .iter()
            .map(|it| serde_saphyr::to_string(it).expect("any value is YAML"))
            .collect::<Vec<_>>()
            .join("---\n")
    };
    let files = [
        ("Chart.yaml", "{apiVersion: v2, name: chart, version: 1.0.0}".to_owned()),
        ("templates/all.yaml", documents(templates)),
        ("crds/all.yaml", documents(crds)),
    ];
    for (name, content) in files.into_iter().filter(|(_, content)| !content.is_empty()) {
        let path = folder.join(name);
        std::fs::create_dir_all(path.parent().expect("inside the folder")).expect("the folder is writable");
        std::fs::write(path, content).expect("the folder is writable");
    }
}

/// A kustomization as a user would write it: `kustomize/<base>` in `namespace`, with some components.
pub fn kustomization(base: &str, namespace: &str, components: &[&str]) -> tempfile::TempDir {
    // kustomize takes relative paths only, so the folder has to be at a known depth.
    let folder = tempfile::tempdir_in(repo(".tools")).expect("a folder in .tools");
    let components: Vec<_> = components.iter().map(|name| format!("../../kustomize/components/{name}")).collect();
    let resources = [format!("../../kustomize/{base}")];
    let content = serde_json::json!({"namespace": namespace, "resources": resources, "components": components});
    std::fs::write(folder.path().join("kustomization.yaml"), content.to_string()).expect("the folder is writable");
    folder
}

/// Every folder below `kustomize/<folder>` that has a kustomization.
pub fn kustomizations_in(folder: &str) -> Vec<PathBuf> {
    let files = files_in(&repo(&format!("kustomize/{folder}")));
    let files = files.iter().filter(|file| file.ends_with("kustomization.yaml"));
    let found: Vec<_> = files.filter_map(|file| file.parent()).map(Path::to_owned).collect();
    assert!(!found.is_empty(), "{folder} has no kustomization");
    found
}

pub fn of_kind<'a>(objects: &'a [Value], kind: &'a str) -> impl Iterator<Item = &'a Value> {
    objects.iter().filter(move |object| object["kind"] == kind)
}

/// Every file below `folder`, sorted.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let paths = entries.map(|entry| entry.expect("a readable folder").path());
    let mut files: Vec<_> = paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect();
    files.sort();
    files
}

/// Compares `text` with a committed file. `UPDATE_GOLDEN=1` writes the file first.
#[track_caller]
pub fn assert_golden(path: &Path, text: &str) {
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        std::fs::write(path, text).unwrap();
    }
    let expected = std::fs::read_to_string(path).unwrap_or_default();
    assert!(text == expected, "{} is out of date, and UPDATE_GOLDEN=1 would write:\n{text}", path.display());
}
