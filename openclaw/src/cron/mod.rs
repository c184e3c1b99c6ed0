//! The `cron` part of an install.
