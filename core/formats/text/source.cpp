#include "core/formats/text/source.h"

#include "core/formats/input_limits.h"
#include "core/formats/text/encoding.h"
#include "core/formats/text/large_pages.h"
#include "core/formats/text/strings.h"

#include <fmt/format.h>
#include <zlib.h>

#include <cstring>
#include <memory>
#include <utility>

namespace signalbox::formats {
namespace {

constexpr std::size_t chunkBytes = std::size_t{4} << 20U;
constexpr std::string_view gzipMagic = "\x1f\x8b";
/// The shares of the progress bar at which reading and decompressing end.
constexpr double readShare = 0.1;
constexpr double decodedShare = 0.3;

[[noreturn]] void refuseSize(const Location& where) {
    throw InputError(fmt::format("the file holds more than the limit of {} GiB", limits::fileBytes >> 30U),
                     "Split it, or export a shorter period.", where);
}

double shareOf(std::size_t part, std::size_t whole) {
    return whole == 0 ? 0 : std::min(1.0, static_cast<double>(part) / static_cast<double>(whole));
}

} // namespace

Source Source::fromFile(const std::filesystem::path& path, LoadProgress progress) {
    Source source(path.string(), std::move(progress));
    source.read(std::string::npos);
    source.decompress(std::string::npos);
    source.decode();
    return source;
}

Source Source::headOf(const std::filesystem::path& path, std::size_t bytes) {
    Source source(path.string(), {});
    source.read(bytes);
    source.decompress(bytes);
    source.decode();
    if (const std::size_t end = source.text_.rfind('\n'); !source.whole_ && end != std::string::npos) {
        source.text_.resize(end + 1);
    }
    return source;
}

Source Source::fromBytes(std::string bytes, std::string name, LoadProgress progress) {
    Source source(std::move(name), std::move(progress));
    source.text_ = std::move(bytes);
    source.decompress(std::string::npos);
    source.decode();
    return source;
}

std::string Source::extension() const {
    const std::filesystem::path name = lower(name_);
    return (name.extension() == ".gz" ? name.stem() : name).extension().string();
}

void Source::reportParsed(double fraction) const {
    report(decodedShare + (1 - decodedShare) * fraction);
}

void Source::report(double fraction) const {
    if (progress_ && !progress_(fraction)) {
        throw LoadCancelled();
    }
}

void Source::read(std::size_t most) {
    std::error_code error;
    if (std::filesystem::is_directory(name_, error)) {
        throw InputError("this is a folder", "Name a file in it.", at());
    }
    const auto close = [](std::FILE* stream) { std::fclose(stream); };
    const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(name_.c_str(), "rbe"), close);
    if (!file) {
        const int cause = errno;
        throw InputError(cause == ENOENT ? "there is no such file"
                                         : "the file cannot be opened: " + lower(std::strerror(cause)),
                         cause == ENOENT ? "Check the path; one in a scenario is relative to the scenario."
                                         : "Check its path and permissions.",
                         at());
    }
    const std::uintmax_t stated = std::filesystem::file_size(name_, error);
    const std::size_t size = error ? 0 : stated; // A pipe has none.
    if (size > limits::fileBytes && most > limits::fileBytes) {
        refuseSize(at());
    }
    // The spare room lets the JSON parser work in place.
    constexpr std::size_t spare = 128;
    text_.reserve(std::min(size, most) + spare);
    preferLargePages(text_);
    while (std::feof(file.get()) == 0 && text_.size() < most) {
        const std::size_t had = text_.size();
        const std::size_t wanted = std::min({chunkBytes, most - had, size > had ? size - had + 1 : chunkBytes});
        text_.resize(had + wanted);
        text_.resize(had + std::fread(text_.data() + had, 1, wanted, file.get()));
        if (std::ferror(file.get()) != 0) {
            throw InputError("the file cannot be read: " + lower(std::strerror(errno)), "Check the disk.", at());
        }
        if (had == 0 && !text_.starts_with(gzipMagic)) {
            refuseBinary(text_, at());
        }
        if (text_.size() > limits::fileBytes) {
            refuseSize(at());
        }
        report(readShare * shareOf(text_.size(), size));
    }
    whole_ = std::feof(file.get()) != 0;
}

