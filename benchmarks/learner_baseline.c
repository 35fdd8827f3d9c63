/* The loops of core/kernels in C, for G = D = 1 on a box or a ball about 0. Each function plays
 * the rows of a table that a schedule lists, and gives the summed loss. Radius 0 means the box
 * [-side, side]^d. */

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

enum { LANES = 64, REBUILD = 256 };

static inline double clip(double x, double lower, double upper) {
    x = x < lower ? lower : x;
    return x > upper ? upper : x;
}

static void project(int d, double *restrict x, const double *restrict a, double radius) {
    double squared = 0, mu = 0;
    for (int j = 0; j < d; j++) squared += x[j] * x[j];
    if (squared <= radius * radius) return;
    for (int j = 0; j < d; j++) {
        double least = a[j] * (fabs(x[j]) / radius - 1);
        mu = least > mu ? least : mu;
    }
    for (int step = 0; step < 200; step++) {
        double slope = squared = 0;
        for (int j = 0; j < d; j++) {
            double inverse = 1 / (a[j] + mu), y = x[j] * a[j] * inverse;
            squared += y * y;
            slope += y * y * inverse;
        }
        double excess = sqrt(squared) / radius - 1, better = mu + excess * squared / slope;
        if (!(excess > 0x1p-52 && better > mu)) break;
        mu = better;
    }
    for (int j = 0; j < d; j++) x[j] *= a[j] / (a[j] + mu);
}

double play(int d, int K, int T, double side, double radius, double delta, const double *eta,
            const double *alpha, const double *tilt, const double *curvature,
            const double *linear, const int64_t *schedule) {
    double *restrict points = calloc(K * d, sizeof(double));
    double *restrict v = calloc(K * d, sizeof(double));
    double x[d], g[d], a[d], shift[d], lower[d], upper[d], losses[K], suffered = 0;
    for (int j = 0; j < d; j++) x[j] = 0, lower[j] = -side, upper[j] = side;
    for (int i = 0; i < K; i++) losses[i] = 0;
    for (int t = 0; t < T; t++) {
        const double c = curvature[schedule[t]], *b = linear + schedule[t] * d;
        for (int j = 0; j < d; j++) {
            g[j] = c * x[j] + b[j];
            suffered += x[j] * (g[j] + b[j]) / 2;
        }
        for (int i = 0; i < K; i++) {
            double *restrict p = points + i * d, *restrict w = v + i * d, s = 0;
            for (int j = 0; j < d; j++) {
                double gap = eta[i] * (p[j] - x[j]), slope = eta[i] * (g[j] + 2 * gap);
                s += gap * (g[j] + gap);
                w[j] += slope * slope;
                a[j] = w[j] + delta;
                p[j] -= alpha[i] * slope / a[j];
            }
            if (radius > 0) project(d, p, a, radius);
            else for (int j = 0; j < d; j++) p[j] = clip(p[j], lower[j], upper[j]);
            losses[i] += s;
        }
        double least = losses[0], total = 0;
        for (int i = 1; i < K; i++) least = losses[i] < least ? losses[i] : least;
        for (int j = 0; j < d; j++) shift[j] = 0;
        for (int i = 0; i < K; i++) {
            double weight = losses[i] - least > 600 ? 0 : tilt[i] * exp(least - losses[i]);
            total += weight;
            for (int j = 0; j < d; j++) shift[j] += weight * (points[i * d + j] - x[j]);
        }
        for (int j = 0; j < d; j++) x[j] += shift[j] / total;
    }
    free(points);
    free(v);
    return suffered;
}

static inline double small_exp(double x) {
    double x2 = x * x, x4 = x2 * x2;
    double low = (1 + x) + x2 * (1. / 2 + x * (1. / 6));
    double middle = (1. / 24 + x * (1. / 120)) + x2 * (1. / 720 + x * (1. / 5040));
    double high = (1. / 40320 + x * (1. / 362880)) + x2 * (1. / 3628800 + x * (1. / 39916800));
    return low + x4 * (middle + x4 * high);
}

#define EACH_LANE for (int n = 0; n < LANES; n++)

