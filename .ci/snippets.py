"""Prints one C++ program that runs each `cpp` block of the manual in a world of its own.

Usage: snippets.py CHECKOUT
A block that stands word for word in one of the examples is left to that example.
"""

import re
import sys
from pathlib import Path

# What the blocks take for granted.
GIVEN = """
#include <future>
struct Given {
    atrium::World world;
    atrium::ObjectId door = world.add({.mesh = atrium::box({0, 0, 0}, {1, 2, 0.05})});
    atrium::Vec3 from{0, 1, -2}, to{0, 1, 2}, eye = from, position = from;
    atrium::Vec3 ahead{0, 0, 1}, facing = ahead;
    float x = 0, z = 0, dt = 0.016F;
    atrium::MapArea area{atrium::MapPoint(0, 0), atrium::MapPoint(64, 64)};
    atrium::Raster heights{64, 64, std::vector<float>(64 * 64)};
    atrium::Endpoint listener{from};
    std::vector<atrium::FollowedSource> sources{{1, {to}}};
    std::vector<atrium::Propagation> heard{1};
};
"""


def squeezed(text: str) -> str:
    return "".join(text.split())


def main(root: Path) -> None:
    examples = squeezed("".join(file.read_text() for file in root.glob("examples/*/*.cpp")))
    print(GIVEN, "int main()\n{")
    for page in [root / "README.md", *sorted(root.glob("docs/*.md"))]:
        for block in re.findall(r"```cpp\n(.*?)```", page.read_text(), re.DOTALL):
            if squeezed(block) not in examples:
                body = re.sub(r"#include.*", "", block)
                print(f"{{ struct : Given {{ void run() {{  // {page.name}\n{body}}} }} it;")
                print("it.run(); }")
    print("}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
