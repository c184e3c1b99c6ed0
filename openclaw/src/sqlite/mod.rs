//! The `sqlite` part of an install.
