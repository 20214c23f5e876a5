//! Text STL, with any number of solids and keywords in any letter case.

use super::VertexWelder;
use crate::error::{Error, Result, bail, quote};
use crate::mesh::geometry::{Geometry, GeometryCounts, check_vertex};
use crate::mesh::split_lines;

/// The keywords that begin the lines of one facet.
const FACET_LINES: [&str; 7] =
    ["facet", "outer loop", "vertex", "vertex", "vertex", "endloop", "endfacet"];
const FIRST_VERTEX_LINE: usize = 2;

pub(super) fn read(text: &str, counts: &mut GeometryCounts) -> Result<Geometry> {
    let lines = split_lines(text)?;
    if !text.trim_end().rsplit(['\n', '\r']).next().is_some_and(|line| ends_solid(line.trim())) {
        let error = Error::invalid("the file is cut off: it does not end with \"endsolid\"");
        return Err(error.with_line(lines.count()));
    }
    let mut parser = Parser::default();
    let mut last_line = 0;
    for (line, number) in lines.zip(1..).filter(|(line, _)| !line.is_empty()) {
        parser.parse_line(line, counts).map_err(|error| error.with_line(number))?;
        last_line = number;
    }
    if parser.next_line != 0 {
        return Err(parser.make_syntax_error("endsolid").with_line(last_line));
    }
    Ok(parser.welder.geometry)
}

fn has_prefix(line: &str, prefix: &str) -> bool {
    line.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
}

fn ends_solid(line: &str) -> bool {
    has_prefix(line, "endsolid") || has_prefix(line, "end solid")
}

#[derive(Default)]
struct Parser {
    welder: VertexWelder,
    corners: [[f32; 3]; 3],
    /// An index into `FACET_LINES`.
    next_line: usize,
}

impl Parser {
    fn parse_line(&mut self, line: &str, counts: &mut GeometryCounts) -> Result<()> {
        if has_prefix(line, "solid") || ends_solid(line) || has_prefix(line, "color") {
            return Ok(());
        }
        let (expected, mut tokens) = (FACET_LINES[self.next_line], line.split_whitespace());
        let mut is_next =
            |keyword: &str| tokens.next().is_some_and(|token| token.eq_ignore_ascii_case(keyword));
        match expected {
            // Normals are unused, and exporters often write them as NaN in some spelling.
            "facet" if has_prefix(line, expected) => counts.add_triangles(1)?,
            "vertex" if is_next(expected) => {
                let mut parse_next = || tokens.next().map(str::parse::<f32>);
                let [Some(Ok(x)), Some(Ok(y)), Some(Ok(z)), None] = [(); 4].map(|()| parse_next())
                else {
                    bail!("a vertex needs three numbers, not {}", quote(line));
                };
                check_vertex([x, y, z].map(f64::from))?;
                self.corners[self.next_line - FIRST_VERTEX_LINE] = [x, y, z];
            }
            "outer loop" if is_next("outer") && is_next("loop") && tokens.next().is_none() => {}
            "endloop" if line.eq_ignore_ascii_case(expected) => {}
            "endfacet" if line.eq_ignore_ascii_case(expected) => {
                self.welder.add_triangle(self.corners, counts)?;
            }
            _ => return Err(self.make_syntax_error(line)),
        }
        self.next_line = (self.next_line + 1) % FACET_LINES.len();
        Ok(())
    }

    fn make_syntax_error(&self, line: &str) -> Error {
        let expected = FACET_LINES[self.next_line];
        Error::invalid(format_args!("expected \"{expected}\", not {}", quote(line)))
    }
}
