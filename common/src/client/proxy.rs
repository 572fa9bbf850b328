//! Chooses a proxy from the environment as Go does, so that what works for kubectl works for us.
//!
//! kube refuses a `NO_PROXY` with a trailing comma, and does not let a domain cover its subdomains.

use std::net::{IpAddr, SocketAddr};

use http::Uri;
use ipnet::IpNet;

/// `variable` reads the environment.
pub(super) fn from_environment(server: &Uri, variable: impl Fn(&str) -> Option<String>) -> Option<String> {
    let either = |name: &str| variable(name).or_else(|| variable(&name.to_lowercase()));
    let (name, default_port) =
        if server.scheme_str() == Some("https") { ("HTTPS_PROXY", 443) } else { ("HTTP_PROXY", 80) };
    let proxy = either(name)?;
    let host = server.host()?.trim_matches(['[', ']']).to_lowercase();
    let is_loopback = host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback());
    let covers_server = |entry: &str| covers(entry.trim(), &host, server.port_u16().unwrap_or(default_port));
    let is_exempt =
        is_loopback || either("NO_PROXY").is_some_and(|list| list.to_lowercase().split(',').any(covers_server));
    (!is_exempt).then(|| if proxy.contains("://") { proxy } else { format!("http://{proxy}") })
}

/// An entry that makes no sense covers nothing.
fn covers(entry: &str, host: &str, port: u16) -> bool {
    if entry == "*" {
        return true;
    }
    if let Ok(address) = host.parse::<IpAddr>() {
        return entry.parse() == Ok(address)
            || entry.parse() == Ok(SocketAddr::new(address, port))
            || entry.parse::<IpNet>().is_ok_and(|range| range.contains(&address));
    }
    let domain = entry.strip_suffix(&format!(":{port}")).unwrap_or(entry);
    match domain.strip_prefix("*.").or(domain.strip_prefix('.')) {
        Some(parent) => host.ends_with(&format!(".{parent}")),
        None => !domain.is_empty() && (host == domain || host.ends_with(&format!(".{domain}"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn proxy(server: &str, variables: &[(&str, &str)]) -> Option<String> {
        let variable = |name: &str| variables.iter().find(|(set, _)| *set == name).map(|(_, it)| (*it).to_owned());
        from_environment(&server.parse().unwrap(), variable)
    }

    #[test]
    fn no_proxy_exempts_what_it_exempts_in_go() {
        let cases = [
            ("api.corp.example:6443", "corp.example", true),
            ("corp.example", "corp.example,", true),
            ("API.corp.example", " ,not a host, Corp.Example ", true),
            ("notcorp.example", "corp.example", false),
            ("corp.example", ".corp.example", false),
            ("api.corp.example", "*.corp.example", true),
            ("api.corp.example:6443", "corp.example:6443", true),
            ("api.corp.example", "corp.example:6443", false),
            ("api.corp.example", "corp.example:443", true),
            ("api.corp.example.", ",", false),
            ("api.corp.example", "other,*", true),
            ("10.1.2.3:6443", "10.9.0.0/8", true),
            ("10.1.2.3:6443", "10.1.2.3:443,2.3,10.0.0.0/16", false),
            ("[fd00::1]:6443", "[fd00::1]:6443", true),
            ("[fd00::1]", "fd00:0::1", true),
            ("localhost", "", true),
            ("127.0.0.2", "", true),
        ];
        for (server, no_proxy, is_exempt) in cases {
            let chosen = proxy(&format!("https://{server}"), &[("HTTPS_PROXY", "http://p"), ("no_proxy", no_proxy)]);
            assert_eq!(chosen.is_none(), is_exempt, "{server} with {no_proxy}");
        }
    }

    #[test]
    fn the_scheme_of_the_server_chooses_the_variable() {
        let variables = [("https_proxy", "secure:3128"), ("HTTP_PROXY", "socks5://plain")];
        assert_eq!(proxy("https://api", &variables).unwrap(), "http://secure:3128");
        assert_eq!(proxy("http://api", &variables).unwrap(), "socks5://plain");
        assert_eq!(proxy("https://api", &variables[1..]), None);
    }
}
