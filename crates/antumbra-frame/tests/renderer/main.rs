//! The renderer, driven by frame data that is written out here.
#![cfg(test)]

mod cameras;
mod control;
mod deformations;
mod drawing;
mod effects;
mod glass;
mod large;
mod layered;
mod light;
mod movers;
mod normal_maps;
mod paths;
mod picking;
mod realtime;
mod refusals;
mod sdf_crowds;
mod sdf_forms;
mod sdfs;
mod see_through;
mod set;
mod shadows;
mod thin_gaps;
mod traced;
mod viewports;
