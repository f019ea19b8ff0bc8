// Its declarations are sound, so only a driver finds the two mistakes.
#include "include/broken.h"

kernel void broken_body(global Point *points) {
    points[0].x = undeclared_name;
}
