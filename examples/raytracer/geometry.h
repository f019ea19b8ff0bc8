// Rays, and where they meet a sphere or the floor. Sphere comes from Rust.
#pragma once

// A ray starts this far from a surface, so that it does not meet the same point again.
#define CLEARANCE 1e-3f

typedef struct {
    float3 origin;
    float3 direction; // of length 1
} Ray;

float3 along(Ray ray, float distance) { return ray.origin + distance * ray.direction; }

float3 reflected(float3 direction, float3 normal) {
    return direction - 2 * dot(direction, normal) * normal;
}

float distance_to_sphere(Ray ray, Sphere sphere) {
    float3 to_center = sphere.center - ray.origin;
    float nearest = dot(to_center, ray.direction);
    float half_chord_squared = sphere.radius * sphere.radius - (dot(to_center, to_center) - nearest * nearest);
    if (half_chord_squared < 0) return INFINITY;
    float entry = nearest - sqrt(half_chord_squared);
    return entry > CLEARANCE ? entry : INFINITY;
}

// The floor is the plane y = 0.
float distance_to_floor(Ray ray) {
    return ray.direction.y < 0 ? -ray.origin.y / ray.direction.y : INFINITY;
}
