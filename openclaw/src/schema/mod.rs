//! The `schema` part of an install.
