

#include <bit>
#include <cstring>
#include <fstream>

#include <boost/crc.hpp>

#include <atrium/detail/require.hpp>

#include "bake.hpp"

namespace atrium::sound::ambience {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view bake_magic = "ATRIUMBK";
constexpr std::uint32_t bake_version = 1;

std::uint32_t crc_of(std::string_view bytes)
{
    boost::crc_32_type crc;
    crc.process_bytes(bytes.data(), bytes.size());
    return crc.checksum();
}

template <class Number>
void put(std::string& bytes, Number number)
{
    const auto raw = std::bit_cast<std::array<char, sizeof number>>(number);
    bytes.append(raw.data(), raw.size());
}

void put_field(std::string& bytes, const std::string& name, const FieldBake& bake)
{
    put(bytes, static_cast<std::uint32_t>(name.size()));
    bytes += name;
    put(bytes, bake.field_checksum);
    for (const float number : {bake.origin.x(), bake.origin.y(), bake.spacing}) {
        put(bytes, number);
    }
    for (const std::int32_t number : {bake.columns, bake.rows, bake.voices}) {
        put(bytes, number);
    }
    for (std::size_t sample = 0; sample < bake.trusted.size(); ++sample) {
        put(bytes, static_cast<std::uint8_t>(bake.trusted[sample]));
        for (const Bin& bin : std::span(bake.bins).subspan(sample * bake.voices, bake.voices)) {
            put(bytes, static_cast<std::uint8_t>(bin.empty() ? 0 : 1));
            for (int part = 0; part < bin.sums.size() && !bin.empty(); ++part) {
                put(bytes, bin.sums[part]);
            }
        }
    }
}

/// Reads numbers from the front of a bake, and throws if they run out or make no sense.
class BakeReader {
public:
    explicit BakeReader(std::string_view bytes) : rest_(bytes) {}

    static void require_intact(bool holds) { require(holds, "the bake is damaged"); }

    std::string_view take(std::size_t count)
    {
        require_intact(count <= rest_.size());
        return std::exchange(rest_, rest_.substr(count)).substr(0, count);
    }

    template <class Number>
    Number take()
    {
        Number number{};
        std::memcpy(&number, take(sizeof number).data(), sizeof number);
        require_intact(std::isfinite(static_cast<double>(number)));
        return number;
    }

    FieldBake take_field()
    {
        FieldBake bake;
        bake.field_checksum = take<std::uint32_t>();
        for (float* number : {&bake.origin.x(), &bake.origin.y(), &bake.spacing}) {
            *number = take<float>();
        }
        for (int* number : {&bake.columns, &bake.rows, &bake.voices}) {
            *number = take<std::int32_t>();
            require_intact(*number >= 1);
        }
        require_intact(bake.spacing > 0 &&
                       1.0 * bake.columns * bake.rows * bake.voices <= FieldBake::max_bins);
        for (int sample = 0; sample < bake.columns * bake.rows; ++sample) {
            bake.trusted.push_back(take<std::uint8_t>() != 0);
            for (int voice = 0; voice < bake.voices; ++voice) {
                bake.bins.push_back(take<std::uint8_t>() != 0 ? take_bin() : Bin{});
            }
        }
        return bake;
    }

private:
    Bin take_bin()
    {
        Bin bin;
        for (float& sum : bin.sums) {
            sum = take<float>();
        }
        require_intact(!bin.empty() && bin.of(PixelSums::strength) > 0 &&
                       bin.of(PixelSums::energy) > 0 && bin.of(PixelSums::loudness) > 0);
        return bin;
    }

    std::string_view rest_;
};

} // namespace

std::string BakeFile::to_bytes() const
{
    std::string bytes(bake_magic);
    put(bytes, bake_version);
    put(bytes, terrain_checksum);
    put(bytes, static_cast<std::uint32_t>(fields.size()));
    for (const auto& [name, bake] : fields) {
        put_field(bytes, name, bake);
    }
    put(bytes, crc_of(bytes));
    if (bytes.size() > max_bytes) {
        throw Error("the bake would be over 1 GiB, which is the limit; choose a wider spacing");
    }
    return bytes;
}

BakeFile BakeFile::read(const std::filesystem::path& file)
{
    std::error_code problem;
    const std::uintmax_t size = std::filesystem::file_size(file, problem);
    if (problem || size > max_bytes) {
        throw Error(problem ? "cannot open it: " + problem.message()
                            : "it is over 1 GiB, which is the limit for a bake");
    }
    std::string bytes(size, '\0');
    if (!std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
        throw Error("cannot read it");
    }
    if (!bytes.starts_with(bake_magic)) {
        throw Error("it is not a bake");
    }
    BakeReader reader(bytes);
    reader.take(bake_magic.size());
    if (const auto version = reader.take<std::uint32_t>(); version != bake_version) {
        throw Error("the bake is of version " + std::to_string(version) +
                    ", and this program reads version " + std::to_string(bake_version));
    }
    const std::string_view all = bytes;
    const std::size_t covered = size - sizeof(std::uint32_t);
    BakeReader::require_intact(BakeReader(all.substr(covered)).take<std::uint32_t>() ==
                               crc_of(all.substr(0, covered)));

    BakeFile content{reader.take<std::uint32_t>(), {}};
    for (auto count = reader.take<std::uint32_t>(); count > 0; --count) {
        const std::string_view name = reader.take(reader.take<std::uint32_t>());
        content.fields.emplace_back(name, reader.take_field());
    }
    return content;
}

} // namespace atrium::sound::ambience
