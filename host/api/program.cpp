// kiln/program.h.
#include "host/api/handles.h"
#include "host/api/status.h"

using kiln::given;
using kiln::guard;

kiln_status kiln_program_create(kiln_context* context, kiln_program** program) {
  return guard([&] {
    kiln_program*& created = given(program, "program");
    created = new kiln_program{kiln::Program(given(context, "context").context)};
  });
}

void kiln_program_destroy(kiln_program* program) {
  if (!kiln::abandon_if_exiting(program)) delete program;
}

kiln_status kiln_program_reset(kiln_program* program) {
  return guard([&] { given(program, "program").program.reset(); });
}

kiln_status kiln_program_download(kiln_program* program, kiln_view source, void* destination, size_t size) {
  return guard([&] {
    given(program, "program")
        .program.download({given(source.buffer, "source.buffer").buffer.get(), source.offset},
                          kiln::given_bytes(destination, size, "destination"));
  });
}

kiln_status kiln_program_submit(kiln_program* program) {
  return guard([&] { given(program, "program").program.submit(); });
}

kiln_status kiln_program_wait(kiln_program* program) {
  return guard([&] { given(program, "program").program.wait(); });
}

kiln_status kiln_program_run(kiln_program* program) {
  return guard([&] { given(program, "program").program.run(); });
}

kiln_status kiln_program_enable_timing(kiln_program* program) {
  return guard([&] { given(program, "program").program.enable_timing(); });
}

kiln_status kiln_program_describe(const kiln_program* program, kiln_program_info* info) {
  return guard([&] { given(info, "info") = given(program, "program").program.describe(); });
}
