// Ray and Light come from Rust. Point is defined here and in Rust, and Ray holds one.

typedef struct { float x, y; } Point;

typedef struct { uchar numHits; Ray ray; } Trace;

float brightness(Light light) { return light.power; }

kernel void trace(global Trace *traces, struct lamp lamp) {
    Point tip = traces->ray.origin;
    traces->numHits = tip.x + tip.y + lamp.power + Finish_Gloss;
}

kernel void shine(global float *out, Light light) {
    Helper helper = { 2.0f };
    *out = brightness(light) * helper.power;
}
