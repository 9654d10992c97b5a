# Runs at install time. Copies what the installed programs load from `library_folder` into lib/,
# and makes them look nowhere else. Libraries of the system are left to the system.
if(library_folder MATCHES "^/(usr/)?lib")
  return()
endif()
if(POLICY CMP0207)
  cmake_policy(SET CMP0207 NEW)
endif()
set(programs ${CMAKE_INSTALL_MANIFEST_FILES})
list(FILTER programs INCLUDE REGEX "/bin/[^/]+$")
list(TRANSFORM programs PREPEND "$ENV{DESTDIR}")
find_program(patchelf patchelf HINTS "${library_folder}/../bin" REQUIRED)

function(set_search_path path)
  foreach(program IN LISTS programs)
    execute_process(COMMAND ${patchelf} --force-rpath --set-rpath ${path} ${program}
                    COMMAND_ERROR_IS_FATAL ANY)
  endforeach()
endfunction()

set_search_path("${library_folder}")
# Dear ImGui links SDL2, which opens SDL3 by name when it starts.
file(GLOB opened_by_name "${library_folder}/libSDL3.so.0")
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} MODULES ${opened_by_name}
     RESOLVED_DEPENDENCIES_VAR libraries CONFLICTING_DEPENDENCIES_PREFIX conflicts
     PRE_EXCLUDE_REGEXES "^/" "^ld-linux" "^lib(c|m|dl|rt|pthread|mvec|cuda)\\.so")
foreach(name IN LISTS conflicts_FILENAMES)
  list(APPEND libraries "${library_folder}/${name}")
endforeach()
list(FILTER libraries EXCLUDE REGEX "^/(usr/)?lib")
file(INSTALL ${libraries} ${opened_by_name} DESTINATION "${CMAKE_INSTALL_PREFIX}/lib"
     FOLLOW_SYMLINK_CHAIN MESSAGE_NEVER)
set_search_path("$ORIGIN/../lib")

# conda-forge's SQLiteCpp names SQLite by its whole path.
file(GLOB wrapper "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/lib/libSQLiteCpp.so.0")
if(wrapper)
  execute_process(COMMAND ${patchelf} --replace-needed "${library_folder}/libsqlite3.so"
                          libsqlite3.so.0 ${wrapper} COMMAND_ERROR_IS_FATAL ANY)
endif()
