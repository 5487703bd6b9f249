file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(kiln_dispatchers STATIC ${sources} ${PROJECT_SOURCE_DIR}/devices/profile.cpp)
target_link_libraries(kiln_dispatchers PUBLIC kiln_options kiln_shaders fmt::fmt)
