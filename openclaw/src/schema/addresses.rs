//! The narrow kinds of URL and host name that some settings take.

use std::net::IpAddr;

use url::{Host, Url};

/// A scheme, a host and perhaps a port.
pub fn is_origin(text: &str) -> bool {
    Url::parse(text).is_ok_and(|url| {
        let extras = [url.query(), url.fragment(), url.password(), Some(url.username())];
        matches!(url.scheme(), "http" | "https") && url.path() == "/" && extras.into_iter().flatten().all(str::is_empty)
    })
}

pub fn is_https_or_local(text: &str) -> bool {
    Url::parse(text).is_ok_and(|url| match url.scheme() {
        "http" => matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")),
        scheme => scheme == "https",
    })
}

pub fn is_https_document(text: &str) -> bool {
    Url::parse(text).is_ok_and(|url| url.scheme() == "https" && url.path() != "/")
}

/// A DNS name in ASCII that can have names below it.
pub fn is_domain(text: &str) -> bool {
    text.len() <= 220 && text.contains('.') && has_dns_labels(text) && matches!(Host::parse(text), Ok(Host::Domain(_)))
}

/// One host, by address or by name in any script.
pub fn is_exact_host(text: &str) -> bool {
    let text = text.trim().trim_end_matches('.');
    let host = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
    host.parse::<IpAddr>().is_ok() || Host::parse(host).is_ok_and(|host| has_dns_labels(&host.to_string()))
}

pub fn is_within(origin: &str, domain: &str) -> bool {
    let suffix = format!(".{}", domain.to_lowercase());
    Url::parse(origin).is_ok_and(|url| url.host_str().is_some_and(|host| format!(".{host}").ends_with(&suffix)))
}

/// A Git repository as `host/owner/name`.
pub fn is_repository(text: &str) -> bool {
    let parts: Vec<_> = text.split('/').collect();
    parts.len() >= 3
        && parts.iter().all(|part| !matches!(*part, "" | "." | ".."))
        && !text.contains(|c: char| c.is_uppercase() || c.is_whitespace() || ":?#\\".contains(c))
        && !text.ends_with(".git")
}

fn has_dns_labels(name: &str) -> bool {
    name.len() <= 253
        && name.split('.').all(|label| {
            (1..=63).contains(&label.len())
                && label.trim_matches('-') == label
                && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
        })
}
