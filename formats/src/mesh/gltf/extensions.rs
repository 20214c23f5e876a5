//! The glTF extensions that a file may require.

pub(super) const DRACO: &str = "KHR_draco_mesh_compression";
pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";
pub(super) const MESHOPT: [&str; 2] = ["KHR_meshopt_compression", "EXT_meshopt_compression"];
pub(super) const VISIBILITY: &str = "KHR_node_visibility";

const IMPLEMENTED: [&str; 6] =
    [DRACO, INSTANCING, MESHOPT[0], MESHOPT[1], VISIBILITY, "KHR_mesh_quantization"];

/// A name is `VENDOR_scope_feature`. No extension of these scopes changes the geometry at rest.
const IGNORED_SCOPES: &str = "material materials texture textures image packing technique \
    techniques blend light lights lightmap environment camera animation audio interactivity \
    behavior physics collision xmp metadata";

/// Those that do not change geometry although their scope could.
const IGNORED_NAMES: [&str; 11] = [
    "CESIUM_primitive_outline",
    "EXT_instance_features",
    "EXT_mesh_features",
    "EXT_mesh_manifold",
    "EXT_mesh_primitive_edge_visibility",
    "GODOT_single_root",
    "GRIFFEL_bim_data",
    "KHR_implicit_shapes",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "MSFT_lod",
];

/// Whether the extension is implemented, or can be ignored without a change of geometry.
pub(super) fn is_supported(name: &str) -> bool {
    let scope = name.split('_').nth(1).unwrap_or_default();
    // A displacement map is a material that moves vertices.
    let has_ignored_scope =
        IGNORED_SCOPES.split(' ').any(|ignored| ignored == scope) && !name.contains("displacement");
    has_ignored_scope
        || name.ends_with("_metadata")
        || IMPLEMENTED.contains(&name)
        || IGNORED_NAMES.contains(&name)
}
