#include "host/probe.h"

#include "host/program.h"

namespace kiln {

std::vector<FragmentLayout> probe_fragments(const std::shared_ptr<Context>& context) {
  const DeviceFacts& device = context->facts();
  if (!device.probe_obstacle().empty()) return {};

  std::vector<FragmentLayout> layouts;
  for (const MatrixShape& shape : device.matrix_shapes) {
    if (!shape.suits(device.subgroup_size)) continue;
    const Plan plan(context, plan_fragment_probe(shape, device.subgroup_size));
    const uint64_t size = plan.op().operands[0].size;
    const auto buffer = std::make_shared<Buffer>(context, size);
    const View view{buffer.get()};
    Program program(context);
    program.record(plan, {&view, 1});
    program.run();

    std::vector<uint32_t> report(size / sizeof(uint32_t));
    view.buffer->read(0, std::as_writable_bytes(std::span(report)));
    if (const auto layout = read_fragment_probe(shape, device.subgroup_size, report))
      layouts.push_back(*layout);
  }
  return layouts;
}

}  // namespace kiln
