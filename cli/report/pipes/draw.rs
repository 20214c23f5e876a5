//! Drawing a map of pipes, and saying what its marks mean.

use super::layout::{Layer, Link, LinkKind, MapNode, PipeMap};
use crate::colour::Colour;
use crate::inspect::format_fitting;
use crate::report::html::{Escaped, append};
use crate::text::group_by_key;
use ullage_engine::FittingKind;

/// Past this many, dashed lines between frames would hide the pipes.
const MAX_DASHED_LINKS: usize = 40;
/// Up to this many fittings each have a tooltip.
const MAX_TOOLTIPS: usize = 400;

/// A kind of mark, in the order of drawing.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Marker {
    Pipe,
    End,
    Tank,
    Pump,
    /// A pump that faces out of its layer.
    VerticalPump,
}

impl Marker {
    fn from_node(node: &MapNode) -> Self {
        match node.def.kind {
            FittingKind::Pipe { .. } => Self::Pipe,
            FittingKind::End { .. } => Self::End,
            FittingKind::Tank { .. } => Self::Tank,
            FittingKind::Pump { .. } if node.facing[2] == 0 => Self::Pump,
            FittingKind::Pump { .. } => Self::VerticalPump,
        }
    }

    fn format_path(self, node: &MapNode) -> String {
        let ([x, y], [right, down, higher]) = (node.position, node.facing.map(f64::from));
        match self {
            Self::Pipe => format!("M{x} {y}h0"),
            Self::End => format!("M{x} {y}m-1.3 0a1.3 1.3 0 0 0 2.6 0a1.3 1.3 0 0 0-2.6 0"),
            Self::Tank => format!("M{x} {y}m-1.6-1.6h3.2v3.2h-3.2z"),
            Self::Pump => {
                let corner = |forward: f64, lateral: f64| {
                    let x = f64::from(x) + forward * right - lateral * down;
                    format!("{x:.1} {:.1}", f64::from(y) + forward * down + lateral * right)
                };
                format!("M{}L{} {}z", corner(2.0, 0.0), corner(-1.6, 1.9), corner(-1.6, -1.9))
            }
            Self::VerticalPump => {
                let upright = if higher > 0.0 { "m1-1v2" } else { "" };
                format!("M{x} {y}m-2 0l2-2 2 2-2 2zm1 0h2m-2 0{upright}")
            }
        }
    }
}

impl PipeMap {
    fn list_dashed_links(&self) -> Vec<&Link> {
        let leaving = self.links.iter().filter(|link| link.kind != LinkKind::WithinLayer);
        Some(leaving.collect::<Vec<_>>())
            .filter(|all| all.len() <= MAX_DASHED_LINKS)
            .unwrap_or_default()
    }

    /// What the marks mean, for those that this map has.
    pub fn format_caption(&self) -> String {
        let has = |marker| self.nodes.iter().any(|node| Marker::from_node(node) == marker);
        let has_link = |kind| self.links.iter().any(|link| link.kind == kind);
        let is_dashed = !self.list_dashed_links().is_empty();
        let sentences = [
            (true, "At the end of the run. Each frame is one flat layer of a network."),
            (self.font_size.is_none(), "There are too many to name."),
            (has(Marker::Tank), "Squares are tanks."),
            (has(Marker::End), "Circles are pipe ends."),
            (has(Marker::Pump), "A triangle is a pump, and points the way that it drives."),
            (
                has(Marker::VerticalPump),
                "A diamond is a pump that drives toward the next higher (+) or lower (−) layer.",
            ),
            (
                has_link(LinkKind::BetweenLayers),
                "A small ∧ or ∨ marks a connection to the next higher or lower layer.",
            ),
            (is_dashed, "Dashed lines link what connects between layers or by a join."),
            (!is_dashed && has_link(LinkKind::Joined), "There are too many joins to draw."),
        ];
        let sentences =
            sentences.into_iter().filter(|sentence| sentence.0).map(|sentence| sentence.1);
        sentences.collect::<Vec<_>>().join(" ")
    }

