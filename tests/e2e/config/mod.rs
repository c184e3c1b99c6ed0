//! Configs that do not parse, or that do not say what their author meant.

mod meaning;
mod syntax;
