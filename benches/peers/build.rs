//! Links the Embree in `EMBREE_DIR`, or else the system's.

fn main() {
    println!("cargo::rerun-if-env-changed=EMBREE_DIR");
    if let Ok(directory) = std::env::var("EMBREE_DIR") {
        println!("cargo::rustc-link-search={directory}/lib");
        println!("cargo::rustc-link-arg=-Wl,-rpath,{directory}/lib");
    }
}
