//! Wavefront OBJ. A face belongs to the latest `o` or `g` name, and each name with faces is a part.

mod triangulator;

use super::geometry::{Geometry, GeometryCounts, check_vertex};
use super::{Model, split_lines};
use crate::disk::decode;
use crate::error::{Error, Result, bail, check_limit, quote};
use crate::limits::{MAX_CORNERS, MAX_GROUPS, MAX_VERTICES};
use std::borrow::Cow;
use std::collections::HashMap;
use triangulator::Triangulator;
use ullage_engine::MAX_ROWS;

pub(super) fn read(bytes: Cow<[u8]>, counts: &mut GeometryCounts) -> Result<Model> {
    let mut parser = Parser { pending_name: Some(String::new()), ..Parser::default() };
    parser.parse_text(&decode(&bytes).0, counts)?;
    drop(bytes);
    parser.into_model()
}

/// Consecutive faces under one `o` or `g` statement.
struct Group {
    part_index: usize,
    face_count: usize,
}

/// A face's reference to a vertex that the file has not defined yet.
struct ForwardReference {
    /// Counted from 1.
    number: u32,
    line: usize,
    preceding_vertex_count: usize,
}

#[derive(Default)]
struct Parser {
    /// The current line, counted from 1.
    line: usize,
    vertices: Vec<[f64; 3]>,
    /// The index and line of each non-finite vertex, which is an error only if a face uses it.
    invalid_vertices: Vec<(u32, usize)>,
    /// The vertex indices of all faces, concatenated.
    corners: Vec<u32>,
    face_sizes: Vec<u32>,
    /// Only those with a higher `number` than all before them.
    forward_references: Vec<ForwardReference>,
    groups: Vec<Group>,
    part_names: Vec<String>,
    part_indices: HashMap<String, usize>,
    /// The latest name, until a face belongs to it.
    pending_name: Option<String>,
}

impl Parser {
    fn parse_text(&mut self, text: &str, counts: &mut GeometryCounts) -> Result<()> {
        let mut continued = String::new();
        // The extra empty line terminates a continuation on the last line.
        for line in split_lines(text)?.chain([""]) {
            self.line += 1;
            let result = match line.strip_suffix('\\').filter(|_| !line.starts_with('#')) {
                Some(start) => {
                    continued.extend([start, " "]);
                    continue;
                }
                None if continued.is_empty() => self.parse_statement(line, counts),
                None => self.parse_statement(&(std::mem::take(&mut continued) + line), counts),
            };
            result.map_err(|error| error.with_line(self.line))?;
        }
        Ok(())
    }

    fn parse_statement(&mut self, statement: &str, counts: &mut GeometryCounts) -> Result<()> {
        let mut tokens = statement.split_whitespace().take_while(|token| !token.starts_with('#'));
        match tokens.next() {
            None | Some("vt" | "vn") => {}
            Some("v" | "V") => {
                counts.add_vertices(1)?;
                // A weight or a colour may follow the coordinates.
                self.parse_vertex(std::array::from_fn(|_| tokens.next().unwrap_or_default()))?;
            }
            // `fo` is a superseded spelling of `f`.
            Some("f" | "F" | "fo") => counts.add_triangles(self.parse_face(tokens)? - 2)?,
            Some("o" | "O" | "g" | "G") => {
                self.pending_name = Some(statement.trim_start()[1..].trim().to_owned());
            }
            Some(keyword) => check_ignorable(keyword)?,
        }
        Ok(())
    }

    fn parse_vertex(&mut self, tokens: [&str; 3]) -> Result<()> {
        let [Ok(x), Ok(y), Ok(z)] = tokens.map(str::parse::<f64>) else {
            bail!("a vertex needs three numbers, not {}", quote(tokens.join(" ").trim_end()));
        };
        if check_vertex([x, y, z]).is_err() {
            self.invalid_vertices.push((self.vertices.len() as u32, self.line));
        }
        // Adding 0 turns −0 into 0.
        self.vertices.push([x + 0.0, y + 0.0, z + 0.0]);
        Ok(())
    }

