//! The `channels` part of an install.
