//! The `sessions` part of an install.
