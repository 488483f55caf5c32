atrium_add_test(importers SOURCES importers_test.cpp LINK atrium::importers)
