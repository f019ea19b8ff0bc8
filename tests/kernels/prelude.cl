// Goes in front of uses_prelude.cl, which does not include it.
int twice(int x) { return 2 * x; }
