/* The dense loops, included once for each REAL. Rows and weights are padded with zeros to whole vectors. */

typedef REAL NAME(vector) __attribute__((vector_size(VECTOR_BYTES)));
#define VECTOR NAME(vector)
#define LANES ((int) (VECTOR_BYTES / sizeof(REAL)))

static inline double NAME(sum)(VECTOR lanes) {
#pragma GCC unroll 4
    for (int half = LANES / 2; half > 0; half /= 2) {
#pragma GCC unroll 8
        for (int i = 0; i < half; i++) lanes[i] += lanes[i + half];
    }
    return lanes[0];
}

/* One sweep applies a block of rows while it takes the next block's products, as in DoubleDenseRun.java. Callers pass
 * constants, so that the loops over the block unroll into registers. `ahead` is the prefetch distance in bytes, or 0;
 * `linear` fetches the block in address order, and otherwise each row ahead of its own cursor. */
static inline __attribute__((always_inline)) void NAME(blocks)(trainer *shared, const double *labels, const int size,
                                                               const int ahead, const int linear) {
#define EACH(k, from) _Pragma("GCC unroll 4") for (int k = from; k < size; k++)
    trainer t = *shared;
    const size_t n = t.stride / LANES;
    VECTOR *restrict v = t.v, *restrict u = t.u;
    const VECTOR *done = t.x;
    REAL c[4] = {0}, e[4] = {0};
    for (int row = 0; row < t.rows; row += size) {
        const VECTOR *next = (const VECTOR *) t.x + row * n;
        VECTOR with_v[4] = {0}, with_row[4][4] = {0};
        for (size_t i = 0; i < n; i++) {
            VECTOR vi = v[i], ui = u[i];
            EACH(k, 0) {
                if (ahead) __builtin_prefetch((const char *) (next + (linear ? i * size + k : k * n + i)) + ahead);
                vi += c[k] * done[k * n + i];
                ui += e[k] * done[k * n + i];
            }
            EACH(k, 0) {
                with_v[k] += next[k * n + i] * vi;
                EACH(later, k + 1) with_row[k][later] += next[k * n + i] * next[later * n + i];
            }
            v[i] = vi, u[i] = ui;
        }
        double score[4];
        EACH(k, 0) score[k] = NAME(sum)(with_v[k]) + t.bias;
        EACH(k, 0) {
            c[k] = e[k] = 0;
            if (row + k < t.rows) {
                double moved = move(&t, labels[row + k], score[k]);
                c[k] = moved, e[k] = count_step(&t, moved);
                EACH(later, k + 1) score[later] += moved * (NAME(sum)(with_row[k][later]) + 1);
            }
        }
        done = next;
    }
    for (size_t i = 0; i < n; i++) EACH(k, 0) v[i] += c[k] * done[k * n + i], u[i] += e[k] * done[k * n + i];
    *shared = t;
#undef EACH
}

static void NAME(tuned)(trainer *t, const double *labels) {
    const size_t row_bytes = t->stride * sizeof(REAL);
    /* Fours need 32 vector registers, unless memory sets the pace anyway. */
    const int size = VECTOR_BYTES == 64 ? 4 : 2;
    if (t->rows * row_bytes <= 4 << 20) NAME(blocks)(t, labels, size, 0, 0);
    else if (row_bytes <= 4096) NAME(blocks)(t, labels, size, 4096, 1);
    else NAME(blocks)(t, labels, 4, 1024, 0);
}

/* The textbook loops, left to the compiler's vectoriser. */
static void NAME(plain)(trainer *t, const double *labels) {
    REAL *restrict v = t->v, *restrict u = t->u;
    for (int row = 0; row < t->rows; row++) {
        const REAL *restrict x = (const REAL *) t->x + (size_t) row * t->stride;
        REAL dot = 0;
#pragma omp simd reduction(+ : dot)
        for (int j = 0; j < t->stride; j++) dot += x[j] * v[j];
        double y = labels[row], z = dot + t->bias;
        double wide = t->is_logistic ? t->step * y / (1 + exp(y * z)) : t->step * (y - z);
        REAL c = wide, e = count_step(t, wide);
        for (int j = 0; j < t->stride; j++) {
            v[j] += c * x[j];
            u[j] += e * x[j];
        }
    }
}

#undef VECTOR
#undef LANES
