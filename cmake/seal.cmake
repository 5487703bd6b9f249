# Sets <result> to the files of the static libraries among the other arguments, and of all that those link.
function(kiln_list_archives result)
  set(archives)
  foreach(item IN LISTS ARGN)
    if(item MATCHES "\\.a$")
      list(APPEND archives ${item})
    elseif(TARGET ${item})
      get_target_property(type ${item} TYPE)
      set(property INTERFACE_LINK_LIBRARIES)
      if(type STREQUAL STATIC_LIBRARY)
        list(APPEND archives $<TARGET_FILE:${item}>)
        set(property LINK_LIBRARIES)
      endif()
      get_property(links TARGET ${item} PROPERTY ${property})
      kiln_list_archives(more ${links})
      list(APPEND archives ${more})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES archives)
  set(${result} ${archives} PARENT_SCOPE)
endfunction()

# kiln_seal(<library> <pattern> <target>...)
#
# Links all of the static <library>, and what it uses of its dependencies, into one object in which only the
# symbols that match <pattern> stay global, and builds each <target> from that. Hidden visibility would not do:
# a static link still sees hidden symbols, and they would clash with a user's own fmt or zstd.
function(kiln_seal library pattern)
  kiln_list_archives(archives ${library})
  set(object ${CMAKE_CURRENT_BINARY_DIR}/sealed/${library}$<CONFIG>.o)
  if(APPLE)
    set(commands COMMAND ${CMAKE_LINKER} -r -force_load ${archives} -exported_symbol _${pattern} -o ${object})
  else()
    list(GET archives 0 whole)
    # Without its group, the copy of an inline function here cannot be dropped in favour of the user's.
    set(commands
      COMMAND ${CMAKE_LINKER} -r --whole-archive ${whole} --no-whole-archive
              --start-group ${archives} --end-group -o ${object}.open
      COMMAND ${CMAKE_OBJCOPY} --remove-section=.group --wildcard --keep-global-symbol=${pattern}
              ${object}.open ${object})
  endif()
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/sealed)
  add_custom_command(OUTPUT ${object} ${commands} DEPENDS ${archives} COMMENT "Sealing ${library}" VERBATIM)
  add_custom_target(${library}_seal DEPENDS ${object})
  foreach(target IN LISTS ARGN)
    target_sources(${target} PRIVATE ${object})
    add_dependencies(${target} ${library}_seal)
  endforeach()
endfunction()
