//! Pipes: worked examples, differential tests against the reference model, edits, invalid input and allocations.

mod allocations;
mod differential;
mod edits;
mod examples;
mod fixture;
mod invalid_input;
mod random_editor;
mod segments;
#[path = "../support/mod.rs"]
mod support;
