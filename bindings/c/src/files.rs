//! Loading and saving, and the names that things have in files.

use crate::prelude::*;
use crate::world::State;
use std::ffi::c_char;
use ullage_formats::{self as formats, LoadOptions, MeshFormat, Named, Options, Scenario};

/// What a file's bytes are.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum FileFormat {
    /// A scenario or a KSP2 frame export.
    Json,
    /// glTF 2, as text or as GLB.
    Gltf,
    /// Wavefront OBJ.
    Obj,
    /// STL, as text or binary.
    Stl,
    /// A KSP1 craft or save.
    Ksp1,
}
convert_enum!(FileFormat, FileFormat, "a file format": Json, Gltf, Obj, Stl, Ksp1);

unsafe fn read_options(directory: *const c_char, resources: *const c_char) -> Result<Options> {
    let path = |path| read_optional_string(path).map(|path| path.map(Into::into));
    Ok(Options { folder: path(directory)?, resources: path(resources)? })
}

/// Makes a world from a scenario, a KSP1 craft or save, a KSP2 frame export or a mesh file. Paths
/// in it are relative to its own folder unless another is given. A KSP2 export may be given a file
/// of resources.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_world_load(
    path: *const c_char,
    optional_folder: *const c_char,
    optional_resources: *const c_char,
    created: *mut *mut World,
) -> Status {
    create_object(created, || {
        let options = read_options(optional_folder, optional_resources)?;
        Ok(World::from_scenario(Scenario::load(read_string(path)?, &options)?))
    })
}

/// As `ullage_world_load`, for a KSP1 craft or save. `optional_game_data` is the game's GameData
/// directory, for parts that are not built in. `optional_vessel` names the only vessel to load. With
/// `ignore_missing_parts`, a vessel with unknown parts loads, and those only hold their resources.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_world_load_ksp1(
    path: *const c_char,
    optional_game_data: *const c_char,
    optional_vessel: *const c_char,
    ignore_missing_parts: bool,
    created: *mut *mut World,
) -> Status {
    create_object(created, || {
        let mut options = LoadOptions::default();
        options.game_data = read_optional_string(optional_game_data)?.map(Into::into);
        options.vessel = read_optional_string(optional_vessel)?.map(Into::into);
        options.ignore_missing_parts = ignore_missing_parts;
        Ok(World::from_scenario(options.load(read_string(path)?)?))
    })
}

/// What the load left out of a KSP1 file, one line each, or "". A host should show it to its user.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_get_load_warnings(
    world: *const World,
    text: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> Status {
    read_state(world, |state| {
        let warnings = state.scenario.get_warnings().join("\n");
        borrow_output_list(text, capacity, count)?.write_text(&warnings)
    })
}

/// As `ullage_world_load`, from a file's content. Its folder is the current one unless given.
/// JSON may end in a NUL, as the text of `ullage_to_text` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_world_from_bytes(
    bytes: *const u8,
    byte_count: usize,
    format: MaybeUninit<FileFormat>,
    optional_folder: *const c_char,
    optional_resources: *const c_char,
    created: *mut *mut World,
) -> Status {
    create_object(created, || {
        let format = match format.to_rust()? {
            FileFormat::Json => formats::FileFormat::Json,
            FileFormat::Gltf => formats::FileFormat::Mesh(MeshFormat::Gltf),
            FileFormat::Obj => formats::FileFormat::Mesh(MeshFormat::Obj),
            FileFormat::Stl => formats::FileFormat::Mesh(MeshFormat::Stl),
            FileFormat::Ksp1 => formats::FileFormat::Ksp1,
        };
        let options = LoadOptions::from(read_options(optional_folder, optional_resources)?);
        Ok(World::from_scenario(options.load_bytes(borrow_slice(bytes, byte_count)?, format)?))
    })
}

