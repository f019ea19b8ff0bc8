#include "include/outer.h"

kernel void broken_body(global Point *points) {
    points->x = undeclared_name;
}
