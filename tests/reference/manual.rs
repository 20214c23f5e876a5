//! The Rust samples of the manual, as doctests.

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {$(
        #[doc = include_str!(concat!("../../", $path))]
        mod $name {}
    )*};
}

pages! {
    readme: "README.md",
    flow: "docs/flow.md",
    vessels: "docs/vessels.md",
    engines: "docs/engines.md",
    pipes: "docs/pipes.md",
    exposure: "docs/exposure.md",
    warp: "docs/warp.md",
    files: "docs/files.md",
    embedding: "docs/embedding.md",
}
