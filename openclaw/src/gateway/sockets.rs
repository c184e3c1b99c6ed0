//! The system's table of listening sockets: `/proc` on Linux, `netstat` on Windows, `lsof` elsewhere.

use std::fs;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::time::Duration;

use crate::process::Command;

#[derive(Debug, PartialEq, Eq)]
pub struct Socket {
    pub address: SocketAddr,
    pub uid: Option<u32>,
    pub pid: Option<u32>,
}

pub(super) fn listening(port: u16) -> Vec<Socket> {
    let ask =
        |program, args: &[&str]| Command::new(program, args).within(Duration::from_secs(1)).run().unwrap_or_default();
    let mut sockets = match std::env::consts::OS {
        "linux" | "android" => from_proc(port),
        "windows" => from_netstat(&ask("netstat", &["-ano"])),
        _ => from_lsof(&ask("lsof", &["-nP", &format!("-iTCP:{port}"), "-sTCP:LISTEN", "-Fpn"])),
    };
    sockets.retain(|socket| socket.address.port() == port);
    sockets
}

fn from_proc(port: u16) -> Vec<Socket> {
    let tables = ["/proc/net/tcp", "/proc/net/tcp6"].map(|table| fs::read_to_string(table).unwrap_or_default());
    let rows = tables.iter().flat_map(|table| table.lines()).filter_map(proc_row);
    rows.filter(|(socket, _)| socket.address.port() == port)
        .map(|(socket, inode)| Socket { pid: holder(inode), ..socket })
        .collect()
}

/// The listening socket in a row of `/proc/net/tcp`, and its inode.
/// Addresses are printed as 32-bit words in the machine's byte order.
pub fn proc_row(row: &str) -> Option<(Socket, &str)> {
    let fields: Vec<_> = row.split_whitespace().collect();
    let [_, local, _, "0A", _, _, _, uid, _, inode, ..] = fields[..] else { return None };
    let (ip, port) = local.split_once(':')?;
    let words = (0..ip.len()).step_by(8).filter_map(|at| u32::from_str_radix(ip.get(at..at + 8)?, 16).ok());
    let bytes: Vec<_> = words.flat_map(u32::to_ne_bytes).collect();
    let ip = <[u8; 4]>::try_from(&bytes[..])
        .map(IpAddr::from)
        .or_else(|_| <[u8; 16]>::try_from(&bytes[..]).map(IpAddr::from));
    let address = SocketAddr::new(ip.ok()?.to_canonical(), u16::from_str_radix(port, 16).ok()?);
    Some((Socket { address, uid: uid.parse().ok(), pid: None }, inode))
}

fn holder(inode: &str) -> Option<u32> {
    let link = format!("socket:[{inode}]");
    let holds = |pid: &u32| {
        let mut descriptors = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
        descriptors
            .any(|descriptor| fs::read_link(descriptor.path()).is_ok_and(|target| target.as_os_str() == link.as_str()))
    };
    fs::read_dir("/proc").ok()?.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok()).find(holds)
}

/// The name of the state is translated, but only a listener has port 0 at its far end.
pub fn from_netstat(table: &str) -> Vec<Socket> {
    let socket = |row: &str| {
        let fields: Vec<_> = row.split_whitespace().collect();
        let ["TCP", local, "0.0.0.0:0" | "[::]:0", .., pid] = fields[..] else { return None };
        Some(Socket { address: local.parse().ok()?, uid: None, pid: pid.parse().ok() })
    };
    table.lines().filter_map(socket).collect()
}

/// Reads `lsof -F`, which prints a field a line, after a letter that names it.
pub fn from_lsof(fields: &str) -> Vec<Socket> {
    let mut pid = None;
    let socket = |field: &str| {
        pid = field.strip_prefix('p').and_then(|number| number.parse().ok()).or(pid);
        let address = field.strip_prefix('n')?.replace('*', &Ipv4Addr::UNSPECIFIED.to_string()).parse().ok()?;
        Some(Socket { address, uid: None, pid })
    };
    fields.lines().filter_map(socket).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(sockets: Vec<Socket>) -> Vec<String> {
        sockets.iter().map(|socket| format!("{} {}", socket.address, socket.pid.unwrap())).collect()
    }

    #[test]
    fn reads_netstat_in_any_language() {
        let table = "\r\nAktive Verbindungen\r\n\r\n  TCP    127.0.0.1:18789   0.0.0.0:0   ABHÖREN   412\r\n  \
                     TCP    127.0.0.1:18789   127.0.0.1:5001   HERGESTELLT   412\r\n  TCP    [::1]:18789   [::]:0   LISTENING   9\r\n";
        assert_eq!(shown(from_netstat(table)), ["127.0.0.1:18789 412", "[::1]:18789 9"]);
    }

    #[test]
    fn reads_lsof() {
        let fields = "p412\nf23\nn127.0.0.1:18789\nf24\nn[::1]:18789\np9\nf3\nn*:18789\n";
        assert_eq!(shown(from_lsof(fields)), ["127.0.0.1:18789 412", "[::1]:18789 412", "0.0.0.0:18789 9"]);
    }
}
