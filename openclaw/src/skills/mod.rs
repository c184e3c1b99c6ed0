//! The `skills` part of an install.
