//! A PLY file as its header and its rows.

use antumbra_data::srgb_to_linear;
use glam::{DVec3, Vec2, Vec3};
use ply_rs_bw::parser::Parser;
use ply_rs_bw::ply::{ElementDef, Encoding, Header, Property, PropertyAccess, PropertyAccessResult};

use crate::error::Fallible;
use crate::files::{Source, lossy_text_of};

const END_OF_HEADER: &str = "end_header";
/// The constant spherical harmonic, in which a Gaussian splat keeps its colour.
const HARMONIC_0: f64 = 0.282_094_79;

/// The properties that we draw, of an element of any kind.
#[derive(Default)]
pub(super) struct Row {
    pub(super) position: DVec3,
    pub(super) normal: Vec3,
    pub(super) uv: Vec2,
    /// In sRGB, from 0 to 1 or, as some floats are, to 255.
    encoded_color: Option<Vec3>,
    pub(super) indices: Vec<u32>,
    pub(super) corner_uvs: Vec<f32>,
    pub(super) edge: [Option<u32>; 2],
}

impl Row {
    /// Linear.
    pub(super) fn color(&self) -> Option<Vec3> {
        let encoded = self.encoded_color.map(|color| if color.max_element() > 2.0 { color / 255.0 } else { color })?;
        Some(encoded.clamp(Vec3::ZERO, Vec3::ONE).map(srgb_to_linear))
    }

    fn set_number(&mut self, name: &str, number: f64, brightest: f64) {
        let mut set_color = |lane: usize, share: f64| self.encoded_color.get_or_insert_default()[lane] = share as f32;
        // Some writers call a colour's unsigned bytes `char`.
        let level = if number < 0.0 && brightest == 255.0 { number + 256.0 } else { number } / brightest;
        let index = Some(if number < 0.0 { u32::MAX } else { number as u32 });
        match name {
            "x" => self.position.x = number,
            "y" => self.position.y = number,
            "z" => self.position.z = number,
            "nx" | "normal_x" => self.normal.x = number as f32,
            "ny" | "normal_y" => self.normal.y = number as f32,
            "nz" | "normal_z" => self.normal.z = number as f32,
            "s" | "u" | "texture_u" | "texture_s" => self.uv.x = number as f32,
            "t" | "v" | "texture_v" | "texture_t" => self.uv.y = number as f32,
            "red" | "r" | "diffuse_red" => set_color(0, level),
            "green" | "g" | "diffuse_green" => set_color(1, level),
            "blue" | "b" | "diffuse_blue" => set_color(2, level),
            "f_dc_0" => set_color(0, (0.5 + HARMONIC_0 * number).min(1.0)),
            "f_dc_1" => set_color(1, (0.5 + HARMONIC_0 * number).min(1.0)),
            "f_dc_2" => set_color(2, (0.5 + HARMONIC_0 * number).min(1.0)),
            "vertex1" => self.edge[0] = index,
            "vertex2" => self.edge[1] = index,
            _ => {}
        }
    }
}

impl PropertyAccess for Row {
    fn new() -> Self {
        Self::default()
    }

    fn set_property(&mut self, name: &str, property: Property) -> PropertyAccessResult {
        match (name, property) {
            // A negative index is as far out of range as any.
            ("vertex_indices" | "vertex_index", list) => self.indices = list.to_u32_list().unwrap_or(vec![u32::MAX; 3]),
            ("texcoord", Property::ListFloat(list)) => self.corner_uvs = list,
            ("texcoord", Property::ListDouble(list)) => self.corner_uvs = list.iter().map(|&uv| uv as f32).collect(),
            (_, Property::Char(number)) => self.set_number(name, number.into(), 255.0),
            (_, Property::UChar(number)) => self.set_number(name, number.into(), 255.0),
            (_, Property::Short(number)) => self.set_number(name, number.into(), 255.0),
            (_, Property::UShort(number)) => self.set_number(name, number.into(), 65_535.0),
            (_, Property::Int(number)) => self.set_number(name, number.into(), 255.0),
            (_, Property::UInt(number)) => self.set_number(name, number.into(), 255.0),
            (_, Property::Float(number)) => self.set_number(name, number.into(), 1.0),
            (_, Property::Double(number)) => self.set_number(name, number, 1.0),
            _ => return PropertyAccessResult::Ignored,
        }
        PropertyAccessResult::Set
    }
}

