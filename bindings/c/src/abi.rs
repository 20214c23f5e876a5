// Generated from bindings/c/src by `cargo run -p ullage-generator`. Do not edit.
pub(crate) const ABI: u64 = 0x2910_6efe_38a2_d184;
