//! The `gateway` part of an install.
