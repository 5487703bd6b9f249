add_subdirectory(bench)
add_subdirectory(library)
add_subdirectory(makeshader)
