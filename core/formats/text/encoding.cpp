#include "core/formats/text/encoding.h"

#include "core/formats/text/json.h"
#include "core/formats/text/strings.h"

#include <fmt/format.h>
#include <iconv.h>

#include <utility>

namespace signalbox::formats {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t sampledBytes = 4096;

/// Null for an encoding of single bytes.
const char* wideEncoding(std::string_view bytes) {
    static constexpr std::array<std::pair<std::string_view, const char*>, 4> marks{{
        {"\xff\xfe\0\0"sv, "UTF-32LE"},
        {"\0\0\xfe\xff"sv, "UTF-32BE"},
        {"\xff\xfe", "UTF-16LE"},
        {"\xfe\xff", "UTF-16BE"},
    }};
    for (const auto& [mark, name] : marks) {
        if (bytes.starts_with(mark)) {
            return name;
        }
    }
    // Without a mark, mostly-Latin UTF-16 shows as a NUL in every other byte.
    bytes = bytes.substr(0, sampledBytes);
    std::array<std::size_t, 2> zeros{};
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        zeros[i % 2] += bytes[i] == '\0' ? 1 : 0;
    }
    if (std::max(zeros[0], zeros[1]) * 3 <= bytes.size() || std::min(zeros[0], zeros[1]) * 50 > bytes.size()) {
        return nullptr;
    }
    return zeros[1] > zeros[0] ? "UTF-16LE" : "UTF-16BE";
}

class Converter {
public:
    explicit Converter(const char* encoding) : handle_(iconv_open("UTF-8", encoding)) {
        if (reinterpret_cast<std::intptr_t>(handle_) == -1) {
            throw EnvironmentError(fmt::format("this system cannot convert text from {}", encoding));
        }
    }
    Converter(const Converter&) = delete;
    Converter& operator=(const Converter&) = delete;
    ~Converter() { iconv_close(handle_); }

    /// Stops at the first byte that is not valid, and then returns false.
    bool convert(std::span<char> bytes, std::string& result) {
        result.clear();
        char* in = bytes.data();
        for (std::size_t left = bytes.size(); left > 0;) {
            char* out = buffer_.data();
            std::size_t room = buffer_.size();
            const bool valid =
                iconv(handle_, &in, &left, &out, &room) != static_cast<std::size_t>(-1) || errno == E2BIG;
            result.append(buffer_.data(), out);
            if (!valid) {
                return false;
            }
        }
        return true;
    }

private:
    iconv_t handle_;
    std::array<char, 1U << 14U> buffer_{};
};

/// Calls `take` with each stretch of characters that are not ASCII.
void forEachWideRun(std::string_view text, const auto& take) {
    const auto isWide = [](unsigned char c) { return c >= 0x80; };
    for (const char* at = text.begin(); (at = std::find_if(at, text.end(), isWide)) != text.end();) {
        const char* const begin = std::exchange(at, std::find_if_not(at, text.end(), isWide));
        take(std::string_view(begin, at));
    }
}

/// Line by line, so that one stray byte does not spoil the UTF-8 around it.
Recoding recodeInvalidLines(std::string& text) {
    Converter western("WINDOWS-1252");
    Converter latin("ISO-8859-1"); // It has the five bytes that Windows-1252 leaves undefined.
    Recoding recoding;
    std::string result;
    std::string recoded;
    for (std::size_t begin = 0, number = 1; begin < text.size(); ++number) {
        const std::size_t length = std::min(text.find('\n', begin), text.size() - 1) + 1 - begin;
        const std::span<char> line = std::span(text).subspan(std::exchange(begin, begin + length), length);
        if (isUtf8({line.data(), length})) {
            result.append(line.data(), length);
            continue;
        }
        if (!western.convert(line, recoded)) {
            latin.convert(line, recoded);
        }
        result += recoded;
        recoding.add(recoded, number);
    }
    text = std::move(result);
    return recoding;
}

/// A carriage return by itself ends a line, unless it is quoted in a file whose other lines end with a line feed.
void unifyLineEnds(std::string& text, bool keepQuoted) {
    keepQuoted = keepQuoted && text.contains('\n');
    std::size_t kept = 0;
    char quote = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        char c = text[i];
        if (c == '\r' && text[i + 1] == '\n') {
            continue;
        }
        c = c == '\r' && (quote == 0 || !keepQuoted) ? '\n' : c;
        if (c == '\n' || c == quote) {
            quote = 0;
        } else if (quote == 0 && (c == '"' || c == '\'')) {
            quote = c;
        }
        text[kept++] = c;
    }
    text.resize(kept);
}

/// Drops the NULs at either end of a line, with which a crash or a transfer pads a file.
void dropPadding(std::string& text) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < text.size();) {
        const std::size_t end = text[i] == '\0' ? std::min(text.find_first_not_of('\0', i), text.size()) : i + 1;
        const bool padding = text[i] == '\0' && (kept == 0 || text[kept - 1] == '\n' || end == text.size() ||
                                                 text[end] == '\n' || text[end] == '\r');
        for (; i < end; ++i) {
            if (!padding) {
                text[kept++] = text[i];
            }
        }
    }
    text.resize(kept);
}

