use serde_json::{Value, json};

use super::*;

const THINGS: Resource = Resource::new("example.com", "v1", "Thing", "things");
const THING: &str = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\nspec: {hold: yes}\n";

fn specs(content: &[u8]) -> Result<Vec<Value>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    let manifests = read::<Value>(&[file.path().to_owned()], &THINGS).map_err(|error| error.to_string())?;
    Ok(manifests.iter().map(|manifest| manifest.value["spec"].clone()).collect())
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let windows = format!("\u{feff}{}", THING.replace('\n', "\r\n"));
    let object =
        json!({"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "a"}, "spec": {"hold": true}});
    let files = [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into_bytes(),
        [b"# caf\xe9 in Windows-1252\n", THING.as_bytes()].concat(),
        format!("---\n# nothing\n---\napiVersion: v1\nkind: ConfigMap\n---\n{THING}---\n").into_bytes(),
        format!("{THING}shared: [&one 1, {}]", ["*one"; 200].join(", ")).into_bytes(),
        json!({"apiVersion": "v1", "kind": "List", "items": [object]}).to_string().into_bytes(),
    ];
    for file in files {
        assert_eq!(specs(&file), Ok(vec![json!({"hold": true})]), "{}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let cases = [
        (String::new(), "holds no Thing"),
        (format!("{THING}{THING}"), "line 5"),
        (format!("{THING}---\n{THING}"), "appears twice"),
        (format!("{THING}---\nkind: Thing"), "document 2: apiVersion is missing"),
        (THING.replace("/v1", "/v2"), "is not example.com/v1"),
        (format!("{THING}---\n{}", THING.replace("Thing", "thing")), "is not Thing"),
    ];
    for (file, cause) in cases {
        let error = specs(file.as_bytes()).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn an_error_says_where_and_does_not_quote_the_file() {
    for yaml in ["[hunter2", "a: hunter2: b", "!!int hunter2", "!!float 1e999", "*hunter2", "\"hunter2\\q\""] {
        let error = spec(yaml).unwrap_err();
        assert!(error.contains("line ") && !error.contains("hunter2") && !error.contains("1e999"), "{error}");
    }
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(129 << 20).unwrap();
    let error = read::<Value>(&[file.path().to_owned()], &THINGS).unwrap_err().to_string();
    assert!(error.contains("limit of 128 MiB"), "{error}");
}

fn spec(yaml: &str) -> Result<Value, String> {
    specs(THING.replace("{hold: yes}", yaml).as_bytes()).map(|mut specs| specs.remove(0))
}

/// The values are what kubectl 1.34 makes of each text.
#[test]
fn yaml_is_read_as_kubectl_reads_it() {
    let cases = [
        ("{<<: {a: 2, b: 3}, a: 1}", json!({"a": 1, "b": 3})),
        ("{a: 1, <<: {a: 1, b: 3}}", json!({"a": 1, "b": 3})),
        ("{<<: [{a: 2}, {a: 3, b: 4}]}", json!({"a": 2, "b": 4})),
        ("{<<: {a: 2}, <<: {b: 3}}", json!({"a": 2, "b": 3})),
        ("[&one {<<: {a: 1}, b: 2}, {<<: *one, b: 3}]", json!([{"a": 1, "b": 2}, {"a": 1, "b": 3}])),
        (r#"{"<<": {a: 2}}"#, json!({"<<": {"a": 2}})),
        (
            "[0443, 0o10, 0x10, 1_000, 1:30, 2001-01-01, ~, '010']",
            json!([291, 8, 16, 1000, "1:30", "2001-01-01", null, "010"]),
        ),
        ("{y: a, 010: b, off: c, 'on': d}", json!({"true": "a", "8": "b", "false": "c", "on": "d"})),
        (
            "[é, 7e91234, -1.5E999, 7e3, oN, ON, On, tRUE, &a 1e400, *a, a 7e91234, '7e91234', {7e999: nO}]",
            json!([
                "é", "7e91234", "-1.5E999", 7000.0, "oN", true, true, "tRUE", "1e400", "1e400", "a 7e91234", "7e91234",
                {"7e999": "nO"}
            ]),
        ),
        ("\n  a: |\n    b: 7e91234\n  c: 7e91234 # oN", json!({"a": "b: 7e91234\n", "c": "7e91234"})),
        ("1\n...\n# the end\n---", json!(1)),
    ];
    for (yaml, expected) in cases {
        assert_eq!(spec(yaml), Ok(expected), "{yaml}");
    }
}

#[test]
fn what_kubectl_would_drop_is_refused_but_only_in_our_kind() {
    let cases = [
        ("{a: 1, <<: {a: 2}}", r#"line 4: kubectl lets << overwrite the "a""#),
        ("\n- &base {a: 2}\n- a: 1\n  <<: [*base]", r#"line 7: kubectl lets << overwrite the "a""#),
        ("{<<: {a: 2}, <<: {a: 3}}", "move << to the top"),
        ("{a: 1, a: 2}", r#"the key "a" appears twice"#),
        ("{1.0: a}", "put it in quotes"),
    ];
    for (yaml, cause) in cases {
        let error = spec(yaml).unwrap_err();
        assert!(error.contains(cause), "{error}");
        assert_eq!(spec(&format!("1\n---\napiVersion: v1\nkind: ConfigMap\ndata: {yaml}")), Ok(json!(1)));
    }
    assert!(spec(&format!("1\n...\n{THING}")).unwrap_err().contains("line 6: kubectl ignores"));
}

#[test]
fn aliases_that_expand_without_end_are_refused() {
    let level = |depth: usize| format!("&l{} [{}]", depth + 1, vec![format!("*l{depth}"); 100].join(", "));
    let levels: Vec<_> = (0..9).map(level).collect();
    assert!(spec(&format!("[&l0 a, {}]", levels.join(", "))).is_err());
}

#[test]
fn rendered_output_of_20_000_documents_is_read_to_its_end() {
    let others = "apiVersion: v1\nkind: Secret\ndata: {a: [&x 1, *x, *x, *x, 5, 6]}\n---\n".repeat(20_000);
    assert_eq!(specs((others + THING).as_bytes()), Ok(vec![json!({"hold": true})]));
}

#[test]
fn a_folder_gives_the_manifests_that_are_directly_in_it() {
    let folder = tempfile::tempdir().unwrap();
    let names = || -> Result<Vec<_>, String> {
        let manifests = read::<Value>(&[folder.path().to_owned()], &THINGS).map_err(|error| error.to_string())?;
        Ok(manifests.iter().map(|manifest| manifest.object.name().to_owned()).collect())
    };
    let write = |file: &str, content: &str| std::fs::write(folder.path().join(file), content).unwrap();
    assert!(names().unwrap_err().contains("has no .json, .yaml or .yml file"));
    write("other.yaml", "apiVersion: v1\nkind: ConfigMap");
    assert!(names().unwrap_err().contains("holds no Thing"));

    std::fs::create_dir(folder.path().join("below.yaml")).unwrap();
    for file in ["c.json", "b.yml", "a.yaml", "d.txt", "e.YAML", "below.yaml/f.yaml"] {
        write(file, &THING.replace("name: a", &format!("name: {file}")));
    }
    assert_eq!(names().unwrap(), ["a.yaml", "b.yml", "c.json"]);
    write("broken.yaml", "kind: Thing");
    assert!(names().unwrap_err().contains("broken.yaml: document 1: apiVersion is missing"));
}

#[cfg(unix)]
#[test]
fn subfolders_with_manifests_are_either_read_or_reported() {
    let (things, root) = (THINGS, tempfile::tempdir().unwrap());
    for file in ["a.yaml", "shop/b.yaml", "teams/blog/c.yml", "notes/d.txt", "..data/a.yaml"] {
        let path = root.path().join(file);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, THING.replace("name: a", &format!("name: {file}"))).unwrap();
    }
    std::os::unix::fs::symlink(root.path(), root.path().join("shop/loop")).unwrap();
    let paths = |names: &[&str]| names.iter().map(|name| root.path().join(name)).collect::<Vec<_>>();
    let cases: [(&[&str], bool, usize, &[&str]); 4] = [
        (&[""], false, 1, &["shop", "teams/blog"]),
        (&["", "teams/blog"], false, 2, &["shop"]),
        (&["", "teams/blog", "notes/../shop/b.yaml"], false, 3, &[]),
        (&[""], true, 3, &[]),
    ];
    for (given, recursive, count, skipped) in cases {
        let mut reader = Reader::new(vec![Kind::ClusterScoped(&things)]).recursive(recursive);
        assert_eq!(reader.read::<Value>(&paths(given)).unwrap().len(), count, "{given:?}");
        assert_eq!(Vec::from_iter(reader.skipped_folders), paths(skipped), "{given:?}");
    }
}

#[test]
fn several_kinds_are_read_in_one_pass_with_their_namespaces() {
    let (things, pods) = (THINGS, Resource::new("", "v1", "Pod", "pods"));
    let file = tempfile::NamedTempFile::new().unwrap();
    let list = "apiVersion: v1\nkind: PodList\nitems: [{metadata: {name: a}}, {metadata: {name: a, namespace: shop}}]";
    std::fs::write(&file, format!("{THING}---\n{list}\n---\napiVersion: example.org/v1\nkind: Pod")).unwrap();
    let mut reader = Reader::new(vec![Kind::ClusterScoped(&things), Kind::Namespaced(&pods, "home")]);
    let manifests = reader.read::<Value>(&[file.path().to_owned()]).unwrap();
    let objects: Vec<_> = manifests.iter().map(|manifest| manifest.object.to_string()).collect();
    assert_eq!(objects, ["Thing a", "Pod home/a", "Pod shop/a"]);
    assert_eq!(Vec::from_iter(reader.skipped), [("example.org/v1".to_owned(), "Pod".to_owned())]);
}
