# Libraries that Kiln and its programs use. The shader compiler's are in shader_compiler.cmake.

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)
find_package(fmt 9 CONFIG REQUIRED)
find_package(CLI11 2.1 CONFIG REQUIRED)
find_package(nlohmann_json 3.10 CONFIG REQUIRED)

# Imports a C library whose CMake package is missing, or names its targets differently, on some systems.
function(kiln_import_library name)
  find_path(KILN_${name}_INCLUDE_DIR ${name}.h REQUIRED)
  find_library(KILN_${name}_LIBRARY ${name} REQUIRED)
  add_library(kiln::${name} UNKNOWN IMPORTED)
  set_target_properties(kiln::${name} PROPERTIES
    IMPORTED_LOCATION ${KILN_${name}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${KILN_${name}_INCLUDE_DIR})
endfunction()

kiln_import_library(zstd)
kiln_import_library(xxhash)

find_path(KILN_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h HINTS $ENV{VULKAN_SDK}/include REQUIRED)
file(STRINGS ${KILN_VULKAN_INCLUDE_DIR}/vulkan/vulkan_core.h has_cooperative_matrix
  REGEX "^#define VK_KHR_cooperative_matrix ")
if(NOT has_cooperative_matrix)
  message(FATAL_ERROR
    "The Vulkan headers in ${KILN_VULKAN_INCLUDE_DIR} are too old: Kiln needs 1.3.255 or later, for "
    "VK_KHR_cooperative_matrix. Run ./dev build, or set KILN_VULKAN_INCLUDE_DIR to newer ones.")
endif()

# volk opens the Vulkan loader at run time, so nothing here links it.
find_path(KILN_VOLK_DIR volk.c HINTS $ENV{VULKAN_SDK}/include PATH_SUFFIXES include volk REQUIRED)
add_library(kiln_volk STATIC ${KILN_VOLK_DIR}/volk.c)
target_include_directories(kiln_volk SYSTEM PUBLIC ${KILN_VULKAN_INCLUDE_DIR} ${KILN_VOLK_DIR})
target_compile_definitions(kiln_volk PUBLIC VK_NO_PROTOTYPES)
target_link_libraries(kiln_volk PUBLIC ${CMAKE_DL_LIBS})