/// Writes a scenario that carries on to the same bits. The file is replaced in one step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_save(world: *mut World, path: *const c_char) -> Status {
    write_state(world, |state| Ok(state.scenario.save(read_string(path)?)?))
}

/// The text that `ullage_save` writes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_to_text(
    world: *mut World,
    text: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> Status {
    write_state(world, |state| {
        borrow_output_list(text, capacity, count)?.write_text(&state.scenario.to_text()?)
    })
}

/// Makes up names for all that has none, as saving does. A vessel that split off is named after its
/// origin.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_update_names(world: *mut World) -> Status {
    write_state(world, |state| Ok(state.scenario.update_names()?))
}

unsafe fn find_by_name<C, T: Named + ToC<C>>(
    world: *const World,
    name: *const c_char,
    value: *mut C,
) -> Status {
    read_state(world, |state| {
        store_result(value, || Ok(state.scenario.names.find::<T>(read_string(name)?)?))
    })
}

/// A named entity whose handle can be stale.
trait NamedHandle: Named {
    fn check(self, world: &engine::World) -> Result<()>;
}

macro_rules! impl_named_handle {
    ($($id:ident: $lookup:expr),+ $(,)?) => {$(
        impl NamedHandle for engine::$id {
            fn check(self, world: &engine::World) -> Result<()> {
                $lookup(world, self)?;
                Ok(())
            }
        }
    )+};
}

impl_named_handle!(
    VesselId: engine::World::vessel,
    PartId: engine::World::part_place,
    RequestId: engine::World::request_part,
    FittingId: engine::World::fitting_part,
    MeshId: engine::World::mesh,
    ResourceId: |world, id: Self| crate::resources::find_resource(world, id.to_c()),
    DirectionKey: |_, _| Result::Ok(()),
);

/// A removed entity keeps its name, so only an unnamed handle is checked for staleness.
unsafe fn get_name<T: NamedHandle>(
    world: *const World,
    id: impl ToRust<T>,
    name: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> Status {
    read_state(world, |State { scenario, .. }| {
        let id = id.to_rust()?;
        let value =
            scenario.names.get(id).map_or_else(|| id.check(&scenario.world).map(|()| ""), Ok)?;
        borrow_output_list(name, capacity, count)?.write_text(value)
    })
}

unsafe fn set_name<T: NamedHandle>(
    world: *mut World,
    id: impl ToRust<T>,
    name: *const c_char,
) -> Status {
    write_state(world, |State { scenario, .. }| {
        let id = id.to_rust()?;
        id.check(&scenario.world)?;
        Ok(scenario.set_name(id, read_string(name)?)?)
    })
}

/// The vessel of that name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_vessel_named(
    world: *const World,
    name: *const c_char,
    vessel: *mut VesselId,
) -> Status {
    find_by_name::<_, engine::VesselId>(world, name, vessel)
}

/// A vessel's name, or "" if it has never had one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_vessel_name(
    world: *const World,
    vessel: VesselId,
    name: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> Status {
    get_name::<engine::VesselId>(world, vessel, name, capacity, count)
}

/// Gives a vessel a name that no other has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_vessel_name(
    world: *mut World,
    vessel: VesselId,
    name: *const c_char,
) -> Status {
    set_name::<engine::VesselId>(world, vessel, name)
}

/// The part of that name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_part_named(
    world: *const World,
    name: *const c_char,
    part: *mut PartId,
) -> Status {
    find_by_name::<_, engine::PartId>(world, name, part)
}

/// A part's name, or "" if it has never had one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_part_name(
    world: *const World,
    part: PartId,
    name: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> Status {
    get_name::<engine::PartId>(world, part, name, capacity, count)
}

/// Gives a part a name that no other has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_part_name(
    world: *mut World,
    part: PartId,
    name: *const c_char,
) -> Status {
    set_name::<engine::PartId>(world, part, name)
}

/// The request of that name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_request_named(
    world: *const World,
    name: *const c_char,
    request: *mut RequestId,
) -> Status {
    find_by_name::<_, engine::RequestId>(world, name, request)
}

