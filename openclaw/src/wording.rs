//! Numbers in messages.

/// "1 note", "2 notes", "2 entries".
pub fn count(number: usize, noun: &str) -> String {
    match (number, noun.strip_suffix("ry")) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{number} {stem}ries"),
        _ => format!("{number} {noun}s"),
    }
}

/// "a", or "a and 2 more".
pub fn some_of(named: &str, unnamed: usize) -> String {
    if unnamed > 0 { format!("{named} and {unnamed} more") } else { named.to_owned() }
}
