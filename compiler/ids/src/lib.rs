//! Typed ids, and the containers that they index.
//!
//! A compiler's graphs have no pointers here. A node is named by a small integer of a type of its
//! own, so one kind cannot be taken for another, and what is known of the nodes goes in side tables.
//!
//! ```
//! use cpu0_ids::{Lists, Set, Table, UnionFind, ids};
//!
//! ids! { pub struct Town; }
//! let mut names = Table::<Town, &str>::default();
//! let [bath, york, hull] = ["Bath", "York", "Hull"].map(|name| names.push(name));
//! assert_eq!(names[york], "York");
//!
//! let roads = Lists::from_pairs(names.len(), &[(york, hull), (bath, york), (york, bath)]);
//! assert_eq!(roads.get(york), [hull, bath]);
//! assert!(roads.get(hull).is_empty());
//!
//! let visited: Set<Town> = [hull, bath].into_iter().collect();
//! assert!(visited.iter().eq([bath, hull]));
//!
//! let mut counties = UnionFind::new(names.len());
//! counties.merge(hull, york);
//! assert_eq!([counties.find(hull), counties.find(bath)], [york, bath]);
//! ```

mod id;
mod lists;
mod set;
mod table;
mod union_find;

pub use id::Id;
pub use lists::Lists;
pub use set::Set;
pub use table::Table;
pub use union_find::UnionFind;