/// A request's name, or "" if it has never had one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_request_name(
    world: *const World,
    request: RequestId,
    name: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> Status {
    get_name::<engine::RequestId>(world, request, name, capacity, count)
}

/// Gives a request a name that no other has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_request_name(
    world: *mut World,
    request: RequestId,
    name: *const c_char,
) -> Status {
    set_name::<engine::RequestId>(world, request, name)
}

/// The resource of that name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_resource_named(
    world: *const World,
    name: *const c_char,
    resource: *mut ResourceId,
) -> Status {
    find_by_name::<_, engine::ResourceId>(world, name, resource)
}

/// A resource's name, or "" if it has never had one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_resource_name(
    world: *const World,
    resource: ResourceId,
    name: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> Status {
    get_name::<engine::ResourceId>(world, resource, name, capacity, count)
}

/// Gives a resource a name that no other has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_resource_name(
    world: *mut World,
    resource: ResourceId,
    name: *const c_char,
) -> Status {
    set_name::<engine::ResourceId>(world, resource, name)
}

/// The direction of that name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_direction_named(
    world: *const World,
    name: *const c_char,
    direction: *mut DirectionKey,
) -> Status {
    find_by_name::<_, engine::DirectionKey>(world, name, direction)
}

/// A direction's name, or "" if it has never had one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_direction_name(
    world: *const World,
    direction: DirectionKey,
    name: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> Status {
    get_name::<engine::DirectionKey>(world, direction, name, capacity, count)
}

/// Gives a direction a name that no other has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_direction_name(
    world: *mut World,
    direction: DirectionKey,
    name: *const c_char,
) -> Status {
    set_name::<engine::DirectionKey>(world, direction, name)
}

/// The fitting of that name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_fitting_named(
    world: *const World,
    name: *const c_char,
    fitting: *mut FittingId,
) -> Status {
    find_by_name::<_, engine::FittingId>(world, name, fitting)
}

/// A fitting's name, or "" if it has never had one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_fitting_name(
    world: *const World,
    fitting: FittingId,
    name: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> Status {
    get_name::<engine::FittingId>(world, fitting, name, capacity, count)
}

/// Gives a fitting a name that no other has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_fitting_name(
    world: *mut World,
    fitting: FittingId,
    name: *const c_char,
) -> Status {
    set_name::<engine::FittingId>(world, fitting, name)
}

/// The mesh of that name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_mesh_named(
    world: *const World,
    name: *const c_char,
    mesh: *mut MeshId,
) -> Status {
    find_by_name::<_, engine::MeshId>(world, name, mesh)
}

/// A mesh's name, or "" if it has never had one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_mesh_name(
    world: *const World,
    mesh: MeshId,
    name: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> Status {
    get_name::<engine::MeshId>(world, mesh, name, capacity, count)
}

/// Gives a mesh a name that no other has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_mesh_name(
    world: *mut World,
    mesh: MeshId,
    name: *const c_char,
) -> Status {
    set_name::<engine::MeshId>(world, mesh, name)
}

/// What to call a part where its name would not help a reader, such as a KSP2 part's title, or "".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_part_label(
    world: *const World,
    part: PartId,
    label: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> Status {
    read_state(world, |State { scenario, .. }| {
        let part = part.to_rust()?;
        scenario.world.part_place(part)?;
        borrow_output_list(label, capacity, count)?
            .write_text(scenario.names.label(part).unwrap_or(""))
    })
}

/// Gives a part a label, which need not be unique, or takes it away.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_set_part_label(
    world: *mut World,
    part: PartId,
    optional_label: *const c_char,
) -> Status {
    write_state(world, |state| {
        let (part, Scenario { world, names, .. }) = (part.to_rust()?, &mut state.scenario);
        world.part_place(part)?;
        Ok(names.set_label(part, read_optional_string(optional_label)?)?)
    })
}
