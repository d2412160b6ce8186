//! Intel's Open Image Denoise, version 2, through its C API. It is loaded when it is asked for, so no build needs it.

use std::ffi::{CStr, OsString, c_char, c_int, c_void};
use std::path::Path;

use antumbra_frame::PathPicture;
use glam::Vec3;
use libloading::Library;

use crate::Result;

const LIBRARY: &str = if cfg!(windows) {
    "OpenImageDenoise.dll"
} else if cfg!(target_os = "macos") {
    "libOpenImageDenoise.2.dylib"
} else {
    "libOpenImageDenoise.so.2"
};
const ADVICE: &str = "Install it with `conda install -c conda-forge openimagedenoise`, or from \
    https://www.openimagedenoise.org, and set ANTUMBRA_OIDN to its library if the system does not find it. \
    `--denoise filter` needs nothing";

/// `OIDN_DEVICE_TYPE_CPU`, which can work on our own memory, and `OIDN_FORMAT_FLOAT3`.
const CPU: c_int = 1;
const FLOAT3: c_int = 3;

type Handle = *mut c_void;
type Action = unsafe extern "C" fn(Handle);
type SetImage = unsafe extern "C" fn(Handle, *const c_char, *mut Vec3, c_int, usize, usize, usize, usize, usize);

pub(crate) struct Oidn {
    new_device: unsafe extern "C" fn(c_int) -> Handle,
    commit_device: Action,
    device_error: unsafe extern "C" fn(Handle, *mut *const c_char) -> c_int,
    release_device: Action,
    new_filter: unsafe extern "C" fn(Handle, *const c_char) -> Handle,
    set_image: SetImage,
    set_bool: unsafe extern "C" fn(Handle, *const c_char, bool),
    commit_filter: Action,
    execute_filter: Action,
    release_filter: Action,
}

#[expect(unsafe_code)]
impl Oidn {
    /// From the file that `ANTUMBRA_OIDN` names, or else the active conda environment, or else wherever the system looks.
    pub(crate) fn load() -> Result<Self> {
        let folder = if cfg!(windows) { "Library/bin" } else { "lib" };
        let in_conda = std::env::var_os("CONDA_PREFIX").map(|prefix| Path::new(&prefix).join(folder).join(LIBRARY));
        let file = std::env::var_os("ANTUMBRA_OIDN").or(in_conda.filter(|file| file.exists()).map(OsString::from));
        // SAFETY: the user installed this library, and each function has the type that `oidn.h` of version 2 gives it. The
        // library is never unloaded, as its threads outlive its devices.
        let open = || unsafe {
            let library = Box::leak(Box::new(Library::new(file.unwrap_or(LIBRARY.into()))?));
            Ok::<_, libloading::Error>(Self {
                new_device: *library.get(b"oidnNewDevice")?,
                commit_device: *library.get(b"oidnCommitDevice")?,
                device_error: *library.get(b"oidnGetDeviceError")?,
                release_device: *library.get(b"oidnReleaseDevice")?,
                new_filter: *library.get(b"oidnNewFilter")?,
                set_image: *library.get(b"oidnSetSharedFilterImage")?,
                set_bool: *library.get(b"oidnSetFilterBool")?,
                commit_filter: *library.get(b"oidnCommitFilter")?,
                execute_filter: *library.get(b"oidnExecuteFilter")?,
                release_filter: *library.get(b"oidnReleaseFilter")?,
            })
        };
        Ok(open().map_err(|error| format!("Open Image Denoise 2 cannot be loaded ({error}). {ADVICE}"))?)
    }

    pub(crate) fn denoise(&self, picture: &mut PathPicture) -> Result<()> {
        let [width, height] = picture.size.map(|side| side as usize);
        let mut clean = vec![Vec3::ZERO; width * height];
        let images = [
            (c"color", &mut picture.radiance),
            (c"albedo", &mut picture.albedo),
            (c"normal", &mut picture.normal),
            (c"output", &mut clean),
        ];
        if images.iter().any(|(_, pixels)| pixels.len() != width * height) {
            return Err("the picture came back short".into());
        }
        // SAFETY: each image holds width × height tightly packed triples, and outlives the filter. Every call takes a null
        // handle, and reports it as an error. A message is copied before the next call.
        let fault = unsafe {
            let device = (self.new_device)(CPU);
            (self.commit_device)(device);
            let filter = (self.new_filter)(device, c"RT".as_ptr());
            for (name, pixels) in images {
                (self.set_image)(filter, name.as_ptr(), pixels.as_mut_ptr(), FLOAT3, width, height, 0, 0, 0);
            }
            (self.set_bool)(filter, c"hdr".as_ptr(), true);
            (self.commit_filter)(filter);
            (self.execute_filter)(filter);
            let mut message = std::ptr::null();
            let code = (self.device_error)(device, &raw mut message);
            let fault = (code != 0).then(|| {
                if message.is_null() { code.to_string() } else { CStr::from_ptr(message).to_string_lossy().into() }
            });
            (self.release_filter)(filter);
            (self.release_device)(device);
            fault
        };
        picture.radiance = clean;
        fault.map_or(Ok(()), |fault| Err(format!("Open Image Denoise failed: {fault}").into()))
    }
}
