#include "bench/llm/matrix_stack.h"

#include "bench/llm/arena.h"
#include "bench/support/error.h"

namespace kiln::bench {
namespace {

kiln_weight_source source_of(const Matrix& matrix, const Quantisation& quantisation) {
  const Conv1x1Spec spec = quantisation.spec_for(matrix.values.shape());
  return {.encoding = spec.is_dense() ? KILN_WEIGHTS_DENSE : KILN_WEIGHTS_CODES,
          .outputs = spec.n,
          .inputs = spec.k,
          .bits = spec.is_dense() ? 0 : spec.bits,
          .group = spec.is_dense() ? 0 : spec.group,
          .values = array_of(matrix.values),
          .scales = array_of(matrix.scales)};
}

}  // namespace

MatrixStack::MatrixStack(std::vector<Matrix> matrices, const Quantisation& quantisation)
    : matrices_(std::move(matrices)) {
  for (const Matrix& matrix : matrices_) sources_.push_back(source_of(matrix, quantisation));
  check(kiln_weights_measure_stack(sources_.data(), sources_.size(), &format_, &packed_size_));
}

void MatrixStack::pack_on_host() {
  packed_.resize(packed_size_);
  check(kiln_weights_pack_stack(sources_.data(), sources_.size(), packed_.data(), packed_size_));
  sources_.clear();
  matrices_.clear();
}

void MatrixStack::write_to(kiln_view view) const {
  if (sources_.empty()) return write_view(view, packed_);
  void* memory = nullptr;
  check(kiln_buffer_map(view.buffer, &memory));
  check(kiln_weights_pack_stack(sources_.data(), sources_.size(), static_cast<uint8_t*>(memory) + view.offset,
                                packed_size_));
}

}  // namespace kiln::bench
