//! The live gateway: where it should be, who listens there, and what it says of itself.

mod answers;
pub mod auth;
mod client;
mod endpoint;
mod listeners;
pub mod log;
mod probe;
pub mod sockets;
mod transport;

pub use answers::{Account, Health, Rejection};
pub(crate) use endpoint::DEFAULT_PORT;
pub use endpoint::{Endpoint, EndpointError, configured_port, is_remote, port};
pub use listeners::{Listener, Owner, Process, listeners};
pub use probe::{DEADLINE, Probe, ask, await_healthy, is_running, probe};
