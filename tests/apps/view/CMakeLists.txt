find_package(ZLIB REQUIRED)

atrium_add_test(view
    SOURCES editing_test.cpp progressive_renderer_test.cpp overlays_test.cpp saving_test.cpp walker_test.cpp
    LINK atrium_session ZLIB::ZLIB)

add_test(NAME Window.IsDrivenByKeysAndTheMouse
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/window_test.sh $<TARGET_FILE:atrium_program>)
add_test(NAME Window.NoDisplay
         COMMAND ${CMAKE_COMMAND} -E env --unset=DISPLAY --unset=WAYLAND_DISPLAY
                 --unset=XDG_RUNTIME_DIR --unset=SDL_VIDEODRIVER
                 $<TARGET_FILE:atrium_program> view missing.yaml)
set_tests_properties(Window.IsDrivenByKeysAndTheMouse Window.NoDisplay PROPERTIES LABELS view)
set_tests_properties(Window.NoDisplay PROPERTIES PASS_REGULAR_EXPRESSION
    "^atrium: there is no display[^\n]*render[^\n]*map[^\n]*\n$")
