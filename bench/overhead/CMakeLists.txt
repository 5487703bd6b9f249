add_library(kiln_vulkan_app STATIC vulkan_app.cpp)
target_link_libraries(kiln_vulkan_app PUBLIC kiln_bench kiln_deps::vulkan kiln_dispatchers)

add_executable(kiln_overhead layer.cpp main.cpp meters.cpp)
target_link_libraries(kiln_overhead PRIVATE kiln_vulkan_app CLI11::CLI11)
