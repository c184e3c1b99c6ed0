//! Services and the live gateway, with stand-ins for the supervisors and a gateway on loopback.

mod faults;
mod guard;
mod health;
mod install;
mod launchd;
mod machine;
mod mock;
mod passthrough;
mod runtime;
mod sandbox;
mod schtasks;
mod source;
mod units;
