atrium_add_test(quadtree SOURCES edits_test.cpp plan_test.cpp tree_test.cpp
    LINK atrium_eighteen_walls atrium_irndorfer)
