#include "core/formats/text/encoding.h"

#include "core/formats/text/json.h"
#include "core/formats/text/strings.h"

#include <fmt/format.h>
#include <iconv.h>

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

/// Stops at the first byte that is not valid, and then sets `complete` to false.
std::string transcoded(std::string& bytes, const char* encoding, bool& complete) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<std::intptr_t>(converter) == -1) {
        throw EnvironmentError(fmt::format("this system cannot convert text from {}", encoding));
    }
    const std::unique_ptr<void, int (*)(iconv_t)> closer(converter, iconv_close);
    std::string result;
    std::array<char, 1U << 14U> buffer{};
    char* in = bytes.data();
    complete = true;
    for (std::size_t left = bytes.size(); left > 0 && complete;) {
        char* out = buffer.data();
        std::size_t room = buffer.size();
        complete = iconv(converter, &in, &left, &out, &room) != static_cast<std::size_t>(-1) || errno == E2BIG;
        result.append(buffer.data(), out);
    }
    return result;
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

bool convertToUtf8(std::string& text, bool whole, const Location& where) {
    bool known = true;
    bool complete = true;
    if (const char* encoding = wideEncoding(text)) {
        text = transcoded(text, encoding, complete);
        if (!complete && whole) {
            throw InputError(fmt::format("the text is not valid {}", encoding), "Save it again, as UTF-8.",
                             {where.file, static_cast<std::size_t>(std::ranges::count(text, '\n')) + 1});
        }
    }
    if (text.starts_with("\ufeff")) {
        text.erase(0, "\ufeff"sv.size());
    }
    if (!isUtf8(std::string_view(text).substr(0, whole ? text.size() : text.rfind('\n') + 1))) {
        known = false;
        std::string western = transcoded(text, "WINDOWS-1252", complete);
        // Windows-1252 leaves five bytes undefined; Latin-1 has them all.
        text = complete ? std::move(western) : transcoded(text, "ISO-8859-1", complete);
    }
    return known;
}

void tidyText(std::string& text) {
    if (text.contains('\0')) {
        std::erase(text, '\0');
    }
    if (text.contains('\r')) {
        std::size_t kept = 0;
        for (std::size_t i = 0; i < text.size(); ++i) {
            if (text[i] != '\r') {
                text[kept++] = text[i];
            } else if (text[i + 1] != '\n') {
                text[kept++] = '\n';
            }
        }
        text.resize(kept);
    }
    dropColours(text);
    if (text.ends_with('\x1a')) { // The end-of-file mark of DOS.
        text.pop_back();
    }
    if (text.starts_with("```") && trim(text).ends_with("\n```")) {
        text.resize(text.rfind("```"));
        text.erase(0, text.find('\n'));
    }
}

} // namespace signalbox::formats
