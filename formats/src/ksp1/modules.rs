//! The `MODULE` nodes of a part, in a config or in a vessel.

use super::config_node::Node;

/// The modules that the reader interprets.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ModuleKind {
    Ablator,
    Alternator,
    AnchoredDecoupler,
    Clamp,
    Command,
    Converter,
    CrossfeedToggle,
    Decoupler,
    DockingPort,
    Engine,
    EngineModes,
    Fairing,
    FuelLine,
    Generator,
    /// An engine that a mod's own code simulates, such as RealFuels' `ModuleEnginesRF`.
    ModEngine,
    Panel,
    Rcs,
}

impl ModuleKind {
    fn from_name(name: &str) -> Option<Self> {
        Some(match name {
            "ModuleAblator" => Self::Ablator,
            "ModuleAlternator" => Self::Alternator,
            "ModuleAnchoredDecoupler" => Self::AnchoredDecoupler,
            "LaunchClamp" => Self::Clamp,
            "ModuleCommand" => Self::Command,
            "ModuleResourceConverter" => Self::Converter,
            "ModuleToggleCrossfeed" => Self::CrossfeedToggle,
            "ModuleDecouple" => Self::Decoupler,
            "ModuleDockingNode" | "ModuleDockingNodeFixed" => Self::DockingPort,
            "ModuleEngines" | "ModuleEnginesFX" => Self::Engine,
            "MultiModeEngine" => Self::EngineModes,
            "ModuleProceduralFairing" => Self::Fairing,
            "CModuleFuelLine" => Self::FuelLine,
            "ModuleGenerator" => Self::Generator,
            "ModuleDeployableSolarPanel" | "KopernicusSolarPanel" => Self::Panel,
            "ModuleRCS" | "ModuleRCSFX" => Self::Rcs,
            _ if name.starts_with("ModuleEngines") => Self::ModEngine,
            _ => return None,
        })
    }
}

/// A part's interpreted modules, in file order.
pub(super) struct Modules<'a>(Vec<(ModuleKind, Node<'a>)>);

impl<'a> Modules<'a> {
    pub(super) fn from_part(part: Node<'a>) -> Self {
        let classify =
            |module: Node<'a>| Some((ModuleKind::from_name(module.get_text("name")?)?, module));
        Self(part.find_nodes("MODULE").filter_map(classify).collect())
    }

    pub(super) fn find_all(&self, kind: ModuleKind) -> impl Iterator<Item = Node<'a>> {
        self.0.iter().filter(move |module| module.0 == kind).map(|module| module.1)
    }

    pub(super) fn contains(&self, kind: ModuleKind) -> bool {
        self.find_all(kind).next().is_some()
    }

    /// The modules of a kind, then empty nodes without end, since old files omit modules.
    pub(super) fn iter_padded(&self, kind: ModuleKind) -> impl Iterator<Item = Node<'a>> {
        self.find_all(kind).chain(std::iter::repeat(Node::EMPTY))
    }

    /// The first module of a kind, or an empty node.
    pub(super) fn get_first(&self, kind: ModuleKind) -> Node<'a> {
        self.find_all(kind).next().unwrap_or(Node::EMPTY)
    }
}
