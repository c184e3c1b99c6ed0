//! The `service` part of an install.
