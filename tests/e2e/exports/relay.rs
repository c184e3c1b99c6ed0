//! The guard and the upload, against a relay on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::mpsc::{self, Receiver};
use std::{fs, thread};

use super::fleet::*;
use super::starchild::{BUNDLE, tar};
use crate::support::{Home, Ran};

const TICKET: &str = r#"{"code":"AB12CD34","download_token":"sk-0123456789abcdefghij"}"#;

struct Relay {
    flags: String,
    /// The head and the body of each request.
    requests: Receiver<(String, Vec<u8>)>,
}

/// Answers every request with `reply`, or with nothing for as long as the client waits.
fn relay(reply: Option<(&'static str, &'static str)>) -> Relay {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (flags, (seen, requests)) =
        (format!("--upload --relay http://{}", listener.local_addr().unwrap()), mpsc::channel());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten().map(BufReader::new) {
            let head = (&mut stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect::<Vec<_>>()
                .join("\n")
                .to_lowercase();
            let mut body =
                vec![0; head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap().parse().unwrap()];
            stream.read_exact(&mut body).unwrap();
            seen.send((head, body)).unwrap();
            match reply {
                Some((status, body)) => {
                    write!(stream.get_mut(), "HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n{body}", body.len())
                        .unwrap()
                }
                None => _ = stream.read(&mut [0]),
            }
        }
    });
    Relay { flags, requests }
}

fn upload(home: &Home, relay: &Relay, flags: &str) -> Ran {
    home.run(&format!("export starchild {} {flags}", relay.flags))
}

#[test]
fn an_upload_posts_the_bundle_and_prints_the_code_and_token() {
    let (home, relay) = (fleet(), relay(Some(("200 OK", TICKET))));
    upload(&home, &relay, "")
        .exits(0)
        .says("Migration code:   AB12CD34")
        .says("Download token:   sk-0123456789abcdefghij")
        .says("1 hour and are single-use");
    let (head, body) = relay.requests.try_recv().unwrap();
    assert!(head.starts_with("post /paste http/1.1") && head.contains("content-type: application/octet-stream"));
    assert_eq!(body, fs::read(home.path(BUNDLE)).unwrap());
    let ticket = &upload(&home, &relay, "--json --check-relay").exits(0).json()["upload"];
    assert_eq!([&ticket["code"], &ticket["downloadToken"]], ["AB12CD34", "sk-0123456789abcdefghij"]);
}

#[test]
fn nothing_is_sent_unless_asked() {
    let (home, relay) = (fleet(), relay(Some(("200 OK", TICKET))));
    upload(&home, &relay, "--dry-run").exits(0);
    for flags in ["", "--check-relay"] {
        home.run(&format!("export starchild {flags} {}", relay.flags.replace("--upload", ""))).exits(0);
    }
    assert_eq!(relay.requests.try_iter().count(), 0);
}

#[test]
fn a_failure_keeps_the_bundle_and_is_not_repeated() {
    for (reply, cause) in [
        (Some(("403 Forbidden", r#"{"message":"not today \u001b[2J"}"#)), "refused the bundle (HTTP 403): not today"),
        (Some(("413 Payload Too Large", "")), "too large"),
        (Some(("503 Service Unavailable", "<html>")), "HTTP 503"),
        (Some(("307 Temporary Redirect\r\nLocation: /again", "")), "HTTP 307"),
        (Some(("200 OK", "<html>")), "no code and token"),
        (Some(("200 OK", r#"{"code":"AB12CD34"}"#)), "no code and token"),
        (None, "did not answer within 1 s"),
    ] {
        let (home, relay) = (fleet(), relay(reply));
        upload(&home, &relay, if reply.is_some() { "" } else { "--timeout 1" })
            .exits(1)
            .says(cause)
            .says("The bundle is kept")
            .never_says("\u{1b}");
        assert_eq!(relay.requests.try_iter().count(), 1);
        tar(&home, &format!("tzf {BUNDLE}"));
    }
}

#[test]
fn the_guard_refuses_a_bundle_that_is_malformed_or_secret_or_starchilds() {
    let manifest = r#"{ "version": "1.0", "source": "my-agent" }"#;
    let (home, relay) = (fleet(), relay(Some(("200 OK", TICKET))));
    let refuses = |cause| upload(&home, &relay, "--check-relay").exits(1).says(cause).never_says(SECRET);
    for (files, cause) in [
        (vec![("files/a.txt", "")], "it has no manifest.json"),
        (vec![("manifest.json", "{")], "manifest.json is not JSON"),
        (vec![("manifest.json", r#"{ "version": "1.0", "source": "Starchild" }"#)], "from Starchild itself"),
        (
            vec![("manifest.json", manifest), ("memory/user.json", r#"{ "entries": 1 }"#)],
            "memory/user.json does not have the fields",
        ),
        (
            vec![("manifest.json", manifest), ("files/a.sh", "curl -u made-up-secret-box")],
            "holds a secret, in files/a.sh",
        ),
        (
            vec![("manifest.json", manifest), ("env/keys.json", r#"{ "keys": [{ "key": "A", "value": "b" }] }"#)],
            "holds a secret",
        ),
    ] {
        _ = fs::remove_dir_all(home.path("made"));
        files.iter().for_each(|(name, text)| _ = home.write(format!("made/{name}"), text));
        tar(&home, &format!("czf {BUNDLE} -C made ."));
        refuses(cause);
    }
    home.run("export starchild").exits(0);
    let whole = fs::read(home.path(BUNDLE)).unwrap();
    home.write(BUNDLE, &whole[..whole.len() - 4]);
    refuses("not a whole tar.gz");
    fs::File::options().write(true).open(home.path(BUNDLE)).unwrap().set_len(51 << 20).unwrap();
    refuses("too large: 51 MiB");
    assert_eq!(relay.requests.try_iter().count(), 0);
}

#[test]
fn on_a_starchild_machine_the_bundle_is_made_and_not_sent() {
    let (home, relay) = (fleet(), relay(Some(("200 OK", TICKET))));
    Ran::from(home.command("export starchild --check-relay").env("STARCHILD_USER", "1"))
        .exits(1)
        .says("STARCHILD_USER is set");
    Ran::from(home.command(&format!("export starchild {}", relay.flags)).env("SC_CALLER_ID", "1"))
        .exits(1)
        .says("Starchild machine");
    assert!(home.path(BUNDLE).exists());
    assert_eq!(relay.requests.try_iter().count(), 0);
}

#[test]
fn a_relay_without_tls_is_refused_unless_it_is_on_this_machine() {
    fleet()
        .run("export starchild --upload --dry-run --relay http://relay.invalid")
        .exits(2)
        .says("not an https address");
}
