//! Many paths, and whether another lies in or around one of them.

use std::collections::BTreeSet;

use super::KeyPath;

#[derive(Debug, Default)]
pub struct PathSet(BTreeSet<KeyPath>);

impl PathSet {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, path: &KeyPath) -> bool {
        self.0.contains(path)
    }

    /// Whether it has `path`, or one below that.
    pub fn reaches_into(&self, path: &KeyPath) -> bool {
        self.0.range(path..).next().is_some_and(|next| next.starts_with(path))
    }

    /// Whether it has `path`, or one above or below that.
    pub fn overlaps(&self, path: &KeyPath) -> bool {
        self.reaches_into(path) || path.ancestors().any(|around| self.contains(&around))
    }
}

impl Extend<KeyPath> for PathSet {
    fn extend<I: IntoIterator<Item = KeyPath>>(&mut self, paths: I) {
        self.0.extend(paths);
    }
}

impl FromIterator<KeyPath> for PathSet {
    fn from_iter<I: IntoIterator<Item = KeyPath>>(paths: I) -> Self {
        Self(paths.into_iter().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlaps_what_is_above_and_below_but_not_beside() {
        let set: PathSet = ["a.b", "c[1]"].into_iter().map(KeyPath::from).collect();
        let overlaps = |path: &str| set.overlaps(&path.into());
        assert_eq!(["", "a", "a.b", "a.b.c", "c[1].d"].map(overlaps), [true; 5]);
        assert_eq!(["a.a", "a.bc", "b", "c[0]"].map(overlaps), [false; 4]);
    }
}
