//! Who listens on the gateway's port.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::{Endpoint, sockets, transport};
use crate::service::{self, Status};
use crate::{Install, access};

#[derive(Debug, Clone)]
pub struct Listener {
    pub address: SocketAddr,
    pub uid: Option<u32>,
    /// `None` if we may not see it, as with another user's.
    pub process: Option<Process>,
}

#[derive(Debug, Clone)]
pub struct Process {
    pub pid: u32,
    pub name: String,
    pub command: Vec<String>,
    /// Its parent, and so on upwards.
    pub ancestors: Vec<u32>,
    pub age: Duration,
    pub is_stopped: bool,
}

/// What a listener is, going by its process alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Gateway,
    Tunnel,
    /// Neither ours, nor root's, nor that of the account that owns the install.
    OtherUser,
    Unknown,
}

impl Listener {
    pub fn owner(&self, install: &Install) -> Owner {
        let trusted = [Some(access::Owner::current()), access::Owner::nearest(&install.paths.state)];
        match &self.process {
            Some(process) if ["ssh", "ssh.exe", "autossh", "sshd", "sshd-session"].contains(&process.name.as_str()) => {
                Owner::Tunnel
            }
            _ if self.uid.is_some_and(|uid| uid != 0 && trusted.iter().flatten().all(|owner| owner.uid != uid)) => {
                Owner::OtherUser
            }
            Some(process) if process.is_gateway() => Owner::Gateway,
            _ => Owner::Unknown,
        }
    }

    /// Whether it may be the process of the install's service, which is in `status`.
    pub fn may_belong_to(&self, status: &Status, install: &Install) -> bool {
        // Behind a script or in a container, the listener need not descend from the service's process.
        let pid = status.pid.filter(|_| service::of(install).is_some_and(|service| service.entry().is_some()));
        status.is_up()
            && !matches!(self.owner(install), Owner::Tunnel | Owner::OtherUser)
            && self.process.as_ref().zip(pid).is_none_or(|(process, pid)| process.descends_from(pid))
    }

    /// Whether a gateway would fail to bind beside it. It can do without IPv6.
    pub fn is_in_the_way(&self) -> bool {
        self.address.is_ipv4() || self.address.ip().is_unspecified()
    }

    pub(super) fn accepts(&self, endpoint: &Endpoint) -> bool {
        let ip = self.address.ip();
        ip.is_unspecified()
            || endpoint.url.socket_addrs(|| None).is_ok_and(|all| all.iter().any(|address| address.ip() == ip))
    }
}

impl Process {
    /// A gateway renames its process; where it cannot, its command shows.
    fn is_gateway(&self) -> bool {
        let title = self.command.first().map_or(self.name.as_str(), |first| first.trim());
        let title = title.rsplit(['/', '\\']).next().unwrap_or(title);
        service::PRODUCTS
            .iter()
            .any(|product| title.strip_prefix(product).is_some_and(|rest| ["", "-gateway"].contains(&rest)))
            || self.command.iter().any(|word| word == "gateway")
                && self.command.iter().any(|word| service::names_product(word))
    }

    pub fn descends_from(&self, pid: u32) -> bool {
        self.pid == pid || self.ancestors.contains(&pid)
    }

    pub fn at(pid: u32) -> Option<Self> {
        described(pid).map(|(process, _)| process)
    }
}

/// A process and, where the system has them, its user's id.
fn described(pid: u32) -> Option<(Process, Option<u32>)> {
    let mut system = System::new().ok()?;
    let details =
        ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always).with_user(UpdateKind::Always);
    let parent = |pid: &Pid| {
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[*pid]), false, details);
        system.process(*pid)?.parent()
    };
    let ancestors = std::iter::successors(Some(Pid::from_u32(pid)), parent).skip(1).take(16).map(Pid::as_u32).collect();
    let found = system.process(Pid::from_u32(pid))?;
    let process = Process {
        pid,
        name: found.name().to_string_lossy().into_owned(),
        command: found.cmd().iter().map(|word| word.to_string_lossy().into_owned()).collect(),
        ancestors,
        age: Duration::from_secs(found.run_time()),
        is_stopped: matches!(found.status(), ProcessStatus::Stop | ProcessStatus::Tracing),
    };
    Some((process, found.user_id().and_then(|user| user.to_string().parse().ok())))
}

/// The listeners on the local gateway's port, IPv4 and IPv6.
pub fn listeners(install: &Install) -> Arc<Vec<Listener>> {
    install.memo(|| {
        let port = super::port(install);
        // The system's socket tables take milliseconds to read, and a refused connection microseconds.
        let refuses = |ip: IpAddr| {
            transport::knock(&(ip, port).into(), Duration::from_millis(100))
                .is_err_and(|error| error.kind() != std::io::ErrorKind::TimedOut)
        };
        let bind = install.setting("gateway.bind").and_then(|bind| bind.as_str());
        let may_be_elsewhere =
            matches!(bind, Some("tailnet" | "custom")) || bind == Some("lan") && service::of(install).is_some();
        if !may_be_elsewhere && refuses(Ipv4Addr::LOCALHOST.into()) && refuses(Ipv6Addr::LOCALHOST.into()) {
            return Vec::new();
        }
        let describe = |sockets::Socket { address, uid, pid }| {
            let (process, user) = pid.and_then(described).unzip();
            Listener { address, uid: uid.or(user.flatten()), process }
        };
        sockets::listening(port).into_iter().map(describe).collect()
    })
}
