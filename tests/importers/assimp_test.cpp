// The formats that go through assimp.

#include <cstring>
#include <map>
#include <variant>

#define ZLIB_CONST // As in bytes.cpp, which a unity build joins to this file.
#include <zip.h>

#include <atrium/importers.hpp>
#include <atrium/world.hpp>

#include "support/errors.hpp"
#include "support/scratch_folder.hpp"

namespace atrium::testing {
namespace {

using ::testing::ElementsAre;

class Assimp : public ::testing::Test {
public:
    Mesh load(std::string_view name, std::string_view content)
    {
        return world.service<Importers>().load(folder.write(name, content));
    }

    Mesh load_zip(std::string_view name, const std::map<std::string, std::string>& members)
    {
        const std::filesystem::path file = folder.path() / name;
        zipFile zip = zipOpen(file.c_str(), APPEND_STATUS_CREATE);
        for (const auto& [member, text] : members) {
            zipOpenNewFileInZip(zip, member.c_str(), nullptr, nullptr, 0, nullptr, 0, nullptr,
                                Z_DEFLATED, Z_DEFAULT_COMPRESSION);
            zipWriteInFileInZip(zip, text.data(), text.size());
        }
        zipClose(zip, nullptr);
        return world.service<Importers>().load(file);
    }

    /// A triangle from the origin to (1, 2, 3), in the model's unit and axes.
    Mesh load_3mf(const std::string& attributes, const std::string& item = "")
    {
        return load_zip(
            "a.3mf",
            {{"_rels/.rels", R"(<Relationships><Relationship Target="/3D/a.model" Id="r"
                Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>)"},
             {"3D/a.model", "<model " + attributes + R"(><resources><object id="1"><mesh><vertices>
                <vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/><vertex x="0" y="2" z="3"/>
                </vertices><triangles><triangle v1="0" v2="1" v3="2"/></triangles></mesh></object>
                </resources><build><item objectid="1" )" +
                                item + "/></build></model>"}});
    }

    ScratchFolder folder;
    World world;
};

/// Whether a mesh spans (0, 0, 0) to (1, 2, 3) of a file with Z up, whose unit is `metres`.
bool stands_upright(const Mesh& mesh, float metres)
{
    return mesh.bounds().isApprox(Box(Vec3(0, 0, -2) * metres, Vec3(1, 3, 0) * metres));
}

/// Writes the records of an FBX file, as text or in binary.
class FbxWriter {
public:
    using Field =
        std::variant<int, std::int64_t, double, std::string, std::vector<double>, std::vector<int>>;
    struct Record {
        std::string name;
        std::vector<Field> fields{};
        std::vector<Record> children{};
    };

    /// Version 0 is text.
    explicit FbxWriter(std::uint32_t version) : version_(version) {}

    static Record property(const std::string& name, const std::string& type, const Field& value)
    {
        return {"P", {name, type, "", "", value}};
    }

    /// A model of the kind "Mesh" has one triangle, whose z is its id.
    void add(std::int64_t id, std::int64_t parent, const std::string& kind,
             const std::vector<Record>& properties = {})
    {
        objects_.push_back({"Model", {id, "same", kind}, {{"Properties70", {}, properties}}});
        links_.push_back({"C", {"OO", id, parent}});
        if (kind == "Mesh") {
            const auto z = static_cast<double>(id);
            objects_.push_back({"Geometry",
                                {id + 100, "", "Mesh"},
                                {{"Vertices", {std::vector<double>{0, 0, z, 1, 0, z, 0, 2, z}}},
                                 {"PolygonVertexIndex", {std::vector<int>{0, 1, -3}}}}});
            links_.push_back({"C", {"OO", id + 100, id}});
        }
    }

    std::string finish(const std::vector<Record>& settings)
    {
        bytes_ = "; FBX 7.4.0 project file\n";
        if (version_ != 0) {
            bytes_.assign("Kaydara FBX Binary  \0\x1A\0", 23);
            put(version_);
        }
        write_all({{"FBXHeaderExtension", {}, {{"FBXVersion", {7400}}}},
                   {"GlobalSettings", {}, {{"Properties70", {}, settings}}},
                   {"Objects", {}, objects_},
                   {"Connections", {}, links_}});
        return bytes_;
    }

private:
    void put(auto number) { bytes_.append(reinterpret_cast<const char*>(&number), sizeof number); }

