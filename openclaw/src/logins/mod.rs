//! The `logins` part of an install.
