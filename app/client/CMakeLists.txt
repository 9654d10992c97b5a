# For users' programs: the header, and the source of the Python package.
install(FILES gridscope.hpp DESTINATION include)
install(DIRECTORY python DESTINATION share/gridscope PATTERN __pycache__ EXCLUDE)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/python ${PROJECT_BINARY_DIR}/share/gridscope/python
     SYMBOLIC)
