# A relocatable tree: the program, its assets, and the libraries that the system does not have.
find_package(fmt REQUIRED) # any one library shows where they all are
foreach(component IN ITEMS program tests)
  set(exclude)
  if(component STREQUAL tests)
    set(exclude EXCLUDE_FROM_ALL)
  endif()
  install(CODE "set(library_folder \"$<TARGET_FILE_DIR:fmt::fmt>\")
                include(\"${CMAKE_CURRENT_LIST_DIR}/bundle_libraries.cmake\")"
          COMPONENT ${component} ${exclude})
endforeach()
