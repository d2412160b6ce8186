//! From the mouse and the keys to what a viewer does.

use std::collections::HashSet;

use clap::ValueEnum;
use glam::{DVec2, DVec3};
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{Key, KeyCode, NamedKey, PhysicalKey};

use super::viewer::Viewer;
use crate::Result;
use crate::options::choices::{Switch, ViewChoice};

pub(super) const HELP: &str = "\
Controls:
  left drag, wheel      orbit, and zoom
  right drag, WASD, QE  look, and fly
  R                     the scene's own camera
  click                 say what is there
  space, left, right    pause, and scrub by a tenth of a second
  1 to 9                the views, in the order of --view
  F1 to F12             the switches, in the order of --enable
  L                     direct, real-time or path lighting
  drop a file           open it
  P                     write <scene>-0000.png, or the next free name
  escape                quit

Examples:
  antumbra view courtyard
  antumbra view my-scene.ron --size 800x600 --samples 1";

/// Physical keys, so that they lie in the same places in any keyboard layout.
const FLYING: [(KeyCode, DVec3); 6] = [
    (KeyCode::KeyW, DVec3::NEG_Z),
    (KeyCode::KeyS, DVec3::Z),
    (KeyCode::KeyA, DVec3::NEG_X),
    (KeyCode::KeyD, DVec3::X),
    (KeyCode::KeyQ, DVec3::NEG_Y),
    (KeyCode::KeyE, DVec3::Y),
];
const SCRUB: f64 = 0.1;
/// A press that travels fewer pixels than this is a click.
const CLICK: f64 = 4.0;

#[derive(Default)]
pub(super) struct Controls {
    held: HashSet<KeyCode>,
    cursor: DVec2,
    /// The button that is down, and how far it has travelled.
    drag: Option<(MouseButton, f64)>,
}

pub(super) fn is_quit(event: &WindowEvent) -> bool {
    matches!(
        event,
        WindowEvent::CloseRequested
            | WindowEvent::KeyboardInput { event: KeyEvent { logical_key: Key::Named(NamedKey::Escape), .. }, .. }
    )
}

impl Controls {
    /// Where the held keys fly, in the camera's space.
    pub(super) fn heading(&self) -> DVec3 {
        FLYING.iter().filter(|(key, _)| self.held.contains(key)).map(|(_, direction)| *direction).sum()
    }

    pub(super) fn apply(&mut self, event: &WindowEvent, viewer: &mut Viewer) -> Result<()> {
        match *event {
            WindowEvent::CursorMoved { position, .. } => self.move_cursor(DVec2::new(position.x, position.y), viewer),
            WindowEvent::MouseInput { state, button, .. } if state.is_pressed() => self.drag = Some((button, 0.0)),
            WindowEvent::MouseInput { .. } => {
                if let Some((MouseButton::Left, ..CLICK)) = self.drag.take() {
                    viewer.pick(self.cursor.as_uvec2())?;
                }
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. } => {
                viewer.rig().zoom(lines.into());
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(by), .. } => viewer.rig().zoom(by.y / 40.0),
            WindowEvent::KeyboardInput { event: ref key, is_synthetic: false, .. } => self.press(key, viewer)?,
            WindowEvent::DroppedFile(ref file) => viewer.open_another(file.clone()),
            WindowEvent::Focused(false) => self.held.clear(),
            _ => {}
        }
        Ok(())
    }

    fn move_cursor(&mut self, to: DVec2, viewer: &mut Viewer) {
        let by = to - std::mem::replace(&mut self.cursor, to);
        let Some((button, travelled)) = &mut self.drag else { return };
        *travelled += by.length();
        match button {
            MouseButton::Left if *travelled >= CLICK => viewer.rig().orbit(by),
            MouseButton::Right => viewer.rig().look(by),
            _ => {}
        }
    }

    fn press(&mut self, key: &KeyEvent, viewer: &mut Viewer) -> Result<()> {
        use KeyCode::*;
        const DIGITS: [KeyCode; 9] = [Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9];
        const FUNCTIONS: [KeyCode; 12] = [F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12];
        let PhysicalKey::Code(code) = key.physical_key else { return Ok(()) };
        if !key.state.is_pressed() {
            self.held.remove(&code);
            return Ok(());
        }
        self.held.insert(code);
        match (code, key.logical_key.to_text()) {
            (ArrowLeft, _) => viewer.scrub(-SCRUB),
            (ArrowRight, _) => viewer.scrub(SCRUB),
            _ if key.repeat => {}
            (Space, _) => viewer.toggle_pause(),
            (_, Some("r" | "R")) => viewer.drop_rig(),
            (_, Some("l" | "L")) => viewer.switch_lighting()?,
            (_, Some("p" | "P")) => viewer.take_screenshot(),
            _ => {
                bound(&DIGITS, code).into_iter().try_for_each(|view: ViewChoice| viewer.show(view))?;
                bound(&FUNCTIONS, code).into_iter().try_for_each(|switch: Switch| viewer.toggle(switch))?;
            }
        }
        Ok(())
    }
}

/// The enum's Nth value, if `key` is the Nth of `keys`.
fn bound<T: ValueEnum>(keys: &[KeyCode], key: KeyCode) -> Option<T> {
    T::value_variants().get(keys.iter().position(|it| *it == key)?).cloned()
}
