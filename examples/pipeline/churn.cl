// Work whose time is set by `rounds`.
kernel void churn(global uint *numbers, uint rounds) {
    uint x = numbers[get_global_id(0)];
    for (uint round = 0; round < rounds; round++) x = (x ^ x >> 15) * 2654435761u + 1;
    numbers[get_global_id(0)] = x;
}
