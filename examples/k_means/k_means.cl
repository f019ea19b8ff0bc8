// The two steps of Lloyd's algorithm. A row of `points` or of `centres` is a point.
#include <cl_runtime/array.h>

// Labels each point with its nearest centre.
kernel void label(ARRAY(const float, 2, points), ARRAY(const float, 2, centres), ARRAY(uint, 1, labels)) {
    size_t i = get_global_id(0);
    float least = INFINITY;
    for (ulong centre = 0; centre < SHAPE_OF(centres, 0); centre++) {
        float sum = 0;
        for (ulong axis = 0; axis < SHAPE_OF(points, 1); axis++) {
            float apart = AT2(points, i, axis) - AT2(centres, centre, axis);
            sum += apart * apart;
        }
        if (sum < least) {
            least = sum;
            AT1(labels, i) = centre;
        }
    }
}

// Moves one coordinate of one centre to the mean of its points. A centre with none stays.
kernel void recentre(ARRAY(const float, 2, points), ARRAY(const uint, 1, labels), ARRAY(float, 2, centres)) {
    size_t centre = get_global_id(0), axis = get_global_id(1);
    float sum = 0, count = 0;
    for (ulong i = 0; i < LEN_OF(labels); i++) {
        if (AT1(labels, i) != centre) continue;
        sum += AT2(points, i, axis);
        count++;
    }
    if (count > 0) AT2(centres, centre, axis) = sum / count;
}
