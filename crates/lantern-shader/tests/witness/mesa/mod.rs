//! Runs an experiment on the system's OpenGL, through an EGL that needs no display.

#![expect(unsafe_code, reason = "EGL and OpenGL are C interfaces")]

mod inputs;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use glow::{HasContext, PixelPackData};
use khronos_egl as egl;

use crate::adapters::GPUS;
use crate::experiment::{Experiment, Input, Work};

const PLATFORM_SURFACELESS: egl::Enum = 0x31DD;

/// The name, the internal format, the format and the type of each target.
const TARGETS: [(&str, [u32; 3]); 2] = [
    ("color", [glow::RGBA32F, glow::RGBA, glow::FLOAT]),
    ("color1", [glow::RGBA32I, glow::RGBA_INTEGER, glow::INT]),
];

static EGL: LazyLock<egl::DynamicInstance<egl::EGL1_5>> = LazyLock::new(|| {
    // LLVM's optimiser would take half of the time, and comes after all that is witnessed.
    // SAFETY: only drivers read the environment without Rust's lock, and none is loaded yet, since
    // the adapters are heard after the witness.
    unsafe { std::env::set_var("GALLIVM_PERF", "nopt") };
    // wgpu ends the display if it finds no use for it, so it must have looked before this does.
    LazyLock::force(&GPUS);
    // SAFETY: the system's libEGL has the functions that EGL specifies.
    unsafe { egl::DynamicInstance::<egl::EGL1_5>::load_required() }
        .expect("the witness needs Mesa's EGL: install libegl1 and libgl1-mesa-dri")
});

/// The bytes of each target, storage block and image after the run, or the compiler's complaint.
pub(crate) fn run(experiment: &Experiment) -> Result<BTreeMap<String, Vec<u8>>, String> {
    let Experiment { dialect, inputs, work, .. } = experiment;
    // Desktop OpenGL takes ES's compute shaders too, and can read back what they write.
    let context = Context::new(dialect.is_es() && !dialect.is_compute);
    let program = context.program(experiment)?;
    let bind =
        |(name, input): &(String, Input)| Some((name.clone(), context.bind(program, name, input)?));
    let writable: Vec<_> = inputs.iter().filter_map(bind).collect();
    let mut outputs = match *work {
        Work::Draw { size } => context.draw(size, &TARGETS[..2 - usize::from(dialect.is_legacy())]),
        Work::Dispatch { workgroups } => context.dispatch(workgroups),
    };
    outputs.extend(writable.into_iter().map(|(name, object)| (name, context.read(object))));
    context.assert_no_error();
    Ok(outputs)
}

/// A context that is current on this thread while it lives, and takes its objects with it.
///
/// That is all that most calls to OpenGL need to be safe. The others pass memory.
struct Context {
    gl: glow::Context,
    display: egl::Display,
    handle: egl::Context,
    next_unit: Cell<u32>,
}

impl Context {
    fn new(is_es: bool) -> Self {
        // SAFETY: this platform takes no native display.
        let display = unsafe {
            EGL.get_platform_display(
                PLATFORM_SURFACELESS,
                egl::DEFAULT_DISPLAY,
                &[egl::ATTRIB_NONE],
            )
        };
        let display = display.expect("the witness needs Mesa's surfaceless EGL");
        EGL.initialize(display).unwrap();
        EGL.bind_api(if is_es { egl::OPENGL_ES_API } else { egl::OPENGL_API }).unwrap();
        let config = [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::NONE];
        let config = EGL.choose_first_config(display, &config).unwrap().unwrap();
        // Mesa gives the latest version that is compatible with this one.
        let version = [egl::CONTEXT_MAJOR_VERSION, 3, egl::NONE];
        let handle = EGL.create_context(display, config, None, &version).unwrap();
        EGL.make_current(display, None, None, Some(handle)).unwrap();
        let address =
            |name: &str| EGL.get_proc_address(name).map_or(std::ptr::null(), |it| it as _);
        // SAFETY: the context is current, and EGL gives its functions.
        let gl = unsafe { glow::Context::from_loader_function(address) };
        if !is_es {
            // SAFETY: the context is current.
            unsafe { gl.enable(glow::TEXTURE_CUBE_MAP_SEAMLESS) };
        }
        Self { gl, display, handle, next_unit: Cell::new(0) }
    }

