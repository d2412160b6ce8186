//! The renderer, driven by frame data that is written out here.
#![cfg(test)]

mod drawing;
mod movers;
mod picking;
mod sdfs;
mod set;
mod shadows;
