//! Kernels as people write them, each with buffers that are just long enough.

use crate::Launch;

#[test]
fn tests_and_early_returns() {
    let launch = Launch::line(1024, 256).with([1000, 1000, 0, 0], [1000, 0]);
    launch.proves("if (i < n) out[i] = a[i];");
    launch.proves("if (i >= n) return; out[i] = a[i];");
    launch.proves("if (get_global_id(0) < n) out[get_global_id(0)] = a[n - 1 - i];");
    launch.proves("if (!(i < n) || a[i] < 0) return; out[i] = 0;");
    launch.proves("i < n && (out[i] = a[i]);");
    launch.proves("if ((uint)(i - 5) < (uint)n) out[i - 5] = a[i - 5];");
    launch.proves("if (i < n) out[i] = i == 0 ? a[n - 1] : a[i - 1];");
    launch.proves("if (i < n) out[i] = i != n - 1 ? a[i + 1] : 0;");
    launch.proves(
        "switch (i) { case 999: out[i] = a[i]; break; case 3: out[i] = 1; default: out[0] = 2; }",
    );
    launch.proves("if (index) out[index[0]] = 0; else if (i < n) out[i] = a[i];");
    Launch::line(1000, 0)
        .with([1000, 1000, 0, 0], [0, 0])
        .proves("out[i] = a[i]; if (m) out[-1] = 0;");
}

#[test]
fn rows_offsets_and_halos() {
    let launch = Launch::on([112, 64], [16, 16]).with([5000, 5000, 0, 0], [100, 50]);
    launch.proves("int at = j * n + i; if (i < n && j < m) out[at] = a[at];");
    launch.proves("if (i >= n || j >= m) return; out[i * m + j] = a[mad24(j, n, i)];");
    launch.proves(
        "int at = j * n + i; out[4999] = a[4999];
        if (i > 0 && j > 0 && i < n - 1 && j < m - 1) out[at] = a[at - n - 1] + a[at + n + 1];",
    );
    launch.proves(
        "for (int dy = -2; dy <= 2; dy++) for (int dx = -2; dx <= 2; dx++) {
            int x = i + dx, y = j + dy;
            if (x < 0 || x >= n || y < 0 || y >= m) continue;
            out[y * n + x] = a[y * n + x];
        }",
    );
    launch.proves("int2 at = (int2)(i, j); if (all(at < (int2)(n, m))) out[at.y * n + at.x] = a[at.x * m + at.y];");
    launch.proves("typedef struct { int x, y; } Spot; @ Spot at = { i, j }; at.x %= n; if (at.y < m) out[at.y * n + at.x] = a[4999];");
}

#[test]
fn loops_that_stride_tile_or_count_down() {
    let launch = Launch::line(256, 64).with([1000, 1000, 0, 0], [1000, 10]);
    launch.proves("for (int k = i; k < n; k += get_global_size(0)) out[k] = a[k];");
    launch
        .proves("for (size_t k = get_global_id(0); k < n; k += get_global_size(0)) out[k] = a[k];");
    launch
        .proves("for (int start = 0; start < n; start += 8) out[start + lane % 8] = a[start + 7];");
    launch.proves("for (int k = n - 1; k >= 0; k--) out[k] = a[k];");
    launch.proves("for (uint k = n; k-- > 0;) out[k] = a[k];");
    launch.proves("for (int k = 0; k != n; k++) out[k] = a[k];");
    launch.proves("int k = 0; do { out[k] = a[k]; } while (++k < n);");
    launch.proves("for (int k = 0; k < n; k++) for (int l = k + 1; l < n; l++) out[l] = a[l - k];");
    launch.proves("for (int k = i * m; k < min((i + 1) * m, n); k++) out[k] = a[k];");
    launch.proves(
        "int k = 0; for (; k + 3 < n; k += 4) out[k + 3] = 0; for (; k < n; k++) out[k] = a[k];",
    );
    launch.proves("int k = 0; while (k < n && a[k] > 0) k++; out[min(k, n - 1)] = 0;");
    launch.proves(
        "int used = 0; for (int k = 0; k < n; k++) if (a[k] > 0 && used < n) out[used++] = 1;",
    );
    Launch::line(256, 0)
        .with([1000, 1000, 0, 0], [1000, 0])
        .proves("for (int k = lane; k < n; k += size) out[k] = a[k];");
}

