find_package(pugixml REQUIRED)

atrium_add_test(program
    SOURCES
        bench_choice_test.cpp bench_trial_test.cpp check_test.cpp commands_test.cpp listen_test.cpp
        bench_noise_test.cpp outdoors_test.cpp plan_sound_test.cpp plan_test.cpp
        surface_list_test.cpp
    LINK atrium_check atrium_commands pugixml::pugixml)

# A structure for `atrium check` to find fault with.
add_library(flawed MODULE flawed_structure.cpp)
target_link_libraries(flawed PRIVATE atrium::plugin)
set_target_properties(flawed PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(program_tests flawed)
target_compile_definitions(program_tests PRIVATE FLAWED_PLUGINS="${CMAKE_CURRENT_BINARY_DIR}")

# exits_with(NAME STATUS argument...) runs the program itself.
function(exits_with name status)
    add_test(NAME Program.${name}
             COMMAND sh -c [["$@" </dev/null; test $? = "$0"]] ${status}
                     $<TARGET_FILE:atrium_program> ${ARGN})
    set_tests_properties(Program.${name} PROPERTIES LABELS program)
endfunction()
exits_with(Help 0 map --help)
exits_with(NoRequests 0 query --bind all=octree --set octree.cell_size=0.5)
exits_with(MissingScene 1 info missing.yaml)
exits_with(UnknownStructure 1 query --bind all=rtree)
exits_with(NoCommand 2)
exits_with(UnknownCommand 2 frobnicate)
exits_with(BadSetting 2 query --set cell_size=1)
exits_with(BadSeconds 2 listen missing.yaml --seconds nan)
exits_with(BadSoundName 2 listen missing.yaml -o walk.mp3)
exits_with(BadTraceName 2 listen missing.yaml --trace missing.yaml)
exits_with(TraceOverSound 2 listen missing.yaml -o walk --trace walk)
exits_with(PathsAndNoPaths 2 map missing.yaml -o plan.png --paths radio --no-paths)
exits_with(BadPictureName 2 map missing.yaml -o plan.jpg)
exits_with(BadStorey 2 map missing.yaml -o plan.png --storey 0)
exits_with(StoreyAndHeight 2 map missing.yaml -o plan.png --storey all --height 2)
exits_with(BadSize 2 render missing.yaml -o view.png --size 640)
exits_with(HugeSize 2 render missing.yaml -o view.png --size 99999999999x2)
exits_with(BadColouring 2 render missing.yaml -o view.png --colour blue)
exits_with(NoFacing 2 render missing.yaml -o view.png --facing 0,0,0)
exits_with(RenderNothing 0 render empty.yaml -o view.png --size 9x7 --colour room --collisions)

# ALSA has no devices when its configuration is empty.
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/empty.yaml "version: 1\n")
add_test(NAME Program.NoSoundCard COMMAND atrium_program listen empty.yaml)
set_tests_properties(Program.NoSoundCard PROPERTIES LABELS program
    ENVIRONMENT "ALSOFT_DRIVERS=alsa;ALSA_CONFIG_PATH=/dev/null"
    PASS_REGULAR_EXPRESSION "^atrium: there is no sound card[^\n]* -o [^\n]*\n$")

add_test(NAME Program.SoundFigures COMMAND atrium-sound-figures barrier.svg)
set_tests_properties(Program.SoundFigures PROPERTIES LABELS program PASS_REGULAR_EXPRESSION
    "within [01][.]., [01][.]. and [01][.]. dB.*corridor.*[-+].%")

add_test(NAME Program.Demo COMMAND atrium-demo ${CMAKE_CURRENT_BINARY_DIR}/demo)
set_tests_properties(Program.Demo PROPERTIES LABELS program PASS_REGULAR_EXPRESSION
    "moped: comes.*moped: goes.*echo.*door moves.*box: clear.*tap: round a corner.*wall goes.*doorway")
