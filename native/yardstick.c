/* The ceiling for the Java kernels: the same algorithm in C, on aligned memory, with software prefetch.
 * It computes the uniform average from step 0, with a constant step and an intercept, and checks nothing. */
#include <jni.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#elif defined(__AVX__)
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif
#define LINE_BYTES 64

typedef struct {
    int features, stride, rows, is_float, is_logistic;
    double step, bias, bias_sum, count;
    void *x, *v, *u; /* Sparse rows keep v and u interleaved in v. */
    int *offsets, *indices;
} trainer;

/* The logistic function as in Sigmoid.java: degree 7 about multiples of 1/16. */
enum { CENTRE = 512 };
static _Alignas(LINE_BYTES) double taylor[2 * CENTRE + 1][8];

__attribute__((constructor)) static void tabulate(void) {
    for (int node = 0; node <= CENTRE; node++) {
        double *a = taylor[node], *mirror = taylor[2 * CENTRE - node];
        a[0] = 1 / (1 + exp((CENTRE - node) / 16.0));
        mirror[0] = 1 - a[0];
        for (int k = 1; k < 8; k++) {
            double slope = a[k - 1];
            for (int i = 0; i < k; i++) slope -= a[i] * a[k - 1 - i];
            a[k] = slope / (16 * k);
            mirror[k] = k % 2 ? a[k] : -a[k];
        }
    }
}

/* Returns -step * loss'(y, z). */
static inline double move(const trainer *t, double y, double z) {
    if (!t->is_logistic) return t->step * (y - z);
    if (__builtin_expect(!(fabs(z) < 32), 0)) return t->step * y / (1 + exp(y * z));
    const double rounder = 0x1.8p52 + CENTRE, scale = -16 * y;
    union { double real; uint64_t bits; } node = {z * scale + rounder};
    const double *a = taylor[(uint32_t) node.bits], r = z * scale + (rounder - node.real), r2 = r * r;
    double low = (a[0] + r * a[1]) + r2 * (a[2] + r * a[3]), high = (a[4] + r * a[5]) + r2 * (a[6] + r * a[7]);
    return t->step * y * (low + r2 * r2 * high);
}

/* Counts a step of coefficient c, and returns the coefficient for u. */
static inline double count_step(trainer *t, double c) {
    t->bias += c;
    t->bias_sum += t->bias;
    return c * t->count++;
}

#define REAL double
#define NAME(name) name##_double
#include "dense.h"
#undef REAL
#undef NAME
#define REAL float
#define NAME(name) name##_float
#include "dense.h"

typedef double pair __attribute__((vector_size(16)));

static void sparse_tuned(trainer *shared, const double *labels) {
    trainer t = *shared;
    const double *x = t.x;
    const int *index = t.indices;
    pair *weights = t.v;
    /* Prefetches pay only when the weights outgrow L2. */
    const int ahead = t.features > 1 << 16 ? 64 : 0;
    for (int row = 0; row < t.rows; row++) {
        int from = t.offsets[row], to = t.offsets[row + 1], i = from;
        double s0 = 0, s1 = 0, s2 = 0, s3 = 0;
        for (; i + 3 < to; i += 4) {
            s0 += x[i] * weights[index[i]][0];
            s1 += x[i + 1] * weights[index[i + 1]][0];
            s2 += x[i + 2] * weights[index[i + 2]][0];
            s3 += x[i + 3] * weights[index[i + 3]][0];
        }
        for (; i < to; i++) s0 += x[i] * weights[index[i]][0];
        if (ahead) for (i = from; i < to; i++) __builtin_prefetch(&weights[index[i + ahead]]);
        double c = move(&t, labels[row], (s0 + s1) + (s2 + s3) + t.bias);
        pair ce = {c, count_step(&t, c)};
#pragma GCC unroll 4
        for (i = from; i < to; i++) weights[index[i]] += x[i] * ce;
    }
    *shared = t;
}

static void *zeroed(size_t bytes) {
    bytes = (bytes / LINE_BYTES + 8) * LINE_BYTES; /* The slack is for looking ahead. */
    void *memory = aligned_alloc(LINE_BYTES, bytes);
    if (!memory) abort();
    return memset(memory, 0, bytes);
}

static void *copy_ints(JNIEnv *env, jintArray array) {
    jsize length = (*env)->GetArrayLength(env, array);
    jint *copy = zeroed(length * sizeof(jint));
    (*env)->GetIntArrayRegion(env, array, 0, length, copy);
    return copy;
}

#define EXPORT(type, name) JNIEXPORT type JNICALL Java_dev_lockstep_bench_NativeContender_##name

EXPORT(jlong, create)(JNIEnv *env, jclass class, jarray values, jboolean is_float, jintArray offsets,
                      jintArray indices, jint rows, jint features, jboolean is_logistic, jdouble step) {
    size_t size = is_float ? sizeof(float) : sizeof(double), lanes = VECTOR_BYTES / size;
    size_t stride = (features + lanes - 1) / lanes * lanes, length = (*env)->GetArrayLength(env, values);
    trainer *t = zeroed(sizeof *t);
    *t = (trainer) {features, stride, rows, is_float, is_logistic, step, .count = 1};
    t->v = zeroed(2 * stride * size);
    t->u = zeroed(stride * size);
    t->x = zeroed((indices ? length : (rows + 3) * stride) * size);
    if (indices) {
        t->offsets = copy_ints(env, offsets);
        t->indices = copy_ints(env, indices);
    }
    char *source = (*env)->GetPrimitiveArrayCritical(env, values, NULL);
    if (indices) memcpy(t->x, source, length * size);
    else for (size_t i = 0; i < (size_t) rows; i++) memcpy((char *) t->x + i * stride * size, source + i * features * size, features * size);
    (*env)->ReleasePrimitiveArrayCritical(env, values, source, JNI_ABORT);
    return (jlong) (intptr_t) t;
}

EXPORT(void, train)(JNIEnv *env, jclass class, jlong handle, jdoubleArray label_array, jboolean tuned) {
    trainer *t = (trainer *) (intptr_t) handle;
    double *labels = (*env)->GetPrimitiveArrayCritical(env, label_array, NULL);
    if (t->indices) sparse_tuned(t, labels);
    else if (t->is_float) (tuned ? tuned_float : plain_float)(t, labels);
    else (tuned ? tuned_double : plain_double)(t, labels);
    (*env)->ReleasePrimitiveArrayCritical(env, label_array, labels, JNI_ABORT);
}

/* Writes the averaged weights, and then the averaged intercept. */
EXPORT(void, estimate)(JNIEnv *env, jclass class, jlong handle, jdoubleArray out_array) {
    const trainer *t = (trainer *) (intptr_t) handle;
    double *out = (*env)->GetPrimitiveArrayCritical(env, out_array, NULL);
    for (int j = 0; j < t->features; j++) {
        if (t->indices) out[j] = ((pair *) t->v)[j][0] - ((pair *) t->v)[j][1] / t->count;
        else if (t->is_float) out[j] = ((float *) t->v)[j] - ((float *) t->u)[j] / t->count;
        else out[j] = ((double *) t->v)[j] - ((double *) t->u)[j] / t->count;
    }
    out[t->features] = t->bias_sum / t->count;
    (*env)->ReleasePrimitiveArrayCritical(env, out_array, out, 0);
}

EXPORT(void, free)(JNIEnv *env, jclass class, jlong handle) {
    trainer *t = (trainer *) (intptr_t) handle;
    void *blocks[] = {t->x, t->v, t->u, t->offsets, t->indices, t};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) free(blocks[i]);
}