    /// `colour` receives a map node and the pressure minus suction at the port being drawn.
    pub fn draw(&self, page: &mut String, title: &str, colour: impl Fn(&MapNode, i32) -> Colour) {
        let [width, height] = self.size;
        append!(
            page,
            r#"<svg class="pipes" viewBox="0 0 {width} {height}" role="img" aria-label="{title}">"#
        );
        self.draw_frames(page);
        let within = self.links.iter().filter(|link| link.kind == LinkKind::WithinLayer);
        let lines = within.map(|link| {
            let nodes @ [first, second] = link.nodes.map(|node| &self.nodes[node]);
            // A pipe's colour runs up to what it meets, and a tank has none of its own.
            let owner = usize::from(
                Marker::from_node(second) == Marker::Pipe
                    || Marker::from_node(first) == Marker::Tank,
            );
            let ([x, y], [to_x, to_y]) = (first.position, second.position);
            let line = format!("M{x} {y}l{} {}", to_x - x, to_y - y);
            ((Marker::Pipe, colour(nodes[owner], link.pressures[owner])), line)
        });
        let marks = self.nodes.iter().map(|node| {
            let marker = Marker::from_node(node);
            let fill =
                if marker == Marker::Tank { Colour([255; 3]) } else { colour(node, node.pressure) };
            ((marker, fill), marker.format_path(node))
        });
        let mut shapes = group_by_key(lines.chain(marks));
        shapes.sort_by_key(|((marker, _), _)| *marker);
        for ((marker, colour), paths) in shapes {
            let attributes = match marker {
                Marker::Pipe => r#"class="pipe" stroke"#,
                Marker::End => r#"class="fitting outlet" fill"#,
                Marker::Tank => r#"class="fitting tank" fill"#,
                Marker::Pump | Marker::VerticalPump => r#"class="fitting pump" fill"#,
            };
            append!(page, r#"<path {attributes}="{colour}" d="{}"/>"#, paths.concat());
        }
        self.draw_layer_links(page);
        for node in self.nodes.iter().filter(|_| self.nodes.len() <= MAX_TOOLTIPS) {
            let ([x, y], name) = (node.position, format_fitting(&node.def));
            append!(
                page,
                r#"<circle class="tip" cx="{x}" cy="{y}" r="2"><title>{name}</title></circle>"#
            );
        }
        page.push_str("</svg>");
    }

    fn draw_frames(&self, page: &mut String) {
        let frame = |&Layer { corner: [x, y], size: [width, height], .. }: &Layer| {
            format!("M{x} {y}h{width}v{height}H{x}z")
        };
        append!(
            page,
            r#"<path class="frame" d="{}"/>"#,
            self.layers.iter().map(frame).collect::<String>()
        );
        let Some(font_size) = self.font_size else { return };
        for Layer { corner, title, .. } in &self.layers {
            let [x, y] =
                [f64::from(corner[0]) + 0.5 * font_size, f64::from(corner[1]) + 1.3 * font_size];
            append!(
                page,
                r#"<text x="{x:.1}" y="{y:.1}" font-size="{font_size:.2}">{}</text>"#,
                Escaped(title)
            );
        }
    }

    /// The connections that leave a layer, and joins.
    fn draw_layer_links(&self, page: &mut String) {
        let ends = |link: &Link| link.nodes.map(|node| self.nodes[node].position);
        let between = self.links.iter().filter(|link| link.kind == LinkKind::BetweenLayers);
        let chevrons = between.map(ends).map(|[[x, y], [to_x, to_y]]| {
            format!("M{x} {y}m1.5-1.4l.6-.8.6.8M{to_x} {to_y}m1.5 1.4l.6.8.6-.8")
        });
        let dashes =
            self.list_dashed_links().into_iter().map(ends).map(|[[x, y], [to_x, to_y]]| {
                // The curve separates the lines that share a row.
                let (control_x, control_y) =
                    ((x + to_x) / 2 + (y - to_y) / 5, (y + to_y) / 2 + (to_x - x) / 5);
                format!("M{x} {y}Q{control_x} {control_y} {to_x} {to_y}")
            });
        for (class, path) in
            [("rise", chevrons.collect::<String>()), ("crossing", dashes.collect())]
        {
            if !path.is_empty() {
                append!(page, r#"<path class="{class}" d="{path}"/>"#);
            }
        }
    }
}
