//! Text formatting for human-readable output.

mod labels;
mod numbers;
mod strings;
mod table;
mod terminal;

pub use labels::{
    Labelled, format_cause, format_cell, format_labels, get_side_name, select_plural,
};
pub use numbers::{
    DAY, HOUR, MINUTE, YEAR, clear_residue, format_count, format_duration, format_number,
    format_ordinal, format_percent, format_quantity, format_vector, parse_duration,
};
pub use strings::{
    deduplicate, escape_controls, format_list, format_range, group_by_key, truncate_middle,
};
pub use table::Table;
pub use terminal::print_paragraph;