void dropColours(std::string& text) {
    std::string result;
    std::size_t done = 0;
    for (std::size_t at = text.find("\x1b["); at != std::string::npos; at = text.find("\x1b[", at + 1)) {
        const std::size_t end = text.find_first_not_of("0123456789;", at + 2);
        if (end != std::string::npos && text[end] == 'm') {
            result.append(text, done, at - done);
            done = end + 1;
        }
    }
    if (done > 0) {
        text = std::move(result.append(text, done));
    }
}

} // namespace

void refuseBinary(std::string_view bytes, const Location& where) {
    struct Signature {
        std::string_view magic;
        const char* cause;
        const char* remedy;
    };
    static constexpr const char* unpack = "Decompress it; gzip is the one compression that is read directly.";
    static constexpr std::array<Signature, 8> signatures{{
        {sqliteMagic, "this is a session or another SQLite database", "Open it in the window, or use `report`."},
        {"PK\x03\x04", "this is a workbook or a zip archive", "Save the sheet as CSV, or unpack the archive."},
        {"\xd0\xcf\x11\xe0", "this is an Excel workbook", "Save the sheet as CSV."},
        {"PAR1\x15", "this is a Parquet file", "Export it as CSV."},
        {"%PDF-", "this is a PDF document", "Give a table, a trace or a scenario."},
        {"\xfd\x37zXZ", "the file is compressed with xz", unpack},
        {"\x28\xb5\x2f\xfd", "the file is compressed with zstd", unpack},
        {"BZh91AY", "the file is compressed with bzip2", unpack},
    }};
    for (const Signature& signature : signatures) {
        if (bytes.starts_with(signature.magic)) {
            throw InputError(signature.cause, signature.remedy, where);
        }
    }
    constexpr std::size_t tarMagicAt = 257;
    if (bytes.size() > tarMagicAt && bytes.substr(tarMagicAt).starts_with("ustar") && bytes[tarMagicAt - 1] == '\0') {
        throw InputError("this is a tar archive", "Unpack it and name the file inside.", where);
    }
    const std::string_view sample = bytes.substr(0, sampledBytes);
    const auto controls = static_cast<std::size_t>(
        std::ranges::count_if(sample, [](unsigned char c) { return c < '\t' || (c > '\r' && c < ' ' && c != 0x1b); }));
    if (controls > 4 && controls * 25 > sample.size() && wideEncoding(bytes) == nullptr) {
        throw InputError("this is not a text file", "Give a table, a trace or a scenario, plain or gzipped.", where);
    }
}

void Recoding::add(std::string_view line, std::size_t number) {
    firstLine_ = firstLine_ == 0 ? number : firstLine_;
    if (!trim(line).starts_with('#')) {
        forEachWideRun(line, [&](std::string_view run) { lines_.emplace(run, number); });
    }
}

std::size_t Recoding::lineOf(std::string_view text) const {
    std::size_t line = 0;
    forEachWideRun(text, [&](std::string_view run) {
        if (const auto found = lines_.find(run); found != lines_.end() && line == 0) {
            line = found->second;
        }
    });
    return line;
}

Recoding convertToUtf8(std::string& text, bool whole, const Location& where) {
    if (const char* encoding = wideEncoding(text)) {
        std::string bytes = std::exchange(text, {});
        if (!Converter(encoding).convert(bytes, text) && whole) {
            throw InputError(fmt::format("the text is not valid {}", encoding), "Save it again, as UTF-8.",
                             {where.file, static_cast<std::size_t>(std::ranges::count(text, '\n')) + 1});
        }
    }
    if (text.starts_with("\ufeff")) {
        text.erase(0, "\ufeff"sv.size());
    }
    return isUtf8(std::string_view(text).substr(0, whole ? text.size() : text.rfind('\n') + 1))
               ? Recoding()
               : recodeInvalidLines(text);
}

bool hasControls(std::string_view text) {
    for (std::size_t at = text.find('\r'); at != std::string_view::npos; at = text.find('\r', at + 1)) {
        if (!text.substr(at).starts_with("\r\n")) {
            return true;
        }
    }
    return text.contains('\0') || text.contains('\x1b');
}

void tidyText(std::string& text, Controls controls) {
    const bool keep = controls == Controls::Keep;
    if (text.contains('\0') && keep) {
        dropPadding(text);
    } else if (text.contains('\0')) {
        std::erase(text, '\0');
    }
    if (text.contains('\r')) {
        unifyLineEnds(text, keep);
    }
    // Nobody begins a command or a heading with a colour: that is what a terminal showed.
    if (!keep || trim(text).starts_with('\x1b')) {
        dropColours(text);
    }
    if (text.ends_with('\x1a')) { // The end-of-file mark of DOS.
        text.pop_back();
    }
    if (text.starts_with("```") && trim(text).ends_with("\n```")) {
        text.resize(text.rfind("```"));
        text.erase(0, text.find('\n'));
    }
}

} // namespace signalbox::formats
