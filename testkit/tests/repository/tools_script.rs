//! hack/tools.sh without conda, against a loopback server laid out as the release sites are.
#![cfg(target_os = "linux")]

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    path::Path,
    process::Command,
};

use testkit::tools;

const PUBLISH: &str = r#"
set -e
mkdir -p "v1.34.3/bin/linux/$ARCH" v3.6.5 kustomize/v5.8.1 "etcd-v3.6.5-linux-$ARCH"
for name in kube-apiserver kube-controller-manager kube-scheduler kubelet kubectl; do
  file=v1.34.3/bin/linux/$ARCH/$name
  echo "echo $name" >$file
  sha256sum $file | cut -c-64 | tr -d '\n' >$file.sha256
done
for name in etcd etcdctl etcdutl; do echo "echo $name" >"etcd-v3.6.5-linux-$ARCH/$name"; done
echo "echo kustomize" >kustomize/kustomize
chmod +x etcd-*/* kustomize/kustomize
tar -czf "v3.6.5/etcd-v3.6.5-linux-$ARCH.tar.gz" etcd-*
tar -czf "kustomize/v5.8.1/kustomize_v5.8.1_linux_$ARCH.tar.gz" -C kustomize kustomize
(cd v3.6.5 && touch another-platform.zip && sha256sum *.zip *.gz >SHA256SUMS)
(cd kustomize/v5.8.1 && sha256sum *.gz >checksums.txt)
mkdir -p "linux-$ARCH" && echo "echo helm" >"linux-$ARCH/helm"
helm=helm-v4.2.0-linux-$ARCH.tar.gz
tar -czf "$helm" "linux-$ARCH" && sha256sum "$helm" >"$helm.sha256sum"
"#;

fn serve(site: &Path) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, site) = (format!("http://{}", listener.local_addr().unwrap()), site.to_owned());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let answer = match fs::read(site.join(&head[0].split(' ').nth(1).unwrap()[1..])) {
                Ok(content) => [b"HTTP/1.0 200 OK\r\n\r\n".to_vec(), content].concat(),
                Err(_) => b"HTTP/1.0 404 Not Found\r\n\r\n".to_vec(),
            };
            stream.write_all(&answer).unwrap();
        }
    });
    url
}

#[test]
fn release_downloads_are_installed_only_if_their_checksums_match() {
    let [site, target] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let arch = if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" };
    let publish = || tools::stdout(Command::new("sh").current_dir(&site).env("ARCH", arch), PUBLISH).unwrap();
    let url = serve(site.path());
    let install = || {
        let mut script = Command::new(tools::repo("hack/tools.sh"));
        script
            .env_remove("K8S")
            .env("TOOLS_DIR", target.path())
            .env("TOOLS_SOURCE", "release")
            .env("no_proxy", "127.0.0.1");
        tools::stdout(
            script.envs(["KUBERNETES_URL", "ETCD_URL", "KUSTOMIZE_URL", "HELM_URL"].map(|name| (name, &url))),
            "",
        )
    };

    for (name, file) in [
        ("kubectl", format!("v1.34.3/bin/linux/{arch}/kubectl")),
        ("etcd", format!("v3.6.5/etcd-v3.6.5-linux-{arch}.tar.gz")),
        ("helm", format!("helm-v4.2.0-linux-{arch}.tar.gz")),
    ] {
        publish();
        fs::write(site.path().join(&file), "not what was published").unwrap();
        assert!(install().unwrap_err().contains("has the SHA-256"));
        assert!(!target.path().join("bin").join(name).exists());
        fs::remove_file(site.path().join(&file)).unwrap();
        assert!(install().unwrap_err().contains("cannot download"));
    }

    publish();
    install().unwrap();
    for name in ["kube-apiserver", "kube-controller-manager", "kubectl", "etcd", "etcdutl", "kustomize", "helm"] {
        let run = tools::stdout(Command::new("sh").arg("-c").arg(target.path().join("bin").join(name)), "");
        assert_eq!(run.unwrap().trim(), name);
    }
    site.close().unwrap();
    install().expect("a second run downloads nothing");
}
