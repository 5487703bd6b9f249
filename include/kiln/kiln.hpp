// Owning handles for the C API. Nothing here throws: calls still return statuses.
//
//   kiln::ContextHandle context;
//   if (kiln_context_create(nullptr, kiln::out(context)) != KILN_OK) { ... }
#pragma once

#include <memory>

#include "kiln/kiln.h"

namespace kiln {

struct HandleDeleter {
  void operator()(kiln_context* context) const { kiln_context_destroy(context); }
  void operator()(kiln_buffer* buffer) const { kiln_buffer_destroy(buffer); }
  void operator()(kiln_plan* plan) const { kiln_plan_destroy(plan); }
  void operator()(kiln_program* program) const { kiln_program_destroy(program); }
};

template <class Object>
using Handle = std::unique_ptr<Object, HandleDeleter>;

using ContextHandle = Handle<kiln_context>;
using BufferHandle = Handle<kiln_buffer>;
using PlanHandle = Handle<kiln_plan>;
using ProgramHandle = Handle<kiln_program>;

// Hands the object that a create call wrote to its handle, at the end of the calling statement.
template <class Object>
class HandleReceiver {
 public:
  explicit HandleReceiver(Handle<Object>& handle) : handle_(handle) {}
  HandleReceiver(const HandleReceiver&) = delete;
  HandleReceiver& operator=(const HandleReceiver&) = delete;
  ~HandleReceiver() {
    if (created_ != nullptr) handle_.reset(created_);
  }
  operator Object**() { return &created_; }

 private:
  Handle<Object>& handle_;
  Object* created_ = nullptr;
};

template <class Object>
HandleReceiver<Object> out(Handle<Object>& handle) {
  return HandleReceiver<Object>(handle);
}

}  // namespace kiln
