// The buffers of kiln/context.h.
#include "host/api/handles.h"
#include "host/api/status.h"

using kiln::given;
using kiln::guard;

kiln_status kiln_buffer_create(kiln_context* context, uint64_t size, kiln_buffer** buffer) {
  return guard([&] {
    kiln_buffer*& created = given(buffer, "buffer");
    created = new kiln_buffer{std::make_shared<kiln::Buffer>(given(context, "context").context, size)};
  });
}

void kiln_buffer_destroy(kiln_buffer* buffer) {
  if (!kiln::abandon_if_exiting(buffer)) delete buffer;
}

kiln_status kiln_buffer_map(kiln_buffer* buffer, void** data) {
  return guard([&] {
    void*& address = given(data, "data");
    address = given(buffer, "buffer").buffer->map();
  });
}

kiln_status kiln_buffer_write(kiln_buffer* buffer, uint64_t offset, const void* data, size_t size) {
  return guard([&] { given(buffer, "buffer").buffer->write(offset, kiln::given_bytes(data, size, "data")); });
}

kiln_status kiln_buffer_read(kiln_buffer* buffer, uint64_t offset, void* data, size_t size) {
  return guard([&] { given(buffer, "buffer").buffer->read(offset, kiln::given_bytes(data, size, "data")); });
}