    template <class Number>
    void write_field(Number number)
    {
        if (version_ == 0) {
            bytes_ += std::to_string(number);
        } else {
            bytes_ += std::is_same_v<Number, double> ? 'D' : sizeof number == 4 ? 'I' : 'L';
            put(number);
        }
    }

    void write_field(const std::string& text)
    {
        if (version_ == 0) {
            bytes_ += '"' + text + '"';
        } else {
            bytes_ += 'S';
            put(static_cast<std::uint32_t>(text.size()));
            bytes_ += text;
        }
    }

    template <class Number>
    void write_field(const std::vector<Number>& numbers)
    {
        const auto count = static_cast<std::uint32_t>(numbers.size());
        if (version_ == 0) {
            bytes_ += '*' + std::to_string(count) + " {\na: ";
            for (const Number number : numbers) {
                bytes_ += std::to_string(number) + ',';
            }
            bytes_.back() = '}';
        } else {
            bytes_ += std::is_same_v<Number, double> ? 'd' : 'i';
            put(std::array<std::uint32_t, 3>{count, 0, count * std::uint32_t{sizeof(Number)}});
            std::ranges::for_each(numbers, [&](Number number) { put(number); });
        }
    }

    void write_all(const std::vector<Record>& records)
    {
        const std::size_t width = version_ < 7500 ? 4 : 8;
        const bool is_text = version_ == 0;
        for (const Record& record : records) {
            const std::size_t start = bytes_.size();
            bytes_ += is_text ? record.name + ": "
                              : std::string(3 * width, '\0') +
                                    static_cast<char>(record.name.size()) + record.name;
            const std::size_t fields_start = bytes_.size();
            for (const Field& field : record.fields) {
                bytes_ += is_text && bytes_.size() > fields_start ? ", " : "";
                std::visit([&](const auto& value) { write_field(value); }, field);
            }
            const std::size_t fields_size = bytes_.size() - fields_start;
            if (!record.children.empty() || record.fields.empty()) {
                bytes_ += is_text ? " {\n" : "";
                write_all(record.children);
                bytes_ += is_text ? "}" : "";
            }
            if (is_text) {
                bytes_ += '\n';
                continue;
            }
            const std::array header{bytes_.size(), record.fields.size(), fields_size};
            for (std::size_t i = 0; i < header.size(); ++i) {
                std::memcpy(&bytes_[start + i * width], &header[i], width);
            }
        }
        bytes_.append(is_text ? 0 : 3 * width + 1, '\0');
    }

    std::uint32_t version_;
    std::vector<Record> objects_;
    std::vector<Record> links_;
    std::string bytes_;
};

class Fbx : public Assimp, public ::testing::WithParamInterface<std::uint32_t> {
public:
    std::string in_metres()
    {
        return writer.finish({FbxWriter::property("UnitScaleFactor", "double", 100.0)});
    }

    std::vector<int> ids_that_load()
    {
        const Mesh mesh = load("a.fbx", in_metres());
        std::vector<int> ids(mesh.triangle_count());
        for (std::uint32_t i = 0; i < mesh.triangle_count(); ++i) {
            ids[i] = static_cast<int>(std::lround(mesh.parts()[0]->corners(i)[0].z()));
        }
        std::ranges::sort(ids);
        return ids;
    }