#[test]
fn loops_that_halve_or_double() {
    let launch = Launch::line(1024, 256).with([4, 1024, 0, 256], [0, 0]);
    let around = |steps: &str| {
        let sum = format!("tile[lane] = a[i]; barrier(CLK_LOCAL_MEM_FENCE); {steps}");
        sum + "if (lane == 0) out[get_group_id(0)] = tile[lane];"
    };
    for steps in [
        "for (int s = size / 2; s > 0; s >>= 1) { if (lane < s) tile[lane] += tile[lane + s]; barrier(CLK_LOCAL_MEM_FENCE); }",
        "for (uint s = get_local_size(0); s > 1;) { s /= 2; if (lane < s) tile[lane] += tile[lane + s]; barrier(CLK_LOCAL_MEM_FENCE); }",
        "for (int s = 1; s < size; s *= 2) { float t = lane >= s ? tile[lane - s] : 0; barrier(CLK_LOCAL_MEM_FENCE); tile[lane] += t; }",
        "for (int s = 1; s < size; s <<= 1) { tile[lane] += tile[lane ^ s]; barrier(CLK_LOCAL_MEM_FENCE); }",
    ] {
        launch.proves(&around(steps));
        assert!(!launch.polls(&around(steps)), "{steps}");
    }
}

#[test]
fn limits_and_masks() {
    let launch = Launch::line(4096, 64).with([1024, 1024, 1, 0], [1024, 0]);
    launch.proves("out[min(i, n - 1)] = a[max(min(index[0], n - 1), 0)];");
    launch.proves("out[clamp(index[0], 0, n - 1)] = a[min((uint)index[0], (uint)n - 1)];");
    launch.proves("out[i & (n - 1)] = a[index[0] & 1023];");
    launch.proves("out[(uint)index[0] % n] = a[(i >> 2 & ~3) + 3];");
    launch.proves("int k = index[0]; if (k < 0) k = 0; if (k >= n) k = n - 1; out[k] = a[k];");
    launch.proves("int k = index[0]; k = k < 0 ? 0 : k > n - 1 ? n - 1 : k; out[k] = a[select(k, 0, k > 5000)];");
    launch.proves("int k = index[0]; if (k >= 0 && k < n) out[k] = a[abs(k - 1023)];");
    launch.proves(
        "int2 at = clamp((int2)(i - 7, index[0]), 0, 31); out[at.x * 32 + at.y] = a[1023];",
    );
}

#[test]
fn an_id_that_is_split() {
    let launch = Launch::line(5120, 256).with([5000, 5000, 0, 0], [100, 50]);
    launch
        .proves("if (i >= n * m) return; int y = i / n, x = i % n; out[x * m + y] = a[y * n + x];");
    launch.proves("int y = i / n, x = i % n; if (y < m) out[x * m + y] = a[i];");
    launch.proves("int y = i / n, x = i - y * n; if (i < n * m) out[x * m + y] = a[y * n + x];");
    launch.proves("int z = i / 500, y = i / 10 % m, x = i % 10; if (z < 10) out[(x * m + y) * 10 + z] = a[i];");
    launch.proves("if (i < 5000) out[(i >> 3) + (i & 7) * 625] = a[i];");
}

