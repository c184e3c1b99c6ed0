//! The service definitions that a fresh install gets.
