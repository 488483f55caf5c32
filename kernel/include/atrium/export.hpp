#pragma once

/// Marks what a shared library of Atrium's exports; everything else is hidden.
#define ATRIUM_API __attribute__((visibility("default")))
