// Reads Wavefront OBJ files.
//
// Each object (`o`) is a node, and each group (`g`) is a node within its object. One that is named
// again is the same node. A run of faces with one node and one material is a primitive.
//
// Points, lines, curves, normals, texture coordinates and display attributes make no surface, and
// are passed over, as are statements that the format does not know.

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "bytes.hpp"
#include "face_list.hpp"
#include "mesh_file.hpp"
#include "mtl_file.hpp"
#include "text_reader.hpp"

namespace atrium::importers {
namespace {

/// Joins each line that ends in a backslash to the next, unless it has a comment.
void join_continued_lines(std::string& text)
{
    for (std::size_t at = text.find('\\'); at != std::string::npos; at = text.find('\\', at + 1)) {
        const std::size_t end = std::min(text.find_first_not_of(" \t", at + 1), text.size());
        if (end < text.size() && text[end] != '\n' && text[end] != '\r') {
            continue;
        }
        const std::size_t before = text.find_last_of("#\n\r\v", at);
        if (before != std::string::npos && text[before] == '#') {
            continue;
        }
        text[at] = ' ';
        if (text.compare(end, 2, "\r\n") == 0) {
            text[end + 1] = ' ';
        }
        if (end < text.size()) {
            text[end] = TextReader::soft_break;
        }
    }
}

class ObjReader {
public:
    explicit ObjReader(std::string_view text) : text_(text), highest_place_(text) {}

    MeshFile read(const std::filesystem::path& folder) &&
    {
        for (; text_.seek_word(); text_.rest_of_line()) {
            read_statement();
        }
        if (highest_index_ > vertices_.size()) {
            refuse_index(highest_place_, std::to_string(highest_index_));
        }
        make_primitives();
        add_mtl_textures(folder, libraries_, file_.surfaces);
        return std::move(file_);
    }

private:
    void read_statement()
    {
        std::string_view keyword = text_.word();
        // Files that were joined end to end keep their byte-order marks.
        keyword.remove_prefix(keyword.starts_with("\xEF\xBB\xBF") ? 3 : 0);
        if (keyword == "v") {
            read_vertex();
        } else if (keyword == "f" || keyword == "fo") {
            read_face();
        } else if (keyword == "o") {
            object_ = text_.rest_of_line();
            group_ = {};
            starts_run_ = true;
        } else if (keyword == "g") {
            group_ = text_.rest_of_line();
            starts_run_ = true;
        } else if (keyword == "usemtl") {
            const std::string_view name = text_.rest_of_line();
            material_ = name.empty() ? material_ : name;
            starts_run_ = true;
        } else if (keyword == "mtllib") {
            libraries_.push_back(text_.rest_of_line());
        } else if (keyword == "surf" || keyword == "bsp" || keyword == "bzp" || keyword == "cdp") {
            text_.fail("free-form surfaces (`" + std::string(keyword) +
                       "`) are not supported; export them as polygons");
        } else if (keyword == "call") {
            text_.fail("including another file (`call`) is not supported; export one whole file");
        } else if (keyword.find('\0') != std::string_view::npos) {
            text_.fail("it is not UTF-8 text; it holds zero bytes, as UTF-16 does");
        }
    }

    /// A weight or a colour may follow the position.
    void read_vertex()
    {
        Vec3& vertex = vertices_.emplace_back(Vec3::Zero());
        for (int axis = 0; axis < 3; ++axis) {
            const std::string_view word = text_.word();
            vertex[axis] = text_.coordinate(axis < 2 ? word : word.substr(0, word.find('#')), axis);
        }
    }

    void read_face()
    {
        corners_.clear();
        for (std::string_view word = text_.word(); !word.empty(); word = text_.word()) {
            // A corner is "vertex/texture/normal", and a comment may follow it without a space.
            std::size_t end = 0;
            while (end < word.size() && word[end] != '/' && word[end] != '#') {
                ++end;
            }
            if (word.front() != '#') {
                corners_.push_back(vertex_index(word.substr(0, end)));
            }
            if (word.find('#', end) != std::string_view::npos) {
                break;
            }
        }
        if (corners_.size() < 3 && text_.done()) {
            text_.fail("it is cut off in the middle of a face");
        }
        if (corners_.size() >= 3 && std::exchange(starts_run_, false)) {
            start_run();
        }
        faces_.add(corners_);
    }