    FbxWriter writer{GetParam()};
    FbxWriter::Record hidden = FbxWriter::property("Visibility", "Visibility", 0.0);
};

INSTANTIATE_TEST_SUITE_P(TextAndBinary, Fbx, ::testing::Values(0, 7400, 7500));

TEST_P(Fbx, IsTurnedAndScaledOnce)
{
    writer.add(3, 0, "Mesh");
    const Mesh mesh =
        load("a.fbx", writer.finish({FbxWriter::property("UpAxis", "int", 2),
                                     FbxWriter::property("FrontAxis", "int", 1),
                                     FbxWriter::property("FrontAxisSign", "int", -1),
                                     FbxWriter::property("UnitScaleFactor", "double", 2.54)}));
    EXPECT_TRUE(mesh.bounds().isApprox(Box(Vec3(0, 3, -2) * 0.0254F, Vec3(1, 3, 0) * 0.0254F)));
}

TEST_P(Fbx, LoadsOnlyTheFinestLevelOfALodGroup)
{
    // The pivot makes assimp add nodes of its own.
    writer.add(1, 0, "LodGroup", {{"P", {"RotationPivot", "Vector3D", "", "", 1.0, 0.0, 0.0}}});
    writer.add(5, 1, "Mesh", {hidden});
    writer.add(3, 1, "Mesh");
    writer.add(4, 3, "Mesh");
    writer.add(6, 5, "Mesh");
    writer.add(7, 0, "Mesh");
    EXPECT_THAT(ids_that_load(), ElementsAre(5, 6, 7));
}

TEST_P(Fbx, LeavesOutHiddenModels)
{
    writer.add(1, 0, "Mesh", {hidden});
    writer.add(2, 1, "Mesh");
    EXPECT_THAT([&] { ids_that_load(); }, refuses("a.fbx", "hidden"));
    writer.add(3, 1, "Mesh",
               {FbxWriter::property("Visibility Inheritance", "Visibility Inheritance", 0)});
    writer.add(4, 0, "Mesh", {FbxWriter::property("Show", "bool", 0)});
    writer.add(5, 4, "Mesh");
    EXPECT_THAT(ids_that_load(), ElementsAre(3, 5));
}

TEST_P(Fbx, IsRefusedIfCutOff)
{
    writer.add(1, 0, "Mesh");
    writer.add(2, 0, "Mesh");
    const std::string whole = in_metres();
    EXPECT_THAT([&] { load("a.fbx", whole.substr(0, whole.rfind("OO"))); },
                refuses("a.fbx", "cut off"));
}

TEST_F(Assimp, ReadsTextWithAByteOrderMarkAndAnyLineEnd)
{
    FbxWriter writer(0);
    writer.add(1, 0, "Mesh");
    std::string text = "\xEF\xBB\xBF" + writer.finish({});
    EXPECT_EQ(load("a.FBX", text).triangle_count(), 1);
    std::ranges::replace(text, '\n', '\r');
    EXPECT_EQ(load("a.fbx", text).triangle_count(), 1);
}

TEST_F(Assimp, Reads3mfInItsUnitWithZUp)
{
    EXPECT_TRUE(stands_upright(load_3mf(""), 0.001F));
    EXPECT_TRUE(stands_upright(load_3mf(R"(unit="foot")"), 0.3048F));
    EXPECT_THAT([&] { load_3mf(R"(unit="cubit")"); }, refuses("a.3mf", "cubit"));
}

TEST_F(Assimp, RefusesA3mfExtensionThatBearsOnGeometry)
{
    const auto requiring = [](const std::string& name) {
        return R"(requiredextensions="e" xmlns:e="http://schemas.microsoft.com/3dmanufacturing/)" +
               name + "/2015/06\"";
    };
    EXPECT_EQ(load_3mf(requiring("production")).triangle_count(), 1);
    EXPECT_THAT([&] { load_3mf(requiring("production"), R"(e:path="/3D/b.model")"); },
                refuses("production"));
    EXPECT_THAT([&] { load_3mf(requiring("beamlattice")); }, refuses("beamlattice"));
}

/// A block from the origin to (1, 2, 3). `unit` defines #5.
std::string ifc_block(const std::string& schema, const std::string& unit)
{
    return "ISO-10303-21;\nHEADER;\nFILE_DESCRIPTION(('FILE_SCHEMA((X));'),'2;1');\nFILE_SCHEMA(("
           "'" +
           schema + "'));\nENDSEC;\nDATA;\n" + unit + R"(
#1=IFCPROJECT('p',#14,'It''s; #5',$,$,$,$,(#2),#3);
#2=IFCGEOMETRICREPRESENTATIONCONTEXT($,'Model',3,1.E-05,#4,$);
#3=IFCUNITASSIGNMENT((#5));
#4=IFCAXIS2PLACEMENT3D(#6,$,$);
#6=IFCCARTESIANPOINT((0.,0.,0.));
#7=IFCLOCALPLACEMENT($,#4);
#8=IFCSITE('s',#14,'Site',$,$,#7,#11,$,.ELEMENT.,$,$,$,$,$);
#9=IFCRELAGGREGATES('a',#14,$,$,#1,(#8));
#11=IFCPRODUCTDEFINITIONSHAPE($,$,(#12));
#12=IFCSHAPEREPRESENTATION(#2,'Body','SweptSolid',(#20));
#14=IFCOWNERHISTORY($,$,$,.NOCHANGE.,$,$,$,0);
#20=IFCEXTRUDEDAREASOLID(#21,#4,#24,3.);
#21=IFCRECTANGLEPROFILEDEF(.AREA.,$,#22,1.,2.);
#22=IFCAXIS2PLACEMENT2D(#23,$);
#23=IFCCARTESIANPOINT((0.5,1.));
#24=IFCDIRECTION((0.,0.,1.));
ENDSEC;
END-ISO-10303-21;
)";
}

