//! The items of one object or list. However many there are, one is found by its key without a search.

use std::collections::HashMap;
use std::ops::{Deref, DerefMut};
use std::sync::OnceLock;

use super::tree::{Item, Key};

/// Up to this many items, a search is quicker than an index.
const FEW: usize = 32;

#[derive(Debug, Clone, Default)]
pub(super) struct Items {
    #[expect(clippy::vec_box, reason = "taking an item out shifts all that follow it")]
    all: Vec<Box<Item>>,
    index: OnceLock<Box<Index>>,
}

/// Positions shift as items are taken out, so a key leads to serial numbers, which stay.
#[derive(Debug, Clone, Default)]
struct Index {
    /// Each item's. They rise.
    serials: Vec<usize>,
    by_name: HashMap<String, Vec<usize>>,
}

impl Items {
    /// The positions of the items with this key, in order.
    pub fn named(&self, name: &str) -> Vec<usize> {
        if self.all.len() <= FEW {
            return (0..self.all.len()).filter(|&position| self.all[position].name() == Some(name)).collect();
        }
        let index = self.index.get_or_init(|| {
            let mut index = Box::<Index>::default();
            self.all.iter().for_each(|item| index.push(item));
            index
        });
        let serials = index.by_name.get(name).into_iter().flatten();
        serials.filter_map(|serial| index.serials.binary_search(serial).ok()).collect()
    }

    pub fn push(&mut self, item: Item) {
        if let Some(index) = self.index.get_mut() {
            index.push(&item);
        }
        self.all.push(Box::new(item));
    }

    pub fn remove(&mut self, position: usize) -> Item {
        let item = *self.all.remove(position);
        if let Some(index) = self.index.get_mut() {
            index.unlist(&item, position);
            index.serials.remove(position);
        }
        item
    }

    /// The only way to change a key, since the index must follow.
    pub fn set_key(&mut self, position: usize, key: Key) {
        let item = &mut self.all[position];
        if let Some(index) = self.index.get_mut() {
            index.unlist(item, position);
            index.list(&key.name, position);
        }
        item.key = Some(key);
    }
}

impl Index {
    fn push(&mut self, item: &Item) {
        self.serials.push(self.serials.last().map_or(0, |last| last + 1));
        if let Some(name) = item.name() {
            self.list(name, self.serials.len() - 1);
        }
    }

    fn list(&mut self, name: &str, position: usize) {
        let (serial, serials) = (self.serials[position], self.by_name.entry(name.to_owned()).or_default());
        serials.insert(serials.partition_point(|other| *other < serial), serial);
    }

    fn unlist(&mut self, item: &Item, position: usize) {
        if let Some(serials) = item.name().and_then(|name| self.by_name.get_mut(name))
            && let Ok(at) = serials.binary_search(&self.serials[position])
        {
            serials.remove(at);
        }
    }
}

impl Deref for Items {
    type Target = [Box<Item>];

    fn deref(&self) -> &Self::Target {
        &self.all
    }
}

impl DerefMut for Items {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.all
    }
}

impl FromIterator<Item> for Items {
    fn from_iter<I: IntoIterator<Item = Item>>(items: I) -> Self {
        Self { all: items.into_iter().map(Box::new).collect(), index: OnceLock::new() }
    }
}
