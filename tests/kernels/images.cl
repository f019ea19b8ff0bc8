// Each kernel copies one kind of image, and adds 1 to the red channel.

#define X get_global_id(0)
#define Y get_global_id(1)
#define Z get_global_id(2)

#define BRIGHTEN(name, image_t, place)                               \
    kernel void name(read_only image_t from, write_only image_t to) { \
        write_imageui(to, place, read_imageui(from, place) + (uint4)(1, 0, 0, 0)); \
    }

BRIGHTEN(line, image1d_t, (int)X)
BRIGHTEN(lines, image1d_array_t, ((int2)(X, Y)))
BRIGHTEN(over_buffer, image1d_buffer_t, (int)X)
BRIGHTEN(plane, image2d_t, ((int2)(X, Y)))
BRIGHTEN(planes, image2d_array_t, ((int4)(X, Y, Z, 0)))

// Not every device can write a 3D image.
kernel void volume(image3d_t from, global uchar4 *to) {
    size_t i = (Z * get_global_size(1) + Y) * get_global_size(0) + X;
    to[i] = convert_uchar4(read_imageui(from, (int4)(X, Y, Z, 0)) + (uint4)(1, 0, 0, 0));
}

kernel void sample(image2d_t from, sampler_t how, float2 at, global float4 *out) {
    *out = read_imagef(from, how, at);
}
