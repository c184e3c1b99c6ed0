//! The `config/` checks. They run one after another, and each sees the config as the repairs chosen before it leave it.

mod duplicate_keys;
mod env_refs;
mod hooks_model;
mod includes;
mod legacy_keys;
mod legacy_values;
mod opencode_override;
mod references;
mod schema;
mod syntax;

use crate::Check;

pub const SYNTAX: &Check = &syntax::CHECK;

pub const CHECKS: &[Check] = &[
    syntax::CHECK,
    duplicate_keys::CHECK,
    legacy_keys::CHECK,
    legacy_values::CHECK,
    references::CHECK,
    schema::CHECK,
    env_refs::CHECK,
    opencode_override::CHECK,
    hooks_model::CHECK,
];
