//! Planners: migrations.
