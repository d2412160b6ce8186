//! `--passes`: what each pixel's centre sees, as numbers.

use std::collections::BTreeSet;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use antumbra_data::{Camera, Slot};
use antumbra_frame::{Options, Output, Samples, View, Viewport};
use antumbra_golden::write_atomically;
use antumbra_gpu::read_texture;
use antumbra_world::Stage;
use bytemuck::pod_collect_to_vec;
use clap::ValueEnum;
use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage, f16};
use glam::{DMat4, Vec3};
use serde_json::{Map, Value, json};

use crate::Result;
use crate::formats::Failure;
use crate::shot::Shot;

#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Pass {
    Depth,
    Normal,
    Albedo,
    Id,
    Motion,
}

impl Pass {
    fn output(self) -> Output {
        [Output::Depth, Output::Normal, Output::Albedo, Output::Id, Output::Motion][self as usize]
    }

    fn channels(self, bytes: &[u8], camera: &Camera) -> Vec<AnyChannel<FlatSamples>> {
        let triples = || {
            pod_collect_to_vec::<_, [u16; 4]>(bytes)
                .into_iter()
                .map(|[x, y, z, _]| [x, y, z].map(|bits| f16::from_bits(bits).to_f32()))
        };
        match self {
            Self::Depth => {
                split(["Z"], pod_collect_to_vec(bytes).into_iter().map(|stored| [metres(stored, camera)]).collect())
            }
            Self::Normal => {
                split(["N.X", "N.Y", "N.Z"], triples().map(|it| Vec3::from(it).normalize_or_zero().into()).collect())
            }
            Self::Albedo => split(["albedo.R", "albedo.G", "albedo.B"], triples().collect()),
            Self::Id => vec![AnyChannel::new("id", FlatSamples::U32(pod_collect_to_vec(bytes)))],
            Self::Motion => split(
                ["motion.X", "motion.Y"],
                bytes
                    .chunks_exact(4 * 2)
                    .map(|it| [0, 4].map(|at| bytemuck::pod_read_unaligned(&it[at..at + 4])))
                    .collect(),
            ),
        }
    }
}

fn split<const N: usize>(names: [&str; N], pixels: Vec<[f32; N]>) -> Vec<AnyChannel<FlatSamples>> {
    let channel = |(index, name): (usize, &&str)| {
        AnyChannel::new(*name, FlatSamples::F32(pixels.iter().map(|pixel| pixel[index]).collect()))
    };
    names.iter().enumerate().map(channel).collect()
}

/// The distance along the view's axis, from a viewport's reversed depth.
fn metres(stored: f32, camera: &Camera) -> f32 {
    match camera.orthographic {
        _ if stored <= 0.0 => f32::INFINITY,
        Some(lens) => (lens.far - f64::from(stored) * (lens.far - camera.near)) as f32,
        None => (camera.near / f64::from(stored)) as f32,
    }
}

pub(super) fn files_beside(picture: &Path) -> [PathBuf; 2] {
    ["passes.exr", "json"].map(|extension| picture.with_extension(extension))
}

pub(super) struct Passes {
    wanted: BTreeSet<Pass>,
    viewport: Viewport,
}

/// One frame's passes, read back.
pub(super) struct Taken {
    size: [u32; 2],
    camera: Camera,
    images: Vec<(Pass, Vec<u8>)>,
    ids: Map<String, Value>,
}

impl Passes {
    /// `None` if none is wanted.
    pub(super) fn of(wanted: &[Pass], shot: &Shot) -> Result<Option<Self>> {
        let wanted: BTreeSet<_> = wanted.iter().copied().collect();
        let outputs: Vec<_> = wanted.iter().map(|pass| pass.output()).collect();
        let viewport = (!wanted.is_empty()).then(|| shot.renderer.create_viewport(shot.asked().size(), &outputs));
        Ok(viewport.transpose()?.map(|viewport| Self { wanted, viewport }))
    }

    /// For motion it draws the frame before as well, so that a shard or a resumed sequence gets the same vectors.
    pub(super) fn take(&mut self, shot: &mut Shot, number: i64) -> Result<Taken> {
        for number in number - i64::from(self.wanted.contains(&Pass::Motion))..=number {
            shot.update(number)?;
            // In the albedo view, glass and blended surfaces with an alpha of 0.5 or more count as opaque.
            let mut options: Options = shot.options;
            (options.view, options.samples, options.occlusion_culling) = (View::Albedo, Samples::One, false);
            let mut encoder = shot.gpu.device.create_command_encoder(&Default::default());
            shot.renderer.record(&mut encoder, &mut self.viewport, &options)?;
            shot.gpu.queue.submit([encoder.finish()]);
        }
        let textures = self.wanted.iter().filter_map(|&pass| Some((pass, self.viewport.output(pass.output())?)));
        let read = |(pass, texture)| Ok((pass, read_texture(&shot.gpu.device, &shot.gpu.queue, texture)?));
        let images = textures.map(read).collect::<Result<Vec<_>>>()?;
        let ids = images.iter().find(|(pass, _)| *pass == Pass::Id).map(|(_, bytes)| names_by_id(bytes, shot.stage()));
        Ok(Taken { size: self.viewport.size(), camera: shot.camera, images, ids: ids.unwrap_or_default() })
    }
}

/// The node's name and ancestors for each id in the picture.
fn names_by_id(image: &[u8], stage: &Stage) -> Map<String, Value> {
    let (mut ids, sdfs) = (pod_collect_to_vec::<_, u32>(image), stage.sdf_owners());
    ids.dedup();
    let named = |id: u32| {
        let owner = match id.checked_sub(Output::FIRST_SDF_ID) {
            Some(index) => sdfs.get(index as usize).copied(),
            None => stage.owner_of(Slot(id.checked_sub(1)?)),
        };
        let mut names = stage.names_of(owner?);
        Some((id.to_string(), json!({"name": names.next(), "ancestors": names.collect::<Vec<_>>()})))
    };
    BTreeSet::from_iter(ids).into_iter().filter_map(named).collect()
}

impl Taken {
    pub(super) fn write_beside(self, picture: &Path) -> std::result::Result<(), Failure> {
        let ([exr_path, json_path], Self { size: [width, height], camera, images, ids }) =
            (files_beside(picture), self);
        let channels = images.iter().flat_map(|(pass, bytes)| pass.channels(bytes, &camera)).collect();
        let mut file = Cursor::new(Vec::new());
        Image::from_channels((width as usize, height as usize), AnyChannels::sort(channels))
            .write()
            .non_parallel()
            .to_buffered(&mut file)?;
        write_atomically(&exr_path, file.get_ref())?;

        let (focal, to_world) =
            (f64::from(height) / camera.view_height(), DMat4::from_rotation_translation(camera.rotation, camera.eye));
        let description = json!({
            "version": 1,
            "size": [width, height],
            "projection": if camera.orthographic.is_some() { "orthographic" } else { "perspective" },
            "world_to_camera": to_world.inverse().transpose().to_cols_array_2d(),
            "intrinsics": {"fx": focal, "fy": focal, "cx": f64::from(width) / 2.0, "cy": f64::from(height) / 2.0},
            "ids": ids,
        });
        Ok(write_atomically(&json_path, format!("{description:#}\n").as_bytes())?)
    }
}
