// A program that changes its working folder before it makes its first world. The tests run it with
// the kernel's library found by a relative path, and through a symbolic link.

#include <filesystem>
#include <iostream>

#include <atrium/world.hpp>

int main()
try {
    std::filesystem::current_path("/");
    atrium::World world;
    static_cast<void>(world.query("RayShooting"));
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
