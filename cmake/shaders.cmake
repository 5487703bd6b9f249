if(CMAKE_CROSSCOMPILING AND NOT KILN_MAKESHADER)
  message(FATAL_ERROR
    "makeshader runs on the build host. Build it there first, then pass -DKILN_MAKESHADER=<its path>.")
endif()

# kiln_add_shaders(<target> <dir>)
#
# Makes a static library that holds the tables ("generated/shaders.h") and the embedded pack for every
# <dir>/*/manifest.toml. The pack is also left in the build tree as <target>/shaders.pack.
function(kiln_add_shaders target dir)
  cmake_path(ABSOLUTE_PATH dir)
  set(out ${CMAKE_CURRENT_BINARY_DIR}/${target})
  set(sources ${out}/generated/shaders.h ${out}/generated/shaders.cpp ${out}/generated/embedded_pack.cpp)
  if(KILN_MAKESHADER)
    set(makeshader ${KILN_MAKESHADER})
  else()
    set(makeshader makeshader)
  endif()

  # What an older makeshader compiled is not reused.
  add_custom_command(
    OUTPUT ${out}/cache.stamp
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${out}/cache
    COMMAND ${CMAKE_COMMAND} -E make_directory ${out}
    COMMAND ${CMAKE_COMMAND} -E touch ${out}/cache.stamp
    DEPENDS ${makeshader}
    COMMENT "Emptying the shader cache of ${target}"
    VERBATIM)

  # Runs in every build, because file times miss an older file moved into place. makeshader compares
  # contents and leaves unchanged outputs alone, so nothing downstream rebuilds without cause.
  add_custom_target(${target}_generate
    COMMAND ${makeshader} build ${dir} -o ${out}/shaders.pack --tables ${out}/generated --cache ${out}/cache --quiet
    BYPRODUCTS ${sources} ${out}/shaders.pack
    DEPENDS ${out}/cache.stamp
    COMMENT "Updating ${target}"
    VERBATIM)

  add_library(${target} STATIC ${sources})
  add_dependencies(${target} ${target}_generate)
  target_include_directories(${target} PUBLIC ${out})
  target_link_libraries(${target} PUBLIC kiln_pack PRIVATE kiln_options)
endfunction()
