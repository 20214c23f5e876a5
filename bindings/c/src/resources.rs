//! Resources and recipes.

use crate::prelude::*;

/// Which containers a request reaches.
#[derive(Clone, Copy)]
#[repr(u8)]
pub enum FlowMode {
    /// Those of its own part.
    Part,
    /// Those that its part reaches by crossfeed and fuel lines, highest priority first.
    Crossfeed,
    /// The whole vessel's, highest priority first.
    Vessel,
    /// The whole vessel's, as one tier.
    VesselEven,
}
convert_enum!(FlowMode, engine::FlowMode, "a flow mode": Part, Crossfeed, Vessel, VesselEven);

/// A plain resource.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ResourceDef {
    /// How it flows unless a command says otherwise.
    pub flow: MaybeUninit<FlowMode>,
    /// Kilograms per unit.
    pub density: f64,
    /// Set by the constructors. Leave it.
    pub seal: u32,
}
convert_struct!(sealed ResourceDef: flow, density);

/// A resource that flows by crossfeed and weighs nothing.
#[unsafe(no_mangle)]
pub extern "C" fn ullage_resource_def_default() -> ResourceDef {
    engine::ResourceDef::default().to_c()
}

/// One resource of a recipe.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Ingredient {
    /// A plain resource.
    pub resource: ResourceId,
    /// Its units per unit of the recipe.
    pub share: f64,
}
convert_struct!(Ingredient: resource, share);

pub(crate) fn find_resource(
    world: &engine::World,
    resource: ResourceId,
) -> Result<&engine::Resource> {
    let unknown = engine::Error::StaleHandle { kind: "resource" };
    Ok(world.resources().get(usize::from(resource.index)).ok_or(unknown)?)
}

/// Adds a plain resource.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_add_resource(
    world: *mut World,
    def: *const ResourceDef,
    resource: *mut ResourceId,
) -> Status {
    write_with_result(world, resource, |world| Ok(world.add_resource(read_value(def)?)?))
}

/// Adds a fixed mix of plain resources.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_add_recipe(
    world: *mut World,
    ingredients: *const Ingredient,
    ingredient_count: usize,
    recipe: *mut ResourceId,
) -> Status {
    write_with_scratch(world, |world, scratch| {
        store_result(recipe, || {
            Ok(world.add_recipe(read_slice(scratch, ingredients, ingredient_count)?)?)
        })
    })
}

/// How many resources and recipes there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_resource_count(world: *const World, count: *mut usize) -> Status {
    read_with_result(world, count, |world| Ok(world.resources().len()))
}

/// A plain resource as it was added. For a recipe it is absent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_resource(
    world: *const World,
    resource: ResourceId,
    def: *mut Optional<ResourceDef>,
) -> Status {
    read_with_result(world, def, |world| match find_resource(world, resource)? {
        engine::Resource::Plain(def) => Ok(Some(*def)),
        engine::Resource::Recipe(_) => Ok(None),
    })
}

/// A recipe's ingredients. A plain resource has none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ullage_ingredients(
    world: *const World,
    recipe: ResourceId,
    ingredients: *mut Ingredient,
    capacity: usize,
    count: *mut usize,
) -> Status {
    read_world(world, |world| {
        borrow_output_list(ingredients, capacity, count)?.copy(
            match find_resource(world, recipe)? {
                engine::Resource::Plain(_) => &[],
                engine::Resource::Recipe(recipe_ingredients) => recipe_ingredients,
            },
        )
    })
}
