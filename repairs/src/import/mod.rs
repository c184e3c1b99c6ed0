//! Planners: import.
