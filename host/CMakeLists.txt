file(GLOB sources CONFIGURE_DEPENDS *.cpp api/*.cpp vulkan/*.cpp)
add_library(kiln STATIC ${sources})
target_include_directories(kiln PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(kiln PRIVATE kiln_dispatchers kiln_pipeline_cache kiln_volk Threads::Threads)
