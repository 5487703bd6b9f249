/* Runs one linear layer with 4-bit weights on the best device, and checks the result. */
#include <kiln/kiln.h>
#include <stdio.h>
#include <stdlib.h>

enum { M = 4, N = 96, K = 128 }; /* y[M][N] = x[M][K] * weights[N][K]^T */

static void check(kiln_status status) {
  if (status == KILN_OK) return;
  fprintf(stderr, "linear: %s\n", kiln_last_error());
  exit(EXIT_FAILURE);
}

static kiln_view buffer(kiln_context* context, const void* data, size_t size) {
  kiln_view view = {0};
  if (size > 0) check(kiln_buffer_create(context, size, &view.buffer));
  if (data != NULL) check(kiln_buffer_write(view.buffer, 0, data, size));
  return view;
}

int main(void) {
  static float x[M * K], y[M * N], scales[N];
  static uint8_t codes[N * K]; /* weight = scale * (code - 8) */
  for (int i = 0; i < M * K; ++i) x[i] = (float)(i % 7 - 3);
  for (int i = 0; i < N * K; ++i) codes[i] = (uint8_t)(i * i % 251 % 16);
  for (int n = 0; n < N; ++n) scales[n] = 0.25f * (float)(1 + n % 3);

  kiln_context* context; /* Once a device. */
  check(kiln_context_create(NULL, &context));

  const kiln_weight_source source = {.encoding = KILN_WEIGHTS_CODES, /* Once a model. */
                                     .outputs = N,
                                     .inputs = K,
                                     .bits = 4,
                                     .values = {codes, sizeof codes, KILN_TYPE_NONE},
                                     .scales = {scales, sizeof scales, KILN_TYPE_F32}};
  kiln_conv1x1_desc desc = {.rows = M, .x_type = KILN_TYPE_F32};
  size_t size;
  check(kiln_weights_measure(&source, &desc.weights, &size));
  void* packed = malloc(size);
  check(kiln_weights_pack(&source, packed, size));

  kiln_plan* plan; /* Once a shape. */
  check(kiln_conv1x1_plan(context, &desc, NULL, &plan));
  const kiln_conv1x1_views views = {.x = buffer(context, x, sizeof x),
                                    .weights = buffer(context, packed, size),
                                    .y = buffer(context, NULL, sizeof y),
                                    .scratch = buffer(context, NULL, kiln_plan_describe(plan)->scratch_size)};
  free(packed);

  kiln_program* program; /* Once a sequence of calls; run it as often as you like. */
  check(kiln_program_create(context, &program));
  check(kiln_conv1x1_record(program, plan, &views));
  check(kiln_program_download(program, views.y, y, sizeof y));
  check(kiln_program_run(program));

  int wrong = 0; /* These small numbers leave nothing to round. */
  for (int i = 0; i < M * N; ++i) {
    float sum = 0;
    for (int k = 0; k < K; ++k) sum += x[i / N * K + k] * (float)(codes[i % N * K + k] - 8);
    wrong += y[i] != sum * scales[i % N];
  }
  printf("%s: %d of %d outputs are right\n", kiln_context_device(context)->name, M * N - wrong, M * N);

  kiln_program_destroy(program);
  kiln_plan_destroy(plan);
  const kiln_view all[] = {views.x, views.weights, views.y, views.scratch};
  for (int i = 0; i < 4; ++i) kiln_buffer_destroy(all[i].buffer);
  kiln_context_destroy(context);
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
