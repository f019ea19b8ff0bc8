typedef struct { float width, height; } Size;

global float *row(global float *rows, int y) { return rows + 4 * y; }
int depth(int n) { return n ? 1 + depth(n - 1) : 0; }
float elsewhere(float x);

kernel void syntax(global int *x) {
    x[0] = 1
}
kernel void variable(global int *counts) { count[0] = 1; }
kernel void function(global float *x) { x[0] = sqrtf(x[0]); }
kernel void field(global Size *sizes) { sizes->heigth = 1; }
kernel void through_const(global const int *x) { x[0] = 1; }
kernel void through_helper(global float *rows) { row(rows, 1)[0] = 1; }
kernel void through_cast(global const int *x) { atomic_inc((global int *)x); }
kernel void format(ulong n) { printf("%d\n", n); }
kernel void recursive(global int *x) { x[0] = depth(x[0]); }
kernel void forged(ulong address) { *(global int *)address = 1; }
kernel void assembly(void) { asm volatile("trap;"); }
kernel void unknown(global float *x) { x[0] = elsewhere(x[0]); }
kernel void sound(global int *x) { x[0] = 1; }
