# A program of its own, since it replaces operator new.
atrium_add_test(allocation SOURCES allocation_test.cpp)

if(NOT ATRIUM_PROGRAM)
    return()
endif()

foreach(fault full_disk lost_sound_card interrupt output_is_input linked_output)
    add_test(NAME Faults.${fault}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/faults.sh $<TARGET_FILE:atrium_program> ${fault})
    set_tests_properties(Faults.${fault} PROPERTIES LABELS faults)
endforeach()
