#pragma once

/// @file
/// The macro that exports a name from one of Atrium's shared libraries.

/// Marks a class or a function that a shared library exports. Everything else is hidden.
#define ATRIUM_API __attribute__((visibility("default")))
