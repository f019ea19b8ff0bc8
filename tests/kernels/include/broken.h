#pragma once

float length_of(Point point) {
    return point.y;
}