void Source::decompress(std::size_t most) {
    if (!text_.starts_with(gzipMagic)) {
        return;
    }
    z_stream stream{};
    constexpr int gzipOnly = 16;
    if (inflateInit2(&stream, MAX_WBITS + gzipOnly) != Z_OK) {
        throw std::bad_alloc();
    }
    const std::unique_ptr<z_stream, int (*)(z_stream*)> closer(&stream, inflateEnd);
    std::string packed = std::exchange(text_, {});
    const std::size_t allowed = std::max(limits::expansionFrom, packed.size() * limits::expansion);
    // The trailer's size is only a hint: it counts the last member alone, modulo 4 GiB.
    std::uint32_t hint = 0;
    if (whole_ && packed.size() > sizeof hint) {
        std::memcpy(&hint, packed.data() + packed.size() - sizeof hint, sizeof hint);
    }
    const std::size_t step = std::clamp(packed.size(), std::size_t{4096}, chunkBytes);
    text_.reserve(std::min({std::size_t{hint}, packed.size() * 32, most}) + step);
    preferLargePages(text_);

    for (std::size_t used = 0;;) {
        const std::size_t had = text_.size();
        const std::size_t offered = std::min(packed.size() - used, chunkBytes);
        text_.resize(had + step);
        stream.next_in = reinterpret_cast<Bytef*>(packed.data() + used);
        stream.avail_in = static_cast<uInt>(offered);
        stream.next_out = reinterpret_cast<Bytef*>(text_.data() + had);
        stream.avail_out = static_cast<uInt>(step);
        const int status = inflate(&stream, Z_NO_FLUSH);
        used += offered - stream.avail_in;
        text_.erase(had + step - stream.avail_out);
        if (text_.size() >= most || (status == Z_BUF_ERROR && !whole_)) {
            whole_ = false;
            return;
        }
        if (status != Z_OK && status != Z_STREAM_END) {
            throw InputError(status == Z_BUF_ERROR ? "the gzip file ends too soon" : "the gzip file is damaged",
                             "Copy or download it again.", at());
        }
        if (text_.size() > limits::fileBytes) {
            refuseSize(at());
        }
        if (text_.size() > allowed) {
            throw InputError(fmt::format("the gzip file expands to more than {} times its size", limits::expansion),
                             "If it is sound, decompress it first.", at());
        }
        if (status == Z_STREAM_END) {
            if (!std::string_view(packed).substr(used).starts_with(gzipMagic)) {
                return;
            }
            inflateReset(&stream);
        }
        report(readShare + (decodedShare - readShare) * shareOf(used, packed.size()));
    }
}

void Source::decode() {
    refuseBinary(text_, at());
    recoding_ = convertToUtf8(text_, whole_, at());
    if (whole_ && hasControls(text_)) {
        untidied_ = text_;
    }
    tidyText(text_, Controls::Drop);
    hasQuotes_ = text_.contains('"');
    report(decodedShare);
}

bool Source::restoreControls() {
    if (untidied_.empty()) {
        return false;
    }
    text_ = std::exchange(untidied_, {});
    tidyText(text_, Controls::Keep);
    return true;
}

std::optional<std::string_view> Lines::peek() const {
    const std::string_view text = source_->text();
    if (offset_ >= text.size()) {
        return std::nullopt;
    }
    const std::string_view rest = text.substr(offset_);
    return rest.substr(0, rest.find('\n'));
}

std::optional<std::string_view> Lines::next() {
    constexpr std::size_t reportEvery = 8192;
    const std::optional<std::string_view> line = peek();
    if (!line) {
        return line;
    }
    offset_ += line->size() + 1;
    if (++number_ % reportEvery == 0 && !silent_) {
        source_->reportParsed(shareOf(offset_, source_->text().size()));
    }
    if (line->size() > limits::lineBytes) {
        throw InputError(fmt::format("the line is longer than the limit of {} MiB", limits::lineBytes >> 20U),
                         "Check that this is the right file, with one record a line.", source_->at(number_));
    }
    return line;
}

std::vector<std::string_view> firstLines(const Source& source, std::size_t count, std::string_view commentMarks) {
    std::vector<std::string_view> found;
    for (std::string_view rest = source.text(); !rest.empty() && found.size() < count;) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        if (const std::string_view content = trim(line); !content.empty() && !commentMarks.contains(content.front())) {
            constexpr std::size_t enough = 1U << 16U;
            found.push_back(line.substr(0, enough));
        }
    }
    return found;
}

std::filesystem::path anchored(const std::filesystem::path& folder, std::string_view path) {
    const char* home = std::getenv("HOME");
    const std::filesystem::path joined =
        path.starts_with("~/") && home != nullptr ? std::filesystem::path(home) / path.substr(2) : folder / path;
    std::error_code error;
    const std::filesystem::path absolute = std::filesystem::absolute(joined, error);
    return error ? joined : absolute.lexically_normal();
}

} // namespace signalbox::formats
