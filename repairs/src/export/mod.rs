//! Planners: export.
