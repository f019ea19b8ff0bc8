// Spheres on a tiled floor, under a sun. Sphere, Material, Finish and Scene come from Rust.

#include "geometry.h"

#define BOUNCES 5
// Each pixel has this many rays along each of its sides.
#define RAYS 4

// The distance to the nearest sphere, whose index goes into `which`.
float nearest_sphere(Ray ray, global const Sphere *spheres, uint count, uint *which) {
    float nearest = INFINITY;
    for (uint i = 0; i < count; i++) {
        float distance = distance_to_sphere(ray, spheres[i]);
        if (distance < nearest) {
            nearest = distance;
            *which = i;
        }
    }
    return nearest;
}

float3 trace(Ray ray, Scene scene, global const Sphere *spheres, uint count,
             read_only image2d_t tiles, sampler_t tiling) {
    float3 light = 0, filter = 1;
    for (int bounce = 0; bounce < BOUNCES; bounce++) {
        uint which = 0;
        float to_sphere = nearest_sphere(ray, spheres, count, &which);
        float distance = fmin(to_sphere, distance_to_floor(ray));
        if (isinf(distance)) {
            return light + filter * mix(scene.haze, scene.sky, sqrt(fabs(ray.direction.y)));
        }

        float3 point = along(ray, distance), normal = (float3)(0, 1, 0);
        Material material = { .finish = Finish_Glossy };
        if (distance == to_sphere) {
            material = spheres[which].material;
            normal = normalize(point - spheres[which].center);
        } else {
            material.color = read_imagef(tiles, tiling, point.xz / 2).xyz;
        }

        float clearness = exp(-distance * distance / 1500);
        light += filter * (1 - clearness) * scene.haze;
        filter *= clearness;

        ray = (Ray){ point + CLEARANCE * normal, reflected(ray.direction, normal) };
        float sun = isinf(nearest_sphere((Ray){ ray.origin, scene.sun }, spheres, count, &which));
        float3 diffuse = material.color * (0.3f * scene.sky + sun * fmax(dot(normal, scene.sun), 0));
        if (material.finish == Finish_Matte) return light + filter * diffuse;

        light += filter * sun * pown(fmax(dot(ray.direction, scene.sun), 0), 200);
        if (material.finish == Finish_Mirror) {
            filter *= material.color;
        } else {
            float shine = 0.06f + 0.6f * pown(1 - dot(ray.direction, normal), 5);
            light += filter * (1 - shine) * diffuse;
            filter *= shine;
        }
    }
    return light;
}

kernel void render(Scene scene, global const Sphere *spheres, uint count,
                   read_only image2d_t tiles, sampler_t tiling, write_only image2d_t picture) {
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    float2 size = convert_float2(get_image_dim(picture));
    float3 forward = normalize(scene.target - scene.eye);
    float3 right = normalize(cross(forward, (float3)(0, 1, 0))), down = cross(forward, right);

    float3 sum = 0;
    for (int ray = 0; ray < RAYS * RAYS; ray++) {
        float2 within = ((float2)(ray % RAYS, ray / RAYS) + 0.5f) / RAYS;
        float2 on_film = (convert_float2(pixel) + within - size / 2) / size.x;
        float3 direction = normalize(forward + on_film.x * right + on_film.y * down);
        sum += trace((Ray){ scene.eye, direction }, scene, spheres, count, tiles, tiling);
    }
    write_imagef(picture, pixel, (float4)(powr(sum / (RAYS * RAYS), 1 / 2.2f), 1));
}
