//! Seeded plumbing: pumped rings, lattices and mazes. Each is a closed loop, so its fluid keeps
//! moving for as long as it has power.

mod segments;

pub use segments::{PumpLayout, build_base, build_pump_network, build_segment_ring};

use fastrand::Rng;
use ullage_engine::{
    ContainerDef, Cover, FittingDef, FittingId, FittingKind, Fluid, Head, JoinDef, MAX_FLUIDS,
    PartDef, PartId, Power, ResourceId, Result, Side, Store, World,
};

/// What to build.
#[derive(Clone, Copy, Debug)]
pub struct PlumbingConfig<'a> {
    /// About how many pipes, from 10 to 60,000.
    pub pipes: usize,
    /// The same seed gives the same plumbing.
    pub seed: u64,
    /// Every pipe starts with some of each of the first eight, in a random order of age.
    pub fluids: &'a [ResourceId],
    /// What drives the pumps.
    pub power: Power,
    /// The plumbing lies at and beyond this cell along each axis.
    pub origin: [i32; 3],
}

impl<'a> PlumbingConfig<'a> {
    /// Plumbing at the origin, whose pumps need no power.
    pub fn new(pipes: usize, seed: u64, fluids: &'a [ResourceId]) -> Self {
        Self { pipes, seed, fluids, power: Power::Always, origin: [0; 3] }
    }
}

/// Any of this module's generators.
pub type Generator = fn(&mut World, PartId, &PlumbingConfig) -> Result<()>;

struct Builder<'a> {
    world: &'a mut World,
    part: PartId,
    config: &'a PlumbingConfig<'a>,
    rng: Rng,
}

impl<'a> Builder<'a> {
    fn new(world: &'a mut World, part: PartId, config: &'a PlumbingConfig) -> Self {
        Self { world, part, config, rng: Rng::with_seed(config.seed) }
    }

    /// Adds a fitting, with its own store from a fifth to four fifths full.
    fn add_fitting(&mut self, mut def: FittingDef) -> Result<FittingId> {
        def.at = std::array::from_fn(|axis| def.at[axis].saturating_add(self.config.origin[axis]));
        let fitting = self.world.add_fitting(self.part, &def)?;
        if let Some(capacity) = def.capacity() {
            let mut fluids =
                self.config.fluids[..self.config.fluids.len().min(MAX_FLUIDS)].to_vec();
            self.rng.shuffle(&mut fluids);
            for &resource in &fluids {
                let amount = self.rng.u32(capacity / 5..=capacity * 4 / 5) / fluids.len() as u32;
                self.world.fill(fitting, Fluid { resource, amount })?;
            }
        }
        Ok(fitting)
    }

    fn add_pump(&mut self, cell: [i32; 3]) -> Result<FittingId> {
        self.add_fitting(FittingDef::pump(cell, Side::East, self.config.power))
    }
}

/// Gives a part separate rings of about 55 pipes, each with a pump and a bypass round one corner.
pub fn add_rings(world: &mut World, part: PartId, config: &PlumbingConfig) -> Result<()> {
    /// Rings along each side of a layer, and cells from one to the next.
    const LAYER: (i32, i32) = (8, 18);
    let mut builder = Builder::new(world, part, config);
    let mut remaining_pipes = config.pipes as i32;
    for ring in 0.. {
        if remaining_pipes < 8 {
            break;
        }
        let corner = [
            ring % LAYER.0 * LAYER.1,
            ring / LAYER.0.pow(2) * 2,
            ring / LAYER.0 % LAYER.0 * LAYER.1,
        ];
        let rng = &mut builder.rng;
        let [mut width, mut depth] = [rng.i32(10..=16), rng.i32(9..=13)];
        let [bypass_width, bypass_depth] = [rng.i32(2..=6), rng.i32(2..=6)];
        let has_bypass = 2 * (width + depth) + bypass_width + bypass_depth - 1 <= remaining_pipes;
        if !has_bypass {
            depth = depth.min(remaining_pipes / 4);
            width = width.min(remaining_pipes / 2 - depth);
        }
        for (x, z) in (0..=width).flat_map(|x| (0..=depth).map(move |z| (x, z))) {
            let cell = [corner[0] + x, corner[1], corner[2] + z];
            let from_bend = (x - (width - bypass_width)).min(bypass_depth - z);
            if (x, z) == (1, 0) {
                builder.add_pump(cell)?;
            } else if x % width == 0 || z % depth == 0 || (has_bypass && from_bend == 0) {
                builder.add_fitting(FittingDef::pipe(cell))?;
            } else {
                continue;
            }
            remaining_pipes -= 1;
        }
    }
    Ok(())
}

