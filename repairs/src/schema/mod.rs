//! Planners: schema.
