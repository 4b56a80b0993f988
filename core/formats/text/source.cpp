#include "core/formats/text/source.h"

#include "core/formats/input_limits.h"
#include "core/formats/text/large_pages.h"
#include "core/formats/text/strings.h"
#include "core/posix/posix.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <cstring>
#include <memory>
#include <utility>

namespace signalbox::formats {
namespace {

constexpr std::size_t chunkBytes = std::size_t{4} << 20U;
constexpr std::string_view gzipMagic = "\x1f\x8b";
/// The share of the progress bar that goes to reading the file; the rest is for parsing it.
constexpr double readShare = 0.3;

[[noreturn]] void refuseSize(const Location& where) {
    throw InputError(fmt::format("the file holds more than the limit of {} GiB", limits::fileBytes >> 30U),
                     "Split it, or export a shorter period.", where);
}

posix::Fd openInput(const Location& where) {
    if (std::error_code error; std::filesystem::is_directory(where.file, error)) {
        throw InputError("this is a folder", "Name a file in it.", where);
    }
    posix::Fd file(::open(where.file.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file && errno == ENOENT) {
        throw InputError("there is no such file", "Check the path; one in a scenario is relative to the scenario.",
                         where);
    }
    if (!file) {
        throw InputError("the file cannot be opened: " + lower(std::strerror(errno)), "Check its path and permissions.",
                         where);
    }
    return file;
}

posix::Fd openStandardInput() {
    posix::Fd file(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
    if (!file) {
        throw InputError("standard input is closed", "Pipe the text into the command, or name a file.");
    }
    return file;
}

void refuseIfFailed(gzFile file, const Location& where) {
    int status = Z_OK;
    if (gzerror(file, &status); status == Z_ERRNO) {
        throw InputError("the file cannot be read: " + lower(std::strerror(errno)), "Check the disk.", where);
    }
    if (status != Z_OK) {
        throw InputError(status == Z_BUF_ERROR ? "the gzip file ends too soon" : "the gzip file is damaged",
                         "Copy or download it again.", where);
    }
}

double shareOf(std::size_t part, std::size_t whole) {
    return whole == 0 ? 0 : std::min(1.0, static_cast<double>(part) / static_cast<double>(whole));
}

} // namespace

Source Source::fromFile(const std::filesystem::path& path, LoadProgress progress) {
    const bool piped = path == "-";
    Source source(piped ? "standard input" : path.string(), std::move(progress));
    source.read(piped ? openStandardInput() : openInput(source.at()), std::string::npos);
    source.decode();
    return source;
}

Source Source::headOf(const std::filesystem::path& path, std::size_t bytes) {
    Source source(path.string(), {});
    source.read(openInput(source.at()), bytes);
    source.decode();
    if (const std::size_t end = source.text_.rfind('\n'); !source.whole_ && end != std::string::npos) {
        source.text_.resize(end + 1);
    }
    return source;
}

Source Source::fromBytes(std::string bytes, std::string name, LoadProgress progress) {
    Source source(std::move(name), std::move(progress));
    if (bytes.starts_with(gzipMagic)) { // gzread() takes only a file.
        posix::Fd file(::memfd_create("input", MFD_CLOEXEC));
        if (!file || !posix::writeAll(file.get(), bytes) || ::lseek(file.get(), 0, SEEK_SET) != 0) {
            posix::fail("cannot decompress " + source.name_);
        }
        source.read(std::move(file), std::string::npos);
    } else {
        refuseBinary(bytes, source.at());
        source.text_ = std::move(bytes);
    }
    source.decode();
    return source;
}

std::string Source::extension() const {
    const std::filesystem::path name = lower(name_);
    return (name.extension() == ".gz" ? name.stem() : name).extension().string();
}

void Source::reportParsed(double fraction) const {
    report(readShare + (1 - readShare) * fraction);
}

void Source::report(double fraction) const {
    if (progress_ && !progress_(fraction)) {
        throw LoadCancelled();
    }
}

void Source::read(posix::Fd input, std::size_t most) {
    struct stat status{};
    ::fstat(input.get(), &status);
    const auto size = static_cast<std::size_t>(status.st_size); // 0 for a pipe.
    if (size > limits::fileBytes && most > limits::fileBytes) {
        refuseSize(at());
    }
    // A gzip file ends with its expanded size. That is only a hint: it counts the last member alone, modulo 4 GiB.
    std::uint32_t hint = 0;
    const bool hinted = ::pread(input.get(), &hint, sizeof hint, status.st_size - 4) > 0;
    // zlib passes a file that is not gzipped through as it is.
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzdopen(input.release(), "rb"), gzclose);
    if (!file) {
        throw std::bad_alloc();
    }
    const std::size_t expected = gzdirect(file.get()) == 0 && hinted ? std::min<std::size_t>(hint, size * 32) : size;
    constexpr std::size_t spare = 128; // Lets the JSON parser work in place.
    text_.reserve(std::min(expected, most) + spare);
    preferLargePages(text_);

    for (whole_ = false; !whole_ && text_.size() < most;) {
        const std::size_t had = text_.size();
        const std::size_t wanted = std::min({chunkBytes, most - had, expected > had ? expected - had + 1 : chunkBytes});
        text_.resize(had + wanted);
        text_.resize(had + gzfread(text_.data() + had, 1, wanted, file.get()));
        whole_ = text_.size() < had + wanted;
        refuseIfFailed(file.get(), at());
        refuseBinary(text_, at());
        if (text_.size() > limits::fileBytes) {
            refuseSize(at());
        }
        if (size > 0 && text_.size() > std::max(limits::expansionFrom, size * limits::expansion)) {
            throw InputError(fmt::format("the gzip file expands to more than {} times its size", limits::expansion),
                             "If it is sound, decompress it first.", at());
        }
        report(readShare * shareOf(text_.size(), expected));
    }
}

void Source::decode() {
    recoding_ = convertToUtf8(text_, whole_, at());
    if (whole_ && hasControls(text_)) {
        untidied_ = text_;
    }
    tidyText(text_, Controls::Drop);
    hasQuotes_ = text_.contains('"');
    report(readShare);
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
