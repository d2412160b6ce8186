//! `antumbra view`: a window on a scene.

mod controls;
mod rig;
mod screen;
mod viewer;

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use self::controls::Controls;
use self::screen::Screen;
use self::viewer::Viewer;
use crate::options::ShotOptions;
use crate::scene::SceneSource;
use crate::{Result, Verdict};

/// How often an idle viewer looks at its file.
const NAP: Duration = Duration::from_millis(200);

#[derive(Args)]
#[command(after_help = controls::HELP)]
pub(crate) struct Arguments {
    /// A reference scene's name, or a .ron, .gltf, .glb, .obj, .stl, .ply, .fbx or .json file, which is opened again whenever it or a file that it names is saved
    scene: PathBuf,
    #[command(flatten)]
    shot: ShotOptions,
}

struct Application {
    viewer: Viewer,
    controls: Controls,
    screen: Option<Screen>,
    failure: Result<()>,
}

pub(crate) fn run(arguments: &Arguments) -> Result<Verdict> {
    let source = SceneSource::find(&arguments.scene)?;
    let events = EventLoop::new().map_err(|_| "there is no display for a window; `antumbra render` needs none")?;
    let viewer = Viewer::open(source, arguments.shot.clone())?;
    let mut application = Application { viewer, controls: Controls::default(), screen: None, failure: Ok(()) };
    events.run_app(&mut application)?;
    application.failure.map(|()| Verdict::Passed)
}

impl Application {
    fn open_window(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let attributes = Window::default_attributes().with_inner_size(PhysicalSize::<u32>::from(self.viewer.size()));
        self.screen = Some(Screen::new(events.create_window(attributes)?, self.viewer.gpu())?);
        Ok(())
    }

    fn handle(&mut self, events: &ActiveEventLoop, event: &WindowEvent) -> Result<()> {
        let Some(screen) = &mut self.screen else { return Ok(()) };
        match event {
            WindowEvent::RedrawRequested => {
                let Some(size) = screen.visible_size() else { return Ok(()) };
                screen.show(self.viewer.draw(size, self.controls.heading())?)?;
                screen.window().set_title(&self.viewer.title());
            }
            _ if controls::is_quit(event) => events.exit(),
            _ => self.controls.apply(event, &mut self.viewer)?,
        }
        Ok(())
    }

    fn stop_on(&mut self, result: Result<()>, events: &ActiveEventLoop) {
        if result.is_err() {
            self.failure = result;
            events.exit();
        }
    }
}

impl ApplicationHandler for Application {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let opened = self.open_window(events);
        self.stop_on(opened, events);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let handled = self.handle(events, &event);
        self.stop_on(handled, events);
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        self.viewer.reload_if_saved();
        let Some(screen) = &self.screen else { return };
        if screen.visible_size().is_some() && (self.viewer.has_news() || self.controls.heading() != glam::DVec3::ZERO) {
            screen.window().request_redraw();
        }
        events.set_control_flow(ControlFlow::wait_duration(NAP));
    }

    /// The surface must be dropped before the display is closed.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.screen = None;
    }
}
