/* The paper's learner, speaking the JSON-lines protocol of docs/protocol.md.
 *
 *     cc -O2 -o learner examples/learner.c -lm
 *     regretcheck test --command ./learner --as paper
 *     regretcheck test --command './learner repaired' --as repaired
 */
#define _POSIX_C_SOURCE 200809L
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DIMENSION = 4096, MAX_EXPERTS = 32 };
typedef double Vector[MAX_DIMENSION];

static struct {
    int dimension, is_ball;
    double G, D, delta, radius;
    Vector lower, upper, center;
} problem;

static struct Expert {
    double eta, alpha, log_weight;
    Vector x, v;
} experts[MAX_EXPERTS];

static int expert_count;
static Vector play;

/* The learner. */

static double distance_after_shrinking(const Vector z, const Vector a, double mu) {
    double squares = 0;
    for (int j = 0; j < problem.dimension; j++)
        squares += pow((z[j] - problem.center[j]) * a[j] / (a[j] + mu), 2);
    return sqrt(squares);
}

/* Replace z by the point of the domain nearest to it in the norm of diag(a). */
static void project(Vector z, const Vector a) {
    if (!problem.is_ball) {
        for (int j = 0; j < problem.dimension; j++)
            z[j] = fmin(fmax(z[j], problem.lower[j]), problem.upper[j]);
        return;
    }
    double excess = distance_after_shrinking(z, a, 0) / problem.radius - 1;
    if (excess <= 0) return;
    double low = INFINITY, high = 0; /* the constraint's multiplier lies between them */
    for (int j = 0; j < problem.dimension; j++) {
        low = fmin(low, a[j] * excess);
        high = fmax(high, a[j] * excess);
    }
    for (int step = 0; step < 64; step++) {
        double mu = sqrt(low) * sqrt(high);
        if (distance_after_shrinking(z, a, mu) > problem.radius) low = mu;
        else high = mu;
    }
    for (int j = 0; j < problem.dimension; j++)
        z[j] = problem.center[j] + (z[j] - problem.center[j]) * a[j] / (a[j] + high);
}

static void start(double horizon, int repaired) {
    Vector ones;
    for (int j = 0; j < problem.dimension; j++) ones[j] = 1;
    expert_count = (int)ceil(log2(horizon) / 2) + 1;
    for (int i = 0; i < expert_count; i++) {
        struct Expert *e = memset(&experts[i], 0, sizeof *e);
        e->eta = ldexp(1, -i) / (5 * problem.G * problem.D);
        e->alpha = repaired ? 1 : 1 / (4 * e->eta * e->eta);
        e->log_weight = -log((i + 1) * (i + 2));
        project(e->x, ones);
    }
}

static void predict(void) {
    double top = -INFINITY, total = 0;
    for (int i = 0; i < expert_count; i++) top = fmax(top, experts[i].log_weight);
    memset(play, 0, problem.dimension * sizeof *play);
    for (struct Expert *e = experts; e < experts + expert_count; e++) {
        double tilted = exp(e->log_weight - top) * e->eta;
        total += tilted;
        for (int j = 0; j < problem.dimension; j++) play[j] += tilted * e->x[j];
    }
    for (int j = 0; j < problem.dimension; j++) play[j] /= total;
}

static void update(const Vector g) {
    for (struct Expert *e = experts; e < experts + expert_count; e++) {
        double curvature = pow(e->eta * problem.G, 2);
        Vector a;
        for (int j = 0; j < problem.dimension; j++) {
            double offset = e->x[j] - play[j];
            double slope = e->eta * g[j] + 2 * curvature * offset;
            e->log_weight -= e->eta * offset * g[j] + curvature * offset * offset;
            e->v[j] += slope * slope;
            a[j] = e->v[j] + problem.delta;
            e->x[j] -= e->alpha * slope / a[j];
        }
        project(e->x, a);
    }
}

/* The protocol. Every key occurs once in a line, so a search finds it. */

static void fail(const char *cause, const char *subject) {
    fprintf(stderr, "%s %s\n", cause, subject);
    exit(1);
}

static void read_numbers(char *line, const char *key, double *numbers, int count) {
    char *at = strstr(line, key);
    if (!at) fail("missing key", key);
    at += strlen(key);
    for (int j = 0; j < count; j++) numbers[j] = strtod(at + strspn(at, ":[, "), &at);
}

static double read_number(char *line, const char *key) {
    double number;
    read_numbers(line, key, &number, 1);
    return number;
}

static void read_problem(char *line) {
    problem.dimension = (int)read_number(line, "\"dimension\"");
    if (problem.dimension > MAX_DIMENSION) fail("too large a", "dimension");
    problem.G = read_number(line, "\"G\"");
    problem.D = read_number(line, "\"D\"");
    problem.delta = read_number(line, "\"delta\"");
    problem.is_ball = strstr(line, "\"ball\"") != NULL;
    if (problem.is_ball) {
        problem.radius = read_number(line, "\"radius\"");
        read_numbers(line, "\"center\"", problem.center, problem.dimension);
    } else {
        read_numbers(line, "\"lower\"", problem.lower, problem.dimension);
        read_numbers(line, "\"upper\"", problem.upper, problem.dimension);
    }
}

static void print_point(const char *before, const Vector x) {
    fputs(before, stdout);
    for (int j = 0; j < problem.dimension; j++) printf("%c%.17g", j ? ',' : '[', x[j]);
    putchar(']');
}

int main(int argc, char **argv) {
    int repaired = argc > 1 && strcmp(argv[1], "repaired") == 0;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        if (strstr(line, "\"problem\"")) {
            read_problem(line);
            start(read_number(line, "\"horizon\""), repaired);
        } else {
            Vector gradient;
            read_numbers(line, "\"gradient\"", gradient, problem.dimension);
            update(gradient);
        }
        predict();
        print_point("{\"play\":", play);
        for (int i = 0; i < expert_count; i++) print_point(i ? "," : ",\"experts\":[", experts[i].x);
        puts("]}");
        fflush(stdout); /* without this the answer waits in a buffer, and the test times out */
    }
    free(line);
    return 0;
}
