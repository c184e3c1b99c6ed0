//! The `hermes` part of an install.
