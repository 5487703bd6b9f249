add_library(kiln STATIC
  api/context.cpp
  api/ops.cpp
  api/status.cpp
  api/weights.cpp
  buffer.cpp
  context.cpp
  limits.cpp
  plan.cpp
  probe.cpp
  program.cpp
  vulkan/backend.cpp
  vulkan/commands.cpp
  vulkan/device.cpp
  vulkan/instance.cpp
  vulkan/memory.cpp
  vulkan/physical_device.cpp
  vulkan/pipeline.cpp
  vulkan/sequence.cpp)
target_include_directories(kiln PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(kiln PRIVATE kiln_dispatchers kiln_volk Threads::Threads)