    fn program(&self, experiment: &Experiment) -> Result<glow::Program, String> {
        let (gl, Experiment { dialect, source, .. }) = (&self.gl, experiment);
        let vertex = format!(
            "{}{} vec2 corner; void main() {{ gl_Position = vec4(corner, 0, 1); }}",
            dialect.version_line(),
            if dialect.is_legacy() { "attribute" } else { "in" },
        );
        let stages = match dialect.is_compute {
            true => vec![(glow::COMPUTE_SHADER, source)],
            false => vec![(glow::VERTEX_SHADER, &vertex), (glow::FRAGMENT_SHADER, source)],
        };
        // SAFETY: the context is current.
        unsafe {
            let program = gl.create_program()?;
            for (stage, text) in stages {
                let shader = gl.create_shader(stage)?;
                gl.shader_source(shader, text);
                gl.compile_shader(shader);
                if !gl.get_shader_compile_status(shader) {
                    return Err(gl.get_shader_info_log(shader));
                }
                gl.attach_shader(program, shader);
            }
            gl.bind_attrib_location(program, 0, "corner");
            gl.link_program(program);
            if !gl.get_program_link_status(program) {
                return Err(gl.get_program_info_log(program));
            }
            gl.use_program(Some(program));
            Ok(program)
        }
    }

    /// Rows come back in the order of `gl_FragCoord.y`, as Lantern's do.
    fn draw(&self, size: [u32; 2], targets: &[(&str, [u32; 3])]) -> BTreeMap<String, Vec<u8>> {
        let (gl, [width, height]) = (&self.gl, size.map(|side| side as i32));
        let attachments: Vec<_> = (glow::COLOR_ATTACHMENT0..).take(targets.len()).collect();
        let corners = [-1.0_f32, -1.0, 3.0, -1.0, -1.0, 3.0].map(f32::to_le_bytes);
        self.buffer(glow::ARRAY_BUFFER, corners.as_flattened());
        // SAFETY: the context is current. The buffer has three corners, and `bytes` has room for
        // four words a pixel.
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, gl.create_framebuffer().ok());
            for (&attachment, (_, [internal, ..])) in attachments.iter().zip(targets) {
                let (kind, target) = (glow::RENDERBUFFER, gl.create_renderbuffer().ok());
                gl.bind_renderbuffer(kind, target);
                gl.renderbuffer_storage(kind, *internal, width, height);
                gl.framebuffer_renderbuffer(glow::FRAMEBUFFER, attachment, kind, target);
            }
            gl.draw_buffers(&attachments);
            gl.clear_buffer_f32_slice(glow::COLOR, 0, &[0.0; 4]);
            gl.clear_buffer_i32_slice(glow::COLOR, 1, &[0; 4]);
            gl.viewport(0, 0, width, height);
            gl.vertex_attrib_pointer_f32(0, 2, glow::FLOAT, false, 0, 0);
            gl.enable_vertex_attrib_array(0);
            gl.draw_arrays(glow::TRIANGLES, 0, 3);
            let read = |(&attachment, &(name, [_, format, ty])): (_, &(&str, [u32; 3]))| {
                let mut bytes = vec![0; 16 * (width * height) as usize];
                gl.read_buffer(attachment);
                gl.read_pixels(
                    0,
                    0,
                    width,
                    height,
                    format,
                    ty,
                    PixelPackData::Slice(Some(&mut bytes)),
                );
                (name.to_owned(), bytes)
            };
            attachments.iter().zip(targets).map(read).collect()
        }
    }

    fn dispatch(&self, workgroups: u32) -> BTreeMap<String, Vec<u8>> {
        // SAFETY: the context is current.
        unsafe {
            self.gl.dispatch_compute(workgroups, 1, 1);
            self.gl.memory_barrier(glow::ALL_BARRIER_BITS);
        }
        BTreeMap::new()
    }

    fn assert_no_error(&self) {
        // SAFETY: the context is current.
        assert_eq!(unsafe { self.gl.get_error() }, glow::NO_ERROR, "OpenGL refused a call");
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        EGL.make_current(self.display, None, None, None).unwrap();
        EGL.destroy_context(self.display, self.handle).unwrap();
    }
}
