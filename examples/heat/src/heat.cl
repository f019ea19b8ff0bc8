// The heat that flows into `cell` in one step. What one cell gains, the other loses.
float inflow(Cell cell, Cell neighbour) {
    return 0.25f * fmin(cell.conductivity, neighbour.conductivity) * (neighbour.heat - cell.heat);
}

// One step on a band of rows. `above` and `below` are the rows beside it, or null at the plate's
// edge, through which nothing flows.
kernel void diffuse(global const Cell *band, global Cell *next, global const Cell *above,
                    global const Cell *below, uint width, uint rows) {
    size_t x = get_global_id(0), y = get_global_id(1), i = y * width + x;
    Cell cell = band[i];
    Cell left = x > 0 ? band[i - 1] : cell;
    Cell right = x + 1 < width ? band[i + 1] : cell;
    Cell up = y > 0 ? band[i - width] : above ? above[x] : cell;
    Cell down = y + 1 < rows ? band[i + width] : below ? below[x] : cell;
    cell.heat += inflow(cell, left) + inflow(cell, right) + inflow(cell, up) + inflow(cell, down);
    next[i] = cell;
}
