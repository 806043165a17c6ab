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

/* One sweep updates with rows a and b while it takes the products of p and q, as in DoubleDenseWeights.java. */
static void NAME(tuned)(trainer *shared, const double *labels) {
    trainer t = *shared;
    const int n = t.stride / LANES;
    /* Short rows are fetched a few pairs ahead in address order; long ones a little ahead of each row's cursor. */
    const int is_short = n * VECTOR_BYTES <= 2048, is_streamed = (size_t) t.rows * n * VECTOR_BYTES > 4 << 20;
    VECTOR *restrict v = t.v, *restrict u = t.u;
    const VECTOR *a = t.x, *b = t.x;
    REAL ca = 0, cb = 0, ea = 0, eb = 0;
    for (int row = 0; row < t.rows; row += 2) {
        const VECTOR *p = (const VECTOR *) t.x + (size_t) row * n, *q = p + n;
        const char *ahead_p = (const char *) p + (is_short ? 4096 : 1024);
        const char *ahead_q = is_short ? ahead_p + VECTOR_BYTES : (const char *) q + 1024;
        const int pace = is_short ? 2 * VECTOR_BYTES : VECTOR_BYTES;
        VECTOR pv = {0}, qv = {0}, pq = {0};
#define SWEEP(prefetch)                              \
    for (int i = 0; i < n; i++) {                    \
        if (prefetch) {                              \
            __builtin_prefetch(ahead_p + i * pace);  \
            __builtin_prefetch(ahead_q + i * pace);  \
        }                                            \
        VECTOR vi = v[i] + ca * a[i] + cb * b[i];    \
        u[i] = u[i] + ea * a[i] + eb * b[i];         \
        v[i] = vi;                                   \
        pv += p[i] * vi;                             \
        qv += q[i] * vi;                             \
        pq += p[i] * q[i];                           \
    }
        if (is_streamed) SWEEP(1) else SWEEP(0)
#undef SWEEP
        double c = move(&t, labels[row], NAME(sum)(pv) + t.bias);
        double before = NAME(sum)(qv) + t.bias;
        a = p, b = q;
        ca = c, ea = count_step(&t, c);
        cb = eb = 0;
        if (row + 1 < t.rows) {
            c = move(&t, labels[row + 1], before + c * (NAME(sum)(pq) + 1));
            cb = c, eb = count_step(&t, c);
        }
    }
    for (int i = 0; i < n; i++) {
        v[i] += ca * a[i] + cb * b[i];
        u[i] += ea * a[i] + eb * b[i];
    }
    *shared = t;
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
