#include "tests/library/api/c_caller.h"

#include <stdlib.h>

enum { kX = 0, kY = 256, kWeights = 512 };

static kiln_status upload_weights(kiln_context* context, const float* weights, kiln_weight_format* format,
                                  kiln_buffer** buffer) {
  const kiln_weight_source source = {
      .outputs = 2, .inputs = 3, .values = {weights, 6 * sizeof(float), KILN_TYPE_F32}};
  size_t size = 0;
  kiln_status status = kiln_weights_measure(&source, format, &size);
  if (status != KILN_OK) return status;
  void* packed = malloc(size);
  status = kiln_weights_pack(&source, packed, size);
  if (status == KILN_OK) status = kiln_buffer_create(context, kWeights + size, buffer);
  if (status == KILN_OK) status = kiln_buffer_write(*buffer, kWeights, packed, size);
  free(packed);
  return status;
}

kiln_status multiply_in_c(kiln_context* context, const float weights[6], const float x[3], float y[2]) {
  kiln_conv1x1_desc desc = {.rows = 1, .x_type = KILN_TYPE_F32};
  kiln_buffer* buffer = NULL;
  kiln_plan* plan = NULL;
  kiln_program* program = NULL;

  kiln_status status = upload_weights(context, weights, &desc.weights, &buffer);
  const kiln_conv1x1_views views = {.x = {buffer, kX}, .weights = {buffer, kWeights}, .y = {buffer, kY}};
  if (status == KILN_OK) status = kiln_conv1x1_plan(context, &desc, NULL, &plan);
  if (status == KILN_OK) status = kiln_program_create(context, &program);
  if (status == KILN_OK) status = kiln_conv1x1_record(program, plan, &views);
  if (status == KILN_OK) status = kiln_buffer_write(buffer, kX, x, 3 * sizeof(float));
  if (status == KILN_OK) status = kiln_program_run(program);
  if (status == KILN_OK) status = kiln_buffer_read(buffer, kY, y, 2 * sizeof(float));

  kiln_program_destroy(program);
  kiln_plan_destroy(plan);
  kiln_buffer_destroy(buffer);
  return status;
}