    /// Returns the face's corner count, which is at least 3.
    fn parse_face<'a>(&mut self, tokens: impl Iterator<Item = &'a str>) -> Result<usize> {
        self.begin_group()?;
        let mut corner_count = 0;
        for token in tokens {
            corner_count += 1;
            check_limit("corners in one face", corner_count, MAX_CORNERS)?;
            let index = self.parse_corner(token)?;
            self.corners.push(index);
        }
        if corner_count < 3 {
            bail!("a face needs at least 3 corners, and this has {corner_count}");
        }
        self.face_sizes.push(corner_count as u32);
        self.groups.last_mut().expect("begin_group adds the first group").face_count += 1;
        Ok(corner_count)
    }

    /// Returns the corner's vertex index, counted from 0.
    fn parse_corner(&mut self, token: &str) -> Result<u32> {
        let digits = &token[..token.bytes().position(|byte| byte == b'/').unwrap_or(token.len())];
        let vertex_count = self.vertices.len();
        match digits.parse::<i128>() {
            Ok(number) if (1..=vertex_count as i128).contains(&number) => Ok(number as u32 - 1),
            Ok(number) if (-(vertex_count as i128)..0).contains(&number) => {
                Ok((vertex_count as i128 + number) as u32)
            }
            Ok(number) if (1..=MAX_VERTICES as i128).contains(&number) => {
                let number = number as u32;
                if self.forward_references.last().is_none_or(|last| last.number < number) {
                    let (line, preceding_vertex_count) = (self.line, vertex_count);
                    let reference = ForwardReference { number, line, preceding_vertex_count };
                    self.forward_references.push(reference);
                }
                Ok(number - 1)
            }
            Ok(number) => Err(make_range_error(number, vertex_count)),
            Err(_) if digits.is_empty() => bail!("the corner {} has no vertex index", quote(token)),
            Err(_) => bail!("a vertex index must be a whole number, not {}", quote(digits)),
        }
    }

    fn begin_group(&mut self) -> Result<()> {
        let Some(name) = self.pending_name.take() else { return Ok(()) };
        // Two different names in a legacy encoding may decode to the same string.
        let existing = self.part_indices.get(&name).filter(|_| !name.contains('\u{FFFD}'));
        let part_index = existing.copied().unwrap_or(self.part_names.len());
        if part_index == self.part_names.len() {
            check_limit("parts in one vessel", part_index + 1, MAX_ROWS)?;
            self.part_indices.insert(name.clone(), part_index);
            self.part_names.push(name);
        }
        self.groups.push(Group { part_index, face_count: 0 });
        check_limit("o and g statements with faces", self.groups.len(), MAX_GROUPS)
    }

    fn check_references(&self) -> Result<()> {
        let mut references = self.forward_references.iter();
        if let Some(dangling) = references.find(|item| item.number as usize > self.vertices.len()) {
            let error = make_range_error(dangling.number.into(), dangling.preceding_vertex_count);
            return Err(error.with_line(dangling.line));
        }
        self.corners.iter().try_for_each(|&index| {
            match self.invalid_vertices.binary_search_by_key(&index, |&(invalid, _)| invalid) {
                Ok(position) => check_vertex(self.vertices[index as usize])
                    .map_err(|error| error.with_line(self.invalid_vertices[position].1)),
                Err(_) => Ok(()),
            }
        })
    }

    /// Copies into each part the vertices that its groups use, in order of first use.
    fn into_model(mut self) -> Result<Model> {
        self.check_references()?;
        let mut shapes = vec![Geometry::default(); self.part_names.len()];
        let mut triangulator = Triangulator::default();
        // For each vertex, the last group that used it (counted from 1) and its index in that part.
        let mut remapping = vec![(0_u32, 0_u32); self.vertices.len()];
        let (mut corners, mut face_sizes) = (&mut self.corners[..], self.face_sizes.iter());
        for (group, group_number) in self.groups.iter().zip(1..) {
            let Geometry { vertices, triangles } = &mut shapes[group.part_index];
            for &size in face_sizes.by_ref().take(group.face_count) {
                let face;
                (face, corners) = corners.split_at_mut(size as usize);
                for corner in face.iter_mut() {
                    let remapped = &mut remapping[*corner as usize];
                    if remapped.0 != group_number {
                        *remapped = (group_number, vertices.len() as u32);
                        vertices.push(self.vertices[*corner as usize]);
                    }
                    *corner = remapped.1;
                }
                triangulator.triangulate(face, vertices, triangles);
            }
        }
        Ok(Model::from_shapes(self.part_names.into_iter().zip(shapes)))
    }
}

/// Accepts any other keyword, standard or a vendor's, unless geometry would be lost with it.
fn check_ignorable(keyword: &str) -> Result<()> {
    let is_any = |known: &[&str]| known.iter().any(|known| known.eq_ignore_ascii_case(keyword));
    // A number here is a wrapped line, or a vertex or face without its space.
    let operand = keyword.strip_prefix(['v', 'V', 'f', 'F']).unwrap_or(keyword);
    let is_data =
        operand.starts_with(|first: char| first.is_ascii_digit() || "+-.,".contains(first));
    if is_any(&["surf", "bsp", "bzp", "cdp"]) {
        bail!("free-form surfaces cannot be read; export them as polygons");
    } else if is_any(&["call"]) {
        bail!("\"call\" includes another file, which cannot be read; export the model as one file");
    } else if is_data || !keyword.bytes().all(|byte| byte.is_ascii_graphic()) {
        bail!("a statement must begin with a keyword and a space, not {}", quote(keyword));
    }
    Ok(())
}

fn make_range_error(number: i128, vertex_count: usize) -> Error {
    Error::invalid(format_args!(
        "the vertex index {number} is out of range: there are {vertex_count} vertices above it, \
         counted from 1"
    ))
}