constexpr const char* ifc_millimetre = "#5=IFCSIUNIT(*,.LENGTHUNIT.,.MILLI.,.METRE.);";

TEST_F(Assimp, ReadsIfcInItsUnitWithZUp)
{
    const std::string metric = ifc_block("IFC2X3", ifc_millimetre);
    EXPECT_TRUE(stands_upright(load("a.ifc", metric), 0.001F));
    EXPECT_TRUE(stands_upright(load("a.ifc", std::string(metric).insert(metric.find('\n'), " \r")),
                               0.001F));
    EXPECT_TRUE(stands_upright(load_zip("a.ifczip", {{"House.IFC", metric}}), 0.001F));
    const std::string foot = R"(#5= IFCCONVERSIONBASEDUNIT(#30, .LENGTHUNIT., 'FOOT', #31);
#30=IFCDIMENSIONALEXPONENTS(1,0,0,0,0,0,0);
#31=IFCMEASUREWITHUNIT(IFCRATIOMEASURE(304.8),#32);
#32=IFCSIUNIT(*,.LENGTHUNIT.,.MILLI.,.METRE.);)";
    EXPECT_TRUE(stands_upright(load("a.ifc", ifc_block("IFC2X3", foot)), 0.3048F));
}

TEST_F(Assimp, RefusesIfcThatIsNewerOrCutOff)
{
    const std::string newer = ifc_block("IFC4X3", ifc_millimetre);
    EXPECT_THAT([&] { load("a.ifc", newer); }, refuses("a.ifc", "IFC4X3"));
    EXPECT_THAT([&] { load_zip("a.ifczip", {{"a.ifc", newer}}); }, refuses("IFC4X3"));
    const std::string whole = ifc_block("IFC2X3", ifc_millimetre);
    EXPECT_THAT([&] { load("a.ifc", whole.substr(0, whole.find("#24="))); }, refuses("cut off"));
}

TEST_F(Assimp, RefusesDxfThatIsCutOff)
{
    const std::string face = "0\nSECTION\n2\nENTITIES\n0\n3DFACE\n10\n0\n11\n1\n22\n2\n32\n3\n0\n";
    EXPECT_TRUE(stands_upright(load("a.dxf", face + "ENDSEC\n0\nEOF\n"), 1));
    EXPECT_THAT([&] { load("a.dxf", face); }, refuses("a.dxf", "cut off"));
}

TEST_F(Assimp, KeepsTheNotchOfAConcaveFace)
{
    for (int first = 0; first < 6; ++first) {
        std::string text = "OFF\n6 1 0\n0 0 0\n4 0 0\n4 2 0\n2 2 0\n2 4 0\n0 4 0\n6";
        for (int i = 0; i < 6; ++i) {
            text += ' ' + std::to_string((first + i) % 6);
        }
        const Mesh mesh = load("a.off", text + '\n');
        float area = 0;
        for (std::uint32_t i = 0; i < mesh.triangle_count(); ++i) {
            const auto [a, b, c] = mesh.parts()[0]->corners(i);
            area += (b - a).cross(c - a).norm() / 2;
        }
        EXPECT_FLOAT_EQ(area, 12) << text;
    }
}

TEST_F(Assimp, RunsOutsideTheHost)
{
    // A Collada node that holds itself overflows assimp's stack, or uses up its memory.
    EXPECT_THAT(
        [&] {
            load("a.dae", R"(<COLLADA version="1.4.1"><library_nodes><node id="n">
        <instance_node url="#n"/></node></library_nodes><library_visual_scenes>
        <visual_scene id="s"><node><instance_node url="#n"/></node></visual_scene>
        </library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>)");
        },
        refuses("a.dae"));

    std::ifstream libraries("/proc/self/maps");
    for (std::string line; std::getline(libraries, line);) {
        EXPECT_EQ(line.find("libassimp"), std::string::npos);
    }
}

} // namespace
} // namespace atrium::testing
