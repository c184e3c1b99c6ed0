//! Planners: auth.