#[test]
fn conditions_in_variables_and_helpers() {
    let launch = Launch::on([112, 64], [16, 16]).with([5000, 5000, 0, 0], [100, 50]);
    launch.proves("bool inside = i < n && j < m; float v = inside ? a[j * n + i] : 0; if (inside) out[j * n + i] = v;");
    launch
        .proves("int outside = (i >= n) | (j >= m); if (!outside) out[j * n + i] = a[j * n + i];");
    launch.proves("bool ok = true; if (i >= n) ok = false; if (j >= m) ok = false; if (ok) out[j * n + i] = a[j * n + i];");
    launch.proves(
        "bool has(int x, int n) { if (x < 0) return false; return x < n; }
        float at(global const float *p, int x, int y, int n) { return p[y * n + x]; }
        @ if (has(i - 1, n) && has(j - 1, m)) out[(j - 1) * n + i - 1] = at(a, i - 1, j - 1, n);",
    );
    launch.proves(
        "int edge(int x, int n) { if (x < 0) return 0; if (x >= n) return n - 1; return x; }
        @ out[edge(j + 1, m) * n + edge(i - 1, n)] = a[edge(i * i, 5000)];",
    );
}

#[test]
fn pointers_that_move() {
    let launch = Launch::line(100, 10).with([100, 1000, 0, 0], [10, 0]);
    launch.proves("global const float *p = a + i * n; for (int k = 0; k < n; k++) out[i] += *p++;");
    launch.proves("a += i; for (int k = 0; k < n; k++, a += 100) out[i] += *a;");
    launch.proves(
        "for (global const float *p = &a[i * n], *end = p + n; p != end; p++) out[i] += *p;",
    );
    launch.proves("for (global const float *p = a; p < a + 1000; p += 2) out[i] += p[1];");
    launch.proves("global const float *p = i % 2 ? a + 900 : out; out[i] = (a + 900)[i] + a[0] + (p ? 1 : 0);");
    launch.proves("out[i] = vload4(2 * i + 51, a).x;");
    launch.proves("out[i] = ((global const float4 *)a)[i + 150].x;");
    launch.proves("atomic_inc((global int *)out + i); float whole; fract(a[999], &whole);");
    launch.proves("void set(float *to, float v) { *to = v; } @ float own[10]; for (int k = 0; k < n; k++) set(&own[k], a[999]); out[i] = own[lane];");
}

#[test]
fn local_tiles() {
    let launch = Launch::on([64, 64], [16, 16]).with([4096, 4096, 0, 0], [64, 0]);
    let product = "local float left[16][16]; int row = get_local_id(1); float sum = 0;
        for (int start = 0; start < n; start += 16) {
            left[row][lane] = a[j * n + start + lane];
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int k = 0; k < 16; k++) sum += left[row][k];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        out[j * n + i] = sum;";
    launch.proves(product);
    assert!(!launch.polls(product));
    let launch = Launch::line(1024, 64).with([1024, 1026, 0, 66], [0, 0]);
    launch.proves("tile[lane] = a[i]; if (lane < 2) tile[size + lane] = a[i + size]; barrier(CLK_LOCAL_MEM_FENCE); out[i] = tile[lane + 2];");
    launch.proves("event_t e = async_work_group_copy(tile, a + i - lane, size + 2, 0); wait_group_events(1, &e); out[i] = tile[lane];");
}

#[test]
fn a_byte_indexes_256_bins() {
    let launch = Launch::line(400, 0).with([256, 100, 0, 0], [0, 0]);
    launch.proves("out[((global const uchar *)a)[i]] += 1;");
}

#[test]
fn barriers_that_the_launch_makes_uniform() {
    let early = "if (i >= n) return; tile[lane] = a[i]; barrier(CLK_LOCAL_MEM_FENCE); if (lane > 3) return; out[0] = 1;";
    Launch::line(1024, 64).with([1, 1024, 0, 64], [1024, 0]).proves(early);
    Launch::line(1024, 64).with([1, 512, 0, 64], [512, 0]).proves(early);
    let strided =
        "for (int k = lane; k < n; k += size) { tile[lane] = a[k]; barrier(CLK_LOCAL_MEM_FENCE); }";
    Launch::line(1024, 64).with([0, 640, 0, 64], [640, 0]).proves(strided);
}

#[test]
fn barriers_that_follow_an_input_which_the_whole_group_reads() {
    let body = "for (int k = index[get_group_id(0)]; k > 0; k--) barrier(CLK_LOCAL_MEM_FENCE);";
    Launch::line(1024, 64).with([0, 0, 16, 0], [0, 0]).proves(body);
}
