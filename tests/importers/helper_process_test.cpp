#include <csignal>
#include <thread>

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "meshes/assimp/caps.hpp"
#include "meshes/helper_process.hpp"
#include "meshes/mesh_file_bytes.hpp"
#include "support/errors.hpp"
#include "support/scratch_folder.hpp"

namespace atrium::testing {
namespace {

using importers::MeshFile;

std::string ask_helper(const std::string& way, const std::string& detail = "", int patience = 60)
{
    return importers::run_helper(ATRIUM_MISBEHAVING_HELPER, {way, detail},
                                 std::chrono::seconds(patience));
}

/// Whether a process has ended, even if nobody has reaped it.
bool has_ended(pid_t process)
{
    std::string status;
    std::getline(std::ifstream("/proc/" + std::to_string(process) + "/stat"), status);
    return status.empty() || status.find(") Z ") != std::string::npos;
}

TEST(Helper, EachFailureIsAnErrorWithItsCause)
{
    EXPECT_THAT([] { ask_helper("abort"); }, refuses("crashed"));
    EXPECT_THAT([] { ask_helper("recurse"); }, refuses("crashed"));
    EXPECT_THAT([] { ask_helper("allocate"); }, refuses("100 MB of memory"));
    EXPECT_THAT([] { ask_helper("spin"); }, refuses("1 s of processor time"));
    EXPECT_THAT([] { ask_helper("block", "", 0); }, refuses("no answer within 0 s"));
    EXPECT_THAT([] { ask_helper("die"); }, refuses("without an answer"));
    EXPECT_THAT([] { ask_helper("answer", "no number"); }, refuses("stoul"));
    EXPECT_THAT([] { std::ignore = importers::run_helper("/no/helper", {}, {}); },
                refuses("cannot start /no/helper"));
    EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1) << "a child is left";
}

TEST(Helper, HasNeitherTheOutputNorTheFilesOfItsHost)
{
    ::testing::internal::CaptureStdout();
    ::testing::internal::CaptureStderr();
    const int inheritable = fcntl(STDOUT_FILENO, F_DUPFD, 10);
    const std::string seen = ask_helper("look", std::to_string(inheritable));
    close(inheritable);
    EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
    EXPECT_EQ(::testing::internal::GetCapturedStdout(), "");
    EXPECT_EQ(seen, "closed");
}

TEST(Helper, ServesManyThreadsWhateverTheHostDoesWithChildren)
{
    using Handler = void (*)(int);
    const Handler reap_all = [](int) {
        const int saved = errno;
        while (waitpid(-1, nullptr, WNOHANG) > 0) {
        }
        errno = saved;
    };
    for (const Handler handler : {SIG_DFL, SIG_IGN, reap_all}) {
        const Handler before = std::signal(SIGCHLD, handler);
        std::vector<std::jthread> threads;
        for (std::size_t size = 1; size <= 1'000'000; size *= 10) {
            threads.emplace_back([size] {
                EXPECT_EQ(ask_helper("answer", std::to_string(size)).size(), size);
                sigset_t all;
                sigfillset(&all);
                pthread_sigmask(SIG_BLOCK, &all, nullptr);
                EXPECT_THAT([] { ask_helper("recurse"); }, refuses("crashed"));
            });
        }
        threads.clear();
        std::signal(SIGCHLD, before);
    }
}

TEST(Helper, EndsWithItsHost)
{
    const ScratchFolder folder;
    const std::filesystem::path note = folder.path() / "helper";
    const pid_t host = fork();
    ASSERT_GE(host, 0);
    if (host == 0) {
        // With no standard files, the host's socket takes their numbers.
        for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
            close(standard);
        }
        EXPECT_ANY_THROW(ask_helper("block", note.string()));
        _exit(1);
    }
    const auto eventually = [](const auto& holds) {
        for (int tries = 0; tries < 3000 && !holds(); ++tries) {
            poll(nullptr, 0, 10);
        }
        return holds();
    };
    pid_t helper = 0;
    EXPECT_TRUE(eventually([&] { return static_cast<bool>(std::ifstream(note) >> helper); }));
    EXPECT_FALSE(has_ended(helper));
    kill(host, SIGKILL);
    waitpid(host, nullptr, 0);
    EXPECT_TRUE(eventually([&] { return has_ended(helper); }));
}

TEST(Helper, CapsGrowWithTheFile)
{
    const ScratchFolder folder;
    const auto caps_of = [&](const std::string& start) {
        const auto file = folder.write("a", start + std::string(2'000'000, ' '));
        return importers::assimp_caps(importers::capped_size(file));
    };
    EXPECT_EQ(caps_of("").megabytes, 1200);
    EXPECT_EQ(caps_of("").time.count(), 6);
    EXPECT_EQ(caps_of("PK").time.count(), 20);
}

MeshFile two_nodes()
{
    MeshFile file;
    file.surfaces = {{"oak", "planks.png"}, {""}};
    file.primitives = {{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1, 2}}, 1}};
    file.nodes = {{"house", std::nullopt},
                  {"door", 0, Eigen::Affine3d(Eigen::Translation3d(1, 2, 3)), {0, 0}}};
    return file;
}

TEST(MeshFileBytes, CarryAllOfAFile)
{
    const MeshFile sent = two_nodes();
    const MeshFile got = importers::decode_mesh_file(importers::encode_mesh_file(sent));
    EXPECT_EQ(got.surfaces.at(0).name, "oak");
    EXPECT_EQ(got.surfaces.at(0).texture, "planks.png");
    EXPECT_EQ(got.primitives.at(0).vertices, sent.primitives[0].vertices);
    EXPECT_EQ(got.primitives.at(0).triangles, sent.primitives[0].triangles);
    EXPECT_EQ(got.primitives.at(0).surface, 1);
    EXPECT_EQ(got.nodes.at(0).parent, std::nullopt);
    EXPECT_EQ(got.nodes.at(1).name, "door");
    EXPECT_EQ(got.nodes.at(1).parent, 0);
    EXPECT_EQ(got.nodes.at(1).transform.translation(), Eigen::Vector3d(1, 2, 3));
    EXPECT_EQ(got.nodes.at(1).primitives, sent.nodes[1].primitives);
}

TEST(MeshFileBytes, AreRefusedIfCutOffOrOutOfRange)
{
    const std::string bytes = importers::encode_mesh_file(two_nodes());
    for (std::size_t size = 0; size < bytes.size(); ++size) {
        EXPECT_THROW(std::ignore = importers::decode_mesh_file(bytes.substr(0, size)), Error);
    }
    EXPECT_THROW(std::ignore = importers::decode_mesh_file(bytes + 'x'), Error);

    const auto damaged = [](void (*damage)(MeshFile&)) {
        return [damage] {
            MeshFile file = two_nodes();
            damage(file);
            std::ignore = importers::decode_mesh_file(importers::encode_mesh_file(file));
        };
    };
    EXPECT_THAT(damaged([](MeshFile& file) { file.primitives[0].triangles[0][1] = 3; }),
                refuses("vertex"));
    EXPECT_THAT(damaged([](MeshFile& file) { file.primitives[0].surface = 2; }),
                refuses("material"));
    EXPECT_THAT(damaged([](MeshFile& file) { file.nodes[1].parent = 1; }), refuses("parent"));
    EXPECT_THAT(damaged([](MeshFile& file) { file.nodes[1].primitives[1] = 1; }), refuses("mesh"));
}

} // namespace
} // namespace atrium::testing
