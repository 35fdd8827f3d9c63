/* The regret of `repaired` on `alternating(10**7)` of games.py, by the printed formulas. */

#include <math.h>
#include <stdio.h>

enum { T = 10000000, K = 13 };

int main(void) {
    long double eta[K], weight[K], point[K] = {0}, v[K] = {0}, best = -0.1L, regret = 0;
    for (int i = 0; i < K; i++) eta[i] = 0.2L / (1 << i), weight[i] = 1.0L / ((i + 1) * (i + 2));
    for (int t = 0; t < T; t++) {
        long double top = 0, bottom = 0, total = 0, linear = t % 2 ? -0.6L : 0.7L;
        for (int i = 0; i < K; i++) top += weight[i] * eta[i] * point[i], bottom += weight[i] * eta[i];
        long double x = top / bottom, g = x / 2 + linear;
        regret += (x * x - best * best) / 4 + linear * (x - best);
        for (int i = 0; i < K; i++) {
            long double gap = point[i] - x, slope = eta[i] * g + 2 * eta[i] * eta[i] * gap;
            total += weight[i] *= expl(-eta[i] * gap * g - eta[i] * eta[i] * gap * gap);
            v[i] += slope * slope;
            point[i] = fminl(fmaxl(point[i] - slope / (v[i] + 1), -0.5L), 0.5L);
        }
        for (int i = 0; i < K; i++) weight[i] /= total;
    }
    printf("%.15Lf\n", regret);
}