    /// An index counts from 1, or back from the latest vertex if it is negative.
    std::uint32_t vertex_index(std::string_view word)
    {
        const auto written = whole_word_as<std::int32_t>(word);
        if (!written) {
            text_.fail("a face needs the indices of its vertices, but has " + quoted_word(word));
        }
        const std::int64_t index = *written < 0 ? std::ssize(vertices_) + *written : *written - 1;
        if (index < 0) {
            refuse_index(text_, std::string(word));
        }
        if (index >= std::ssize(vertices_) && std::cmp_greater(*written, highest_index_)) {
            highest_index_ = *written;
            highest_place_ = text_;
        }
        return static_cast<std::uint32_t>(index);
    }

    [[noreturn]] void refuse_index(const TextReader& place, const std::string& index) const
    {
        place.fail("the index " + index + " is out of range: there are " +
                   std::to_string(vertices_.size()) + " vertices, counted from 1");
    }

    std::uint32_t node_named(std::optional<std::uint32_t> parent, std::string_view name)
    {
        const auto [entry, added] = nodes_.try_emplace({parent, name}, file_.nodes.size());
        if (added) {
            file_.nodes.push_back({std::string(name), parent});
        }
        return entry->second;
    }

    void start_run()
    {
        std::optional<std::uint32_t> node;
        if (!object_.empty() || group_.empty()) {
            node = node_named({}, object_);
        }
        if (!group_.empty()) {
            node = node_named(node, group_);
        }
        const auto [surface, added] = surfaces_.try_emplace(material_, file_.surfaces.size());
        if (added) {
            file_.surfaces.push_back({std::string(material_)});
        }
        std::vector<std::uint32_t>& primitives = file_.nodes[*node].primitives;
        if (primitives.empty() || primitives.back() + 1 != run_starts_.size() ||
            file_.primitives.back().surface != surface->second) {
            primitives.push_back(static_cast<std::uint32_t>(run_starts_.size()));
            file_.primitives.push_back({{}, {}, surface->second});
            run_starts_.push_back(faces_.triangle_count());
        }
    }

    /// Gives each primitive its triangles, and the vertices that they use.
    void make_primitives()
    {
        std::vector<Triangle> triangles = std::move(faces_).triangulate(vertices_);
        if (file_.primitives.size() == 1) {
            file_.primitives[0].vertices = std::move(vertices_);
            file_.primitives[0].triangles = std::move(triangles);
            return;
        }
        run_starts_.push_back(triangles.size());
        struct Copy {
            std::uint32_t run = std::numeric_limits<std::uint32_t>::max();
            std::uint32_t index = 0;
        };
        std::vector<Copy> copies(vertices_.size());
        for (std::uint32_t run = 0; run < file_.primitives.size(); ++run) {
            MeshFile::Primitive& primitive = file_.primitives[run];
            primitive.triangles.assign(triangles.data() + run_starts_[run],
                                       triangles.data() + run_starts_[run + 1]);
            for (Triangle& triangle : primitive.triangles) {
                for (std::uint32_t& corner : triangle) {
                    if (copies[corner].run != run) {
                        copies[corner] = {run,
                                          static_cast<std::uint32_t>(primitive.vertices.size())};
                        primitive.vertices.push_back(vertices_[corner]);
                    }
                    corner = copies[corner].index;
                }
            }
        }
    }

    TextReader text_;
    MeshFile file_;
    std::vector<Vec3> vertices_;
    FaceList faces_;
    std::vector<std::uint32_t> corners_;
    std::vector<std::string_view> libraries_;

    /// The highest index that a face has given before its vertex was listed, and where.
    std::size_t highest_index_ = 0;
    TextReader highest_place_;

    std::string_view object_;
    std::string_view group_;
    std::string_view material_ = default_surface_name;
    bool starts_run_ = true;
    /// The first triangle of each primitive.
    std::vector<std::size_t> run_starts_;
    std::map<std::pair<std::optional<std::uint32_t>, std::string_view>, std::uint32_t> nodes_;
    std::map<std::string_view, std::uint32_t> surfaces_;
};

} // namespace

MeshFile read_obj(const std::filesystem::path& file)
{
    std::string text = without_byte_order_mark(read_bytes(file, max_mesh_bytes));
    join_continued_lines(text);
    return ObjReader(text).read(file.parent_path());
}

} // namespace atrium::importers
