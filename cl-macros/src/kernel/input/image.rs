//! The types of image, by their names in C and in Rust.

#[derive(PartialEq)]
pub struct Image {
    pub c_name: &'static str,
    /// The runtime's alias for it.
    pub alias: &'static str,
    /// What a contract calls each of its axes.
    pub axes: &'static [&'static str],
}

const IMAGES: [Image; 6] = [
    Image { c_name: "image1d_t", alias: "Image1d", axes: &["width"] },
    Image { c_name: "image1d_array_t", alias: "Image1dArray", axes: &["width", "layers"] },
    Image { c_name: "image1d_buffer_t", alias: "Image1dBuffer", axes: &["width"] },
    Image { c_name: "image2d_t", alias: "Image2d", axes: &["width", "height"] },
    Image {
        c_name: "image2d_array_t",
        alias: "Image2dArray",
        axes: &["width", "height", "layers"],
    },
    Image { c_name: "image3d_t", alias: "Image3d", axes: &["width", "height", "depth"] },
];

impl Image {
    /// The image that has this name in either language.
    pub fn named(name: &str) -> Option<&'static Self> {
        IMAGES.iter().find(|image| image.c_name == name || image.alias == name)
    }
}

/// Why a host cannot pass `c`, if it cannot.
pub fn obstacle(c: &cl_syntax::Parameter) -> Option<String> {
    match c.ty.ty {
        cl_syntax::Type::Image(name) if Image::named(name).is_none() => {
            Some("depth and multisample images are not supported".into())
        }
        _ => c.obstacle(),
    }
}
