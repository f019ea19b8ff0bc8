//! The functions on images.

use super::{Effect, Overload};
use crate::{Access, Number, Qualified, Scalar, Type};

pub(super) const NAMES: &str = "read_imagef read_imagei read_imageui read_imageh write_imagef \
    write_imagei write_imageui write_imageh get_image_width get_image_height get_image_depth \
    get_image_channel_data_type get_image_channel_order get_image_dim get_image_array_size";

pub(super) fn overloads(name: &str, arguments: &[&Qualified]) -> Option<(Effect, Vec<Overload>)> {
    NAMES.split(' ').find(|&known| known == name)?;
    let effect = match name.as_bytes()[0] {
        b'r' => Effect::ImageRead,
        b'w' => Effect::ImageWrite,
        _ => Effect::ImageQuery,
    };
    Some((effect, arguments.first().and_then(|image| on(image, name, effect)).unwrap_or_default()))
}

fn on(image: &Qualified, name: &str, effect: Effect) -> Option<Vec<Overload>> {
    let axes = match image.ty {
        Type::Image("image1d_t" | "image1d_buffer_t") => 1,
        Type::Image("image2d_t" | "image1d_array_t") => 2,
        Type::Image("image3d_t" | "image2d_array_t") => 4,
        _ => return None,
    };
    let vector = |scalar, lanes| Type::from(Number { scalar, lanes });
    let overload = |result, rest: &[Type]| Overload {
        result,
        parameters: [std::slice::from_ref(&image.ty), rest].concat(),
    };
    let pixel = match name.split_once("image")?.1 {
        "f" => vector(Scalar::Float, 4),
        "i" => vector(Scalar::Int, 4),
        "ui" => vector(Scalar::Uint, 4),
        "h" => vector(Scalar::Half, 4),
        "_array_size" => vector(Scalar::Ulong, 1),
        "_dim" => vector(Scalar::Int, if image.ty == Type::Image("image3d_t") { 4 } else { 2 }),
        _ => vector(Scalar::Int, 1),
    };
    let (whole, fractional) = (vector(Scalar::Int, axes), vector(Scalar::Float, axes));
    Some(match (effect, image.access.unwrap_or_default()) {
        (Effect::ImageRead, Access::WriteOnly) | (Effect::ImageWrite, Access::ReadOnly) => {
            return None;
        }
        (Effect::ImageRead, _) => vec![
            overload(pixel.clone(), &[Type::Sampler, whole.clone()]),
            overload(pixel.clone(), &[Type::Sampler, fractional]),
            overload(pixel, &[whole]),
        ],
        (Effect::ImageWrite, _) => vec![overload(Type::Void, &[whole, pixel])],
        _ => vec![overload(pixel, &[])],
    })
}
