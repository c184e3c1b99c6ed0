//! Tests: services.
