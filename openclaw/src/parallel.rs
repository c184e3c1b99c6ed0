//! Working through many agents side by side.

use rayon::prelude::*;

/// Fewer items than this are not worth starting threads for.
const FEW: usize = 16;

/// `work` on every item, with the results in order.
pub fn map<'a, T: Sync, R: Send>(items: &'a [T], work: impl Fn(&'a T) -> R + Sync + Send) -> Vec<R> {
    if items.len() <= FEW { items.iter().map(work).collect() } else { items.par_iter().map(work).collect() }
}
