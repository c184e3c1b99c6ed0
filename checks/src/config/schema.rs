use crate::{Check, Skip};

pub const CHECK: Check =
    Check { id: "config/schema", what: "", why: "", repair: "", run: |_| Err(Skip::NotApplicable("not built yet")) };
