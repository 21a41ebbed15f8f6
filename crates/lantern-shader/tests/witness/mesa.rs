//! Runs an experiment on the system's OpenGL, through an EGL that needs no display.

#![expect(unsafe_code, reason = "EGL and OpenGL are C interfaces")]

use std::collections::BTreeMap;
use std::sync::LazyLock;

use glow::{HasContext, PixelPackData, PixelUnpackData};
use khronos_egl as egl;

use crate::adapters::GPUS;
use crate::experiment::{Block, Experiment, Input, Work};
use crate::textures::{Access, Texture};

const PLATFORM_SURFACELESS: egl::Enum = 0x31DD;

/// The name, the internal format, the format and the type of each target.
const TARGETS: [(&str, [u32; 3]); 2] = [
    ("color", [glow::RGBA32F, glow::RGBA, glow::FLOAT]),
    ("color1", [glow::RGBA32I, glow::RGBA_INTEGER, glow::INT]),
];

static EGL: LazyLock<egl::DynamicInstance<egl::EGL1_5>> = LazyLock::new(|| {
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
    let bind = |(unit, (name, input)): (u32, &(String, Input))| {
        Some((name.clone(), context.bind(program, name, input, unit)?))
    };
    let writable: Vec<_> = (0..).zip(inputs).filter_map(bind).collect();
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
}

/// What a shader may write, with its size in bytes.
enum Writable {
    Buffer(glow::Buffer, usize),
    Image { handle: glow::Texture, target: u32, format: [u32; 3], bytes: usize },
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
        Self { gl, display, handle }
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

    fn bind(
        &self,
        program: glow::Program,
        name: &str,
        input: &Input,
        unit: u32,
    ) -> Option<Writable> {
        let gl = &self.gl;
        // SAFETY: the context is current, and each slice goes with its length.
        unsafe {
            let location = gl.get_uniform_location(program, name);
            match input {
                Input::Floats(values) => gl.uniform_4_f32_slice(location.as_ref(), values),
                Input::Integers(values) => gl.uniform_4_i32_slice(location.as_ref(), values),
                Input::Block(Block { is_uniform, binding, bytes }) => {
                    let target = if *is_uniform {
                        glow::UNIFORM_BUFFER
                    } else {
                        glow::SHADER_STORAGE_BUFFER
                    };
                    let buffer = self.buffer(target, bytes);
                    gl.bind_buffer_base(target, *binding, Some(buffer));
                    return (!is_uniform).then_some(Writable::Buffer(buffer, bytes.len()));
                }
                Input::Texture(texture) => {
                    gl.active_texture(glow::TEXTURE0 + unit);
                    let (handle, target) = (self.texture(texture), texture.target);
                    match &texture.access {
                        Access::Sampled(keys) => {
                            for (name, value) in keys.iter().flat_map(|(_, it)| parameters(it)) {
                                gl.tex_parameter_i32(target, name, value as i32);
                            }
                            gl.uniform_1_i32(location.as_ref(), unit as i32);
                        }
                        &Access::Image { binding } => {
                            let (format, access) = (texture.format.gl, glow::READ_WRITE);
                            gl.bind_image_texture(
                                binding,
                                Some(handle),
                                0,
                                true,
                                0,
                                access,
                                format[0],
                            );
                            let bytes = texture.levels[0].1.len();
                            return Some(Writable::Image { handle, target, format, bytes });
                        }
                    }
                }
            }
        }
        None
    }

    fn buffer(&self, target: u32, bytes: &[u8]) -> glow::Buffer {
        // SAFETY: the context is current, and the slice goes with its length.
        unsafe {
            let buffer = self.gl.create_buffer().unwrap();
            self.gl.bind_buffer(target, Some(buffer));
            self.gl.buffer_data_u8_slice(target, bytes, glow::STATIC_DRAW);
            buffer
        }
    }

    fn texture(&self, texture: &Texture) -> glow::Texture {
        let (gl, target, [internal, format, ty]) = (&self.gl, texture.target, texture.format.gl);
        // SAFETY: the context is current. A level has the bytes that its size and format take, and
        // its rows are multiples of the default alignment, which is 4.
        unsafe {
            let handle = gl.create_texture().unwrap();
            gl.bind_texture(target, Some(handle));
            for (level, (size, bytes)) in (0..).zip(&texture.levels) {
                let ([width, height, depth], stored) = (size.map(|it| it as i32), internal as i32);
                let data = |bytes| PixelUnpackData::Slice(Some(bytes));
                let plane = |target, bytes| {
                    gl.tex_image_2d(
                        target,
                        level,
                        stored,
                        width,
                        height,
                        0,
                        format,
                        ty,
                        data(bytes),
                    );
                };
                match target {
                    glow::TEXTURE_BUFFER => {
                        gl.tex_buffer(target, internal, Some(self.buffer(target, bytes)));
                        return handle;
                    }
                    glow::TEXTURE_1D => {
                        gl.tex_image_1d(target, level, stored, width, 0, format, ty, data(bytes));
                    }
                    glow::TEXTURE_2D | glow::TEXTURE_RECTANGLE => plane(target, bytes),
                    glow::TEXTURE_CUBE_MAP => (glow::TEXTURE_CUBE_MAP_POSITIVE_X..)
                        .zip(bytes.chunks(bytes.len() / 6))
                        .for_each(|(face, bytes)| plane(face, bytes)),
                    _ => {
                        let data = data(bytes);
                        gl.tex_image_3d(
                            target, level, stored, width, height, depth, 0, format, ty, data,
                        );
                    }
                }
            }
            gl.tex_parameter_i32(target, glow::TEXTURE_MAX_LEVEL, texture.levels.len() as i32 - 1);
            for (name, value) in parameters("nearest") {
                gl.tex_parameter_i32(target, name, value as i32);
            }
            handle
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

    fn read(&self, object: Writable) -> Vec<u8> {
        let (Writable::Buffer(_, bytes) | Writable::Image { bytes, .. }) = object;
        let (gl, mut bytes) = (&self.gl, vec![0; bytes]);
        // SAFETY: the context is current, and `bytes` is as long as what the object was made from.
        unsafe {
            match object {
                Writable::Buffer(buffer, _) => {
                    gl.bind_buffer(glow::COPY_READ_BUFFER, Some(buffer));
                    gl.get_buffer_sub_data(glow::COPY_READ_BUFFER, 0, &mut bytes);
                }
                Writable::Image { handle, target: glow::TEXTURE_BUFFER, .. } => {
                    let (target, store) =
                        (glow::TEXTURE_BUFFER, glow::TEXTURE_BUFFER_DATA_STORE_BINDING);
                    gl.bind_texture(target, Some(handle));
                    let buffer = gl.get_tex_level_parameter_i32(target, 0, store) as u32;
                    let buffer = glow::NativeBuffer(buffer.try_into().unwrap());
                    return self.read(Writable::Buffer(buffer, bytes.len()));
                }
                Writable::Image { handle, target, format: [_, format, ty], .. } => {
                    gl.bind_texture(target, Some(handle));
                    gl.get_tex_image(target, 0, format, ty, PixelPackData::Slice(Some(&mut bytes)));
                }
            }
        }
        bytes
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

/// OpenGL's parameters for a word of a case's sampler.
fn parameters(word: &str) -> Vec<(u32, u32)> {
    use glow::*;
    let filter = |min, mag| vec![(TEXTURE_MIN_FILTER, min), (TEXTURE_MAG_FILTER, mag)];
    let wrap =
        |mode| [TEXTURE_WRAP_S, TEXTURE_WRAP_T, TEXTURE_WRAP_R].map(|axis| (axis, mode)).into();
    let compare =
        |test| vec![(TEXTURE_COMPARE_MODE, COMPARE_REF_TO_TEXTURE), (TEXTURE_COMPARE_FUNC, test)];
    match word {
        "nearest" => filter(NEAREST, NEAREST),
        "bilinear" => filter(LINEAR, LINEAR),
        "nearest-mip" => filter(NEAREST_MIPMAP_NEAREST, NEAREST),
        "bilinear-mip" => filter(LINEAR_MIPMAP_NEAREST, LINEAR),
        "trilinear" => filter(LINEAR_MIPMAP_LINEAR, LINEAR),
        "repeat" => wrap(REPEAT),
        "clamp" => wrap(CLAMP_TO_EDGE),
        "mirror" => wrap(MIRRORED_REPEAT),
        "less" => compare(LESS),
        "greater-equal" => compare(GEQUAL),
        _ => panic!("no sampler has `{word}`"),
    }
}