static void project_lanes(int d, double x[restrict d][LANES], double v[restrict d][LANES],
                          double delta, double radius) {
    double mu[LANES] = {0}, squared[LANES] = {0}, slope[LANES], scale = 1 / radius;
    int unfinished = 0;
    for (int j = 0; j < d; j++) EACH_LANE {
        double z = x[j][n] * scale, least = (v[j][n] + delta) * (fabs(z) - 1);
        mu[n] = least > mu[n] ? least : mu[n];
        squared[n] += z * z;
    }
    EACH_LANE unfinished += squared[n] > 1;
    if (!unfinished) return;
    for (int step = 0; step < 200 && unfinished; step++) {
        EACH_LANE squared[n] = slope[n] = 0;
        for (int j = 0; j < d; j++) EACH_LANE {
            double a = v[j][n] + delta, inverse = 1 / (a + mu[n]);
            double y = x[j][n] * scale * a * inverse;
            squared[n] += y * y;
            slope[n] += y * y * inverse;
        }
        unfinished = 0;
        EACH_LANE {
            double excess = sqrt(squared[n]) - 1, move = excess * squared[n] / slope[n];
            mu[n] += excess > 0 ? move : 0;
            unfinished += excess > 1e-12;
        }
    }
    for (int j = 0; j < d; j++) EACH_LANE x[j][n] *= (v[j][n] + delta) / (v[j][n] + delta + mu[n]);
}

/* N games of L losses each, 64 at a time on the innermost axis. N is a multiple of 64. */
void play_batch(int N, int L, int d, int K, int T, double side, double radius, double delta,
                const double *eta, const double *alpha, const double *tilt,
                const double *curvature, const double *linear, const int64_t *schedule,
                double *restrict suffered) {
    for (int first = 0; first < N; first += LANES, suffered += LANES) {
        double points[K][d][LANES], v[K][d][LANES], losses[K][LANES], weights[K][LANES];
        double x[d][LANES], g[d][LANES], b[d][LANES], c[LANES], s[LANES];
        EACH_LANE {
            suffered[n] = 0;
            for (int i = 0; i < K; i++) {
                losses[i][n] = 0;
                for (int j = 0; j < d; j++) x[j][n] = points[i][j][n] = v[i][j][n] = 0;
            }
        }
        for (int t = 0; t < T; t++) {
            if (t % REBUILD == 0) EACH_LANE {
                double least = losses[0][n];
                for (int i = 1; i < K; i++) least = fmin(least, losses[i][n]);
                for (int i = 0; i < K; i++) weights[i][n] = tilt[i] * exp(least - losses[i][n]);
            }
            EACH_LANE {
                int64_t row = (first + n) * L + schedule[t];
                c[n] = curvature[row];
                for (int j = 0; j < d; j++) b[j][n] = linear[row * d + j];
            }
            for (int j = 0; j < d; j++) EACH_LANE {
                g[j][n] = c[n] * x[j][n] + b[j][n];
                suffered[n] += x[j][n] * (g[j][n] + b[j][n]) / 2;
            }
            for (int i = 0; i < K; i++) {
                EACH_LANE s[n] = 0;
                for (int j = 0; j < d; j++) EACH_LANE {
                    double gap = eta[i] * (points[i][j][n] - x[j][n]);
                    double slope = eta[i] * (g[j][n] + 2 * gap);
                    s[n] += gap * (g[j][n] + gap);
                    v[i][j][n] += slope * slope;
                    points[i][j][n] -= alpha[i] * slope / (v[i][j][n] + delta);
                }
                EACH_LANE losses[i][n] += s[n], weights[i][n] *= small_exp(-s[n]);
                if (radius > 0) project_lanes(d, points[i], v[i], delta, radius);
                else for (int j = 0; j < d; j++)
                    EACH_LANE points[i][j][n] = clip(points[i][j][n], -side, side);
            }
            EACH_LANE s[n] = 0;
            for (int i = 0; i < K; i++) EACH_LANE s[n] += weights[i][n];
            for (int j = 0; j < d; j++) {
                EACH_LANE x[j][n] = 0;
                for (int i = 0; i < K; i++) EACH_LANE x[j][n] += weights[i][n] * points[i][j][n];
                EACH_LANE x[j][n] /= s[n];
            }
        }
    }
}