/// Gives a part solid slabs of pipes in a row. Pumps on half of each face drive fluid from each slab to the
/// next, and from the last through joins to the first.
pub fn add_lattice(world: &mut World, part: PartId, config: &PlumbingConfig) -> Result<()> {
    let mut builder = Builder::new(world, part, config);
    let edge = ((config.pipes as f64).cbrt() as i32).max(1);
    let length = (config.pipes as i32 / (edge * edge)).max(1);
    let slabs = (length + 9) / 10;
    let face = || (0..edge).flat_map(|y| (0..edge).map(move |z| (y, z)));
    let mut x = 1;
    for slab in 0..slabs {
        for _ in slab * length / slabs..(slab + 1) * length / slabs {
            face().try_for_each(|(y, z)| {
                builder.add_fitting(FittingDef::pipe([x, y, z])).map(drop)
            })?;
            x += 1;
        }
        for (y, z) in face() {
            if (y, z) != (0, 0) && builder.rng.bool() {
                continue;
            }
            builder.add_pump([x, y, z])?;
            if slab == slabs - 1 {
                let last = builder.add_fitting(FittingDef::end([x + 1, y, z], Side::West, None))?;
                let first = builder.add_fitting(FittingDef::end([0, y, z], Side::East, None))?;
                builder.world.add_join(&JoinDef { ends: [last, first], user_data: 0 })?;
            }
        }
        x += 1;
    }
    Ok(())
}

/// Gives a part a flat maze of pipes whose walls are covers, and a child part that is its reservoir.
/// Active ends below the maze feed it from the reservoir, each with one fluid, and drain it back.
/// It has no pumps.
pub fn add_maze(world: &mut World, part: PartId, config: &PlumbingConfig) -> Result<()> {
    /// Pipes for each active end.
    const SPACING: usize = 24;
    let reservoir = world.add_part(part, &PartDef::default())?;
    for &resource in config.fluids {
        let capacity = 2.0 * config.pipes as f64;
        let half_full =
            ContainerDef { stored: capacity / 2.0, ..ContainerDef::empty(resource, capacity) };
        world.add_container(reservoir, &half_full)?;
    }
    let mut builder = Builder::new(world, part, config);
    let width = config.pipes.isqrt().max(1);
    let cell = |pipe: usize, y| [(pipe % width) as i32, y, (pipe / width) as i32];
    let mut covers = vec![[Cover::Solid; 6]; config.pipes];
    let mut path = Vec::from_iter((config.pipes > 0).then_some(0));
    while let Some(&pipe) = path.last() {
        let unvisited = |side: Side| {
            let [x, _, z] =
                side.of(cell(pipe, 1)).map(|coordinate| usize::try_from(coordinate).ok());
            let next = x.filter(|&x| x < width)? + z? * width;
            (next != pipe && *covers.get(next)? == [Cover::Solid; 6]).then_some((side, next))
        };
        match builder.rng.choice(Vec::from_iter(Side::ALL.into_iter().filter_map(unvisited))) {
            Some((side, next)) => {
                covers[pipe][side as usize] = Cover::None;
                covers[next][side.opposite() as usize] = Cover::None;
                path.push(next);
            }
            None => _ = path.pop(),
        }
    }
    let mut connected_pipes = Vec::from_iter(0..config.pipes);
    builder.rng.shuffle(&mut connected_pipes);
    for (end_index, &pipe) in
        connected_pipes.iter().take((config.pipes / SPACING).max(2)).enumerate()
    {
        covers[pipe][Side::Down as usize] = Cover::Hollow;
        let feeds = end_index % 2 == 0;
        let head = if feeds {
            Head { pressure: 100, suction: 0 }
        } else {
            Head { pressure: 0, suction: 200 }
        };
        let kind = FittingKind::End {
            side: Side::Up,
            head: Some(head),
            store: Store::Containers(reservoir),
        };
        let end = builder.add_fitting(FittingDef::new(cell(pipe, 0), kind))?;
        if feeds && let Some(&fluid) = builder.rng.choice(config.fluids) {
            builder.world.set_accepts(end, Some(&[fluid]))?;
        }
    }
    for (pipe, covers) in covers.into_iter().enumerate() {
        builder.add_fitting(FittingDef { covers, ..FittingDef::pipe(cell(pipe, 1)) })?;
    }
    Ok(())
}
