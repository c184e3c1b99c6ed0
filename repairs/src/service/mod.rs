//! Planners: service.
