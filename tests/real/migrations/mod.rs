//! Tests: migrations.
