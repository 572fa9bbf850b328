//! Clients that decide nothing, to show how much of a controller's cost any client has.

use futures::io;

use super::meter::Cost;
use crate::{Api, Cluster, Launcher, api::RUNTIME};

/// Makes the requests that `controller` has to make, with its identity: it lists `collection`, and watches it
/// while it sends `writes`. It parses nothing, and its connections are open already.
pub(super) fn client(cluster: &Cluster, controller: &Launcher, collection: &str, writes: impl FnOnce(&Api)) -> Cost {
    let api = controller.api();
    api.send_all(vec![("GET", "/version".to_owned(), None); 100]);
    let start = cluster.send("GET", &format!("{collection}?limit=1"), None).expect("a list");
    let version = start["metadata"]["resourceVersion"].as_str().expect("a list has a version");
    let discard = |query: String| {
        let request = http::Request::get(format!("{collection}?{query}")).body(Vec::new()).expect("a valid path");
        let client = api.0.clone();
        async move {
            let body = client.request_stream(request).await.expect("the controller may read this");
            io::copy_buf(body, &mut io::sink()).await.expect("the response is complete")
        }
    };
    Cost::of(cluster, std::process::id(), || {
        RUNTIME.block_on(discard("limit=5000".to_owned()));
        let watch = RUNTIME.spawn(discard(format!("watch=true&resourceVersion={version}")));
        writes(&api);
        watch.abort();
    })
}
