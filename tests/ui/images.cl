kernel void blur(image2d_t from, sampler_t how, write_only image2d_t to) {}
