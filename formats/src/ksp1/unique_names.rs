//! Unique names for vessels and parts whose names repeat in the file.

use std::collections::HashMap;

/// Each name in use, and the last numeric suffix that was appended to it.
#[derive(Default)]
pub(super) struct UniqueNames(HashMap<String, usize>);

impl UniqueNames {
    /// The first use of a name keeps it, and later ones get `-2`, `-3` and so on.
    pub(super) fn assign_all(&mut self, names: &[&str]) -> Vec<String> {
        // Reserved first, so that a suffix never takes another item's own name.
        let is_first: Vec<_> = names.iter().map(|name| self.reserve(name)).collect();
        let assign = |(name, is_first): (&&str, bool)| {
            if is_first { name.to_string() } else { self.add_suffix(name) }
        };
        names.iter().zip(is_first).map(assign).collect()
    }

    /// Returns whether `name` was free.
    fn reserve(&mut self, name: &str) -> bool {
        !self.0.contains_key(name) && self.0.insert(name.to_owned(), 1).is_none()
    }

    fn add_suffix(&mut self, stem: &str) -> String {
        let mut suffix = self.0[stem];
        loop {
            suffix += 1;
            let name = format!("{stem}-{suffix}");
            if self.reserve(&name) {
                self.0.insert(stem.to_owned(), suffix);
                return name;
            }
        }
    }
}
