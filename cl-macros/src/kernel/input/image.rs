//! The types of image, by their names in C and in Rust.

type Name = &'static str;

#[derive(PartialEq)]
pub struct Image {
    pub c_name: Name,
    /// The runtime's type alias, such as `Image2d`.
    pub alias: Name,
    /// The marker type in the runtime's `image_kind`.
    pub marker: Name,
    /// The method by which a contract asks for the size of each axis.
    pub axes: &'static [Name],
}

const IMAGES: [Image; 6] = [
    Image::new("image1d_t", "Image1d", "Dim1", &["width"]),
    Image::new("image1d_array_t", "Image1dArray", "Dim1Array", &["width", "layers"]),
    Image::new("image1d_buffer_t", "Image1dBuffer", "Dim1Buffer", &["width"]),
    Image::new("image2d_t", "Image2d", "Dim2", &["width", "height"]),
    Image::new("image2d_array_t", "Image2dArray", "Dim2Array", &["width", "height", "layers"]),
    Image::new("image3d_t", "Image3d", "Dim3", &["width", "height", "depth"]),
];

impl Image {
    const fn new(c_name: Name, alias: Name, marker: Name, axes: &'static [Name]) -> Self {
        Self { c_name, alias, marker, axes }
    }

    /// The image that has this name in either language.
    pub fn named(name: &str) -> Option<&'static Self> {
        IMAGES.iter().find(|image| image.c_name == name || image.alias == name)
    }
}

/// The reason why a host cannot pass the C parameter `c`, or `None` if it can.
pub fn obstacle(c: &cl_syntax::Parameter) -> Option<String> {
    match c.ty.ty {
        cl_syntax::Type::Image(name) if Image::named(name).is_none() => {
            Some("depth and multisample images are not supported".into())
        }
        _ => c.obstacle(),
    }
}
