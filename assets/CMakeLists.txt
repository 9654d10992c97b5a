# The program finds its assets at ../share/gridscope, in the build folder as in an installed tree.
set(share ${PROJECT_BINARY_DIR}/share/gridscope)
file(MAKE_DIRECTORY ${share}/fonts)
foreach(folder IN ITEMS scenes lessons)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${share}/${folder} SYMBOLIC)
endforeach()

foreach(font IN ITEMS Ubuntu-R Ubuntu-M SourceCodePro-Regular)
  find_file(FONT_${font} ${font}.ttf REQUIRED
            PATH_SUFFIXES fonts share/fonts/truetype/ubuntu share/fonts/adobe-source-code-pro)
  file(COPY_FILE ${FONT_${font}} ${share}/fonts/${font}.ttf ONLY_IF_DIFFERENT)
endforeach()

install(DIRECTORY scenes lessons ${share}/fonts DESTINATION share/gridscope)
install(FILES desktop/gridscope.desktop DESTINATION share/applications)
install(FILES desktop/gridscope.svg DESTINATION share/icons/hicolor/scalable/apps)
install(FILES desktop/gridscope.xml DESTINATION share/mime/packages)
install(FILES desktop/completion.bash DESTINATION share/bash-completion/completions RENAME gridscope)
