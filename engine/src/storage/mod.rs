//! The arena, its columns and tables, and the directory of handles. It knows nothing of vessels.

mod arena;
mod column;
mod directory;
mod hash;
mod indices;
mod scratch;
mod state;
mod table;

pub use arena::Memory;
pub(crate) use arena::{Arena, ArenaId};
pub(crate) use column::Col;
pub(crate) use directory::{Directory, Handle, allocate_generation, handle};
pub(crate) use hash::{finalize_hash, mix_hash};
pub(crate) use indices::{find_root, merge_sets, to_range};
pub(crate) use scratch::Scratch;
pub(crate) use state::{Rollback, State, if_marked, plain_state, state};
pub use table::MAX_ROWS;
pub(crate) use table::{Row, Table, table};
