//! The role of each generated vessel, part and request.

macro_rules! roles {
    ($($(#[$doc:meta])* $name:ident $label:literal,)*) => {
        /// What a generated vessel, part or request is. It is kept in their `user_data`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Role {
            $($(#[$doc])* $name,)*
        }

        const ROLES: &[(Role, &str)] = &[$((Role::$name, $label)),*];
    };
}

roles! {
    /// A whole rocket.
    Rocket "rocket",
    /// A whole station.
    Station "station",
    /// A crew pod, the root of a rocket.
    Pod "pod",
    /// A parachute.
    Parachute "parachute",
    /// A heat shield, which holds ablator.
    HeatShield "heat-shield",
    /// A decoupler.
    Decoupler "decoupler",
    /// A tank of propellant, water or gas.
    Tank "tank",
    /// An engine, and its request for propellant.
    Engine "engine",
    /// An engine's request to make power.
    Alternator "alternator",
    /// A booster's nose.
    NoseCone "nose-cone",
    /// One end of a fuel line.
    FuelLine "fuel-line",
    /// A battery.
    Battery "battery",
    /// A block of attitude thrusters.
    Thruster "thruster",
    /// A reaction wheel.
    ReactionWheel "reaction-wheel",
    /// A lamp.
    Light "light",
    /// A solar panel.
    SolarPanel "solar-panel",
    /// A pressurised module.
    Module "module",
    /// A module's request for oxygen and power.
    LifeSupport "life-support",
    /// One bay of a truss.
    Truss "truss",
    /// A thin brace.
    Strut "strut",
    /// A radiator, and its coolant pump's request.
    Radiator "radiator",
    /// A dish.
    Antenna "antenna",
    /// A fuel cell, an electrolyser or a Sabatier reactor.
    Converter "converter",
}

impl Role {
    /// A name in lower case, such as `"solar-panel"`.
    pub fn label(self) -> &'static str {
        ROLES[self as usize].1
    }

    /// Never 0, which is the user data of a vessel that has split off.
    pub fn user_data(self) -> u64 {
        self as u64 + 1
    }

    /// The inverse of [`Role::user_data`].
    pub fn from_user_data(user_data: u64) -> Option<Self> {
        ROLES.get(usize::try_from(user_data.checked_sub(1)?).ok()?).map(|entry| entry.0)
    }
}
