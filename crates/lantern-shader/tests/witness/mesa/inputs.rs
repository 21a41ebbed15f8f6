//! Gives an experiment's inputs to OpenGL, and reads back those that a shader may write.

use std::num::NonZeroU32;

use glow::{HasContext, PixelPackData, PixelUnpackData};

use super::Context;
use crate::experiment::{Block, Input};
use crate::sheet::INVOCATIONS;
use crate::textures::{Access, Texture};

/// What a shader may write, with its size in bytes.
pub(super) enum Writable {
    Block { binding: u32, bytes: usize },
    Image { handle: glow::Texture, target: u32, format: [u32; 3], bytes: usize },
}

impl Context {
    pub(super) fn bind(
        &self,
        program: glow::Program,
        name: &str,
        input: &Input,
    ) -> Option<Writable> {
        let gl = &self.gl;
        // SAFETY: the context is current, and each slice goes with its length.
        unsafe {
            let location = gl.get_uniform_location(program, name);
            match input {
                Input::Floats(values) => gl.uniform_4_f32_slice(location.as_ref(), values),
                Input::Integers(values) => gl.uniform_4_i32_slice(location.as_ref(), values),
                Input::Turns => gl.uniform_1_i32(location.as_ref(), INVOCATIONS as i32),
                Input::Block(Block { is_uniform, binding, bytes }) => {
                    let target = if *is_uniform {
                        glow::UNIFORM_BUFFER
                    } else {
                        glow::SHADER_STORAGE_BUFFER
                    };
                    let buffer = self.buffer(target, bytes);
                    gl.bind_buffer_base(target, *binding, Some(buffer));
                    let block = Writable::Block { binding: *binding, bytes: bytes.len() };
                    return (!is_uniform).then_some(block);
                }
                Input::Textures(all) => {
                    for (at, texture) in all.iter().enumerate() {
                        let element = Input::Texture(texture.clone());
                        self.bind(program, &format!("{name}[{at}]"), &element);
                    }
                }
                Input::Texture(texture) => {
                    let unit = self.next_unit.replace(self.next_unit.get() + 1);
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

    pub(super) fn buffer(&self, target: u32, bytes: &[u8]) -> glow::Buffer {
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

    pub(super) fn read(&self, object: Writable) -> Vec<u8> {
        let (Writable::Block { bytes, .. } | Writable::Image { bytes, .. }) = object;
        let (gl, mut bytes) = (&self.gl, vec![0; bytes]);
        // SAFETY: the context is current, and `bytes` is as long as what the object was made from.
        unsafe {
            let buffer = match object {
                Writable::Block { binding, .. } => {
                    gl.get_parameter_indexed_i32(glow::SHADER_STORAGE_BUFFER_BINDING, binding)
                }
                Writable::Image { handle, target, format: [_, format, ty], .. } => {
                    gl.bind_texture(target, Some(handle));
                    if target != glow::TEXTURE_BUFFER {
                        gl.get_tex_image(
                            target,
                            0,
                            format,
                            ty,
                            PixelPackData::Slice(Some(&mut bytes)),
                        );
                        return bytes;
                    }
                    gl.get_tex_level_parameter_i32(
                        target,
                        0,
                        glow::TEXTURE_BUFFER_DATA_STORE_BINDING,
                    )
                }
            };
            let buffer = NonZeroU32::new(buffer.cast_unsigned()).map(glow::NativeBuffer);
            gl.bind_buffer(glow::COPY_READ_BUFFER, buffer);
            gl.get_buffer_sub_data(glow::COPY_READ_BUFFER, 0, &mut bytes);
        }
        bytes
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
