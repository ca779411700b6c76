//! Users store schema hashes, so the hash of a type must never change.
//!
//! The hashes stand in `tests/cases/gallery-hashes.txt`, which no tool rewrites. A type that joins
//! the gallery adds a line there by hand, and no line is ever edited.

use contract_tests::gallery::{Exhibit, Visitor, each};

const PINNED: &str = include_str!("../../cases/gallery-hashes.txt");

#[test]
fn every_type_of_the_gallery_keeps_its_hash() {
    struct Lines(Vec<String>);
    impl Visitor for Lines {
        fn visit<T: Exhibit>(&mut self, name: &'static str) {
            self.0.push(format!("{} {name}", T::schema_hash()));
        }
    }
    let mut actual = Lines(Vec::new());
    each(&mut actual);

    let pinned: Vec<&str> = PINNED.lines().collect();
    let mut unpinned = actual.0.clone();
    unpinned.retain(|line| !pinned.contains(&line.as_str()));
    assert!(
        unpinned.is_empty(),
        "these hashes changed, or are new:\n{}",
        unpinned.join("\n")
    );
    assert_eq!(pinned.len(), actual.0.len(), "a type left the gallery");
}
