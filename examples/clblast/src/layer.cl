// Pixels become numbers around 0.
kernel void center(global const uchar *pixels, global float *inputs) {
    inputs[get_global_id(0)] = pixels[get_global_id(0)] - 128.0f;
}

// Adds each column's bias, and cuts off what is negative.
kernel void activate(global float *outputs, global const float *biases, uint columns) {
    size_t i = get_global_id(0);
    outputs[i] = fmax(outputs[i] + biases[i % columns], 0.0f);
}
