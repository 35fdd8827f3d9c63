/* AMSGrad on a cube, as examples/amsgrad.py defines it, with G = D = 1. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Plays N games of L losses each, in the order of one schedule, and gives each its summed loss. */
void play(int N, int L, int d, int T, double side, const double *restrict curvature,
          const double *restrict linear, const int64_t *restrict schedule,
          double *restrict suffered) {
  double *restrict x = malloc(4 * d * sizeof *x);
  double *restrict m = x + d, *restrict v = m + d, *restrict peak = v + d;
  for (int n = 0; n < N; n++) {
    double total = 0;
    memset(x, 0, 4 * d * sizeof *x);
    for (int t = 0; t < T; t++) {
      const double c = curvature[n * L + schedule[t]], *b = linear + (n * L + schedule[t]) * d;
      const double step = 0.5 / sqrt(t + 1.0);
      for (int j = 0; j < d; j++) {
        const double g = c * x[j] + b[j];
        total += x[j] * (g + b[j]);
        m[j] = 0.9 * m[j] + 0.1 * g;
        v[j] = 0.999 * v[j] + 0.001 * g * g;
        peak[j] = v[j] > peak[j] ? v[j] : peak[j];
        double y = x[j] - (m[j] == 0 ? 0 : step * m[j] / sqrt(peak[j]));
        y = y < -side ? -side : y;
        x[j] = y > side ? side : y;
      }
    }
    suffered[n] = total / 2;
  }
  free(x);
}
