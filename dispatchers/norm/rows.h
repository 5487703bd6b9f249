// What the norm op shares with the ops that fold a norm in: shaders/norm/row.h.
#pragma once

#include "dispatchers/op_plan.h"
#include "kiln/norm.h"

namespace kiln::norm {

void check(const kiln_norm& norm);

// x as rows, or with `pixels` as NC4HW4.
shaders::InputPart input_part(pack::BufferRef x, kiln_type type, uint32_t channels, uint32_t pixels = 0);
shaders::NormalisePart normalise_part(const kiln_norm& norm, pack::BufferRef gamma, pack::BufferRef beta);

// Rows of x, and what to do to them.
struct Rows {
  // For when `lanes` invocations share each row.
  shaders::NormalisePart normalise_with(uint32_t lanes) const;
  // How many should, in a dispatch of their own.
  uint32_t preferred_lanes(const DeviceFacts& device) const;

  uint32_t count = 0;
  shaders::InputPart input;
  shaders::NormalisePart normalise;
};

// Writes the normalised rows to `y`.
void dispatch(const Rows& rows, uint32_t lanes, pack::BufferRef y, kiln_type y_type,
              const DeviceFacts& device, OpPlan& plan);

}  // namespace kiln::norm