pub(super) struct Table {
    header: Header,
    /// The whole file, and where its rows start.
    bytes: Vec<u8>,
    start: usize,
}

impl Table {
    pub(super) fn open(bytes: Vec<u8>) -> Fallible<Self> {
        let end_of_header = |bytes: &[u8]| {
            let found = bytes.windows(END_OF_HEADER.len()).position(|word| word == END_OF_HEADER.as_bytes())?;
            Some(found + END_OF_HEADER.len())
        };
        // A text in UTF-16 shows its words only once it is decoded.
        let bytes = if end_of_header(&bytes).is_some() { bytes } else { lossy_text_of(&bytes).into_owned().into() };
        let end = end_of_header(&bytes).ok_or("not a valid PLY file: it has no `end_header`")?;
        let tidy = lines_of(&lossy_text_of(&bytes[..end])).collect::<Vec<_>>().join("\n");
        let header = Parser::<Row>::new().read_ply_header(&mut tidy.as_bytes()).map_err(|error| {
            format!(
                "not a valid PLY file: {}",
                error.to_string().split("\n\tError").next().unwrap_or_default().replace("\n\t", " ").replace('\n', "")
            )
        })?;
        let line_end =
            bytes[end..].iter().position(|&byte| byte == b'\n').filter(|_| header.encoding != Encoding::Ascii);
        let table = Self { start: end + line_end.map_or(0, |length| length + 1), header, bytes };
        let has = |name| table.header.elements.get("vertex").is_some_and(|vertex| vertex.properties.contains_key(name));
        if !(has("x") && has("y")) {
            return Err("not a valid PLY file: it has no `vertex` element with `x` and `y`".to_owned());
        }
        if table.count("tristrips") > 0 {
            return Err("its faces are triangle strips; export it with plain faces".to_owned());
        }
        Ok(table)
    }

    /// How many rows the header gives an element.
    pub(super) fn count(&self, element: &str) -> u64 {
        self.header.elements.get(element).map_or(0, |element| element.count as u64)
    }

    /// By MeshLab's custom, a comment names it.
    pub(super) fn texture_file(&self) -> Option<String> {
        let named = |comment: &String| {
            let (word, name) = comment.split_once(char::is_whitespace)?;
            word.eq_ignore_ascii_case("TextureFile").then(|| name.trim().to_owned())
        };
        self.header.comments.iter().find_map(named)
    }

    /// Visits each row with its element's name. A row that cannot be read, and an early end, are flaws.
    pub(super) fn for_each_row(self, source: Source, mut visit: impl FnMut(&str, Row)) {
        let (parser, encoding, mut rest) = (Parser::<Row>::new(), self.header.encoding, &self.bytes[self.start..]);
        let text = if encoding == Encoding::Ascii { lossy_text_of(rest) } else { "".into() };
        let mut lines = lines_of(&text);
        // `None` is the file's end.
        let mut next = |element: &ElementDef| match encoding {
            Encoding::Ascii => lines.next().map(|line| parser.read_ascii_element(line, element).map_err(|_| line)),
            Encoding::BinaryBigEndian => parser.read_big_endian_element(&mut rest, element).ok().map(Ok),
            Encoding::BinaryLittleEndian => parser.read_little_endian_element(&mut rest, element).ok().map(Ok),
        };
        for element @ ElementDef { name, count, .. } in
            self.header.elements.values().filter(|all| !all.properties.is_empty())
        {
            let mut is_sound = true;
            for index in 0..*count {
                let Some(row) = next(element) else {
                    source.flaw(format!("it ends at {name} {index} of {count}; is it cut short?"), "the rest is drawn");
                    return;
                };
                if let Err(line) = row
                    && std::mem::take(&mut is_sound)
                {
                    let cause = format!("{name} {index} does not hold the numbers that the header says: {line:.80}");
                    source.flaw(cause, "such rows are left out");
                }
                // A vertex keeps its place, so that the others keep their numbers.
                visit(name, row.unwrap_or_else(|_| Row { position: DVec3::NAN, ..Row::default() }));
            }
        }
    }
}

fn lines_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(['\r', '\n']).map(str::trim).filter(|line| !line.is_empty())
}
