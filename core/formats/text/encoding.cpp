#include "core/formats/text/encoding.h"

#include "core/formats/text/json.h"
#include "core/formats/text/strings.h"

#include <QRegularExpression>
#include <QStringDecoder>

#include <utility>

namespace signalbox::formats {
namespace {

/// By the byte-order mark. Without one, Qt can tell UTF-16 from the NUL beside a first character that it is given: the
/// file's first, or else its first line feed if that stands between single NULs.
QStringConverter::Encoding encodingOf(std::string_view bytes) {
    const bool wide = bytes.size() >= 4 && bytes.substr(2, 2).contains('\0');
    const auto first = static_cast<char16_t>(wide ? static_cast<unsigned char>(bytes[0] | bytes[1]) : 0);
    auto encoding = QStringConverter::encodingForData(bytes, first);
    if (const std::size_t feed = bytes.find('\n'); !encoding && feed >= 2 && feed < bytes.size() &&
                                                   bytes[feed - 2] != 0 && bytes[feed - 1] == 0 &&
                                                   bytes.substr(feed + 1).starts_with('\0')) {
        encoding = QStringConverter::encodingForData(bytes.substr(feed - feed % 2, 2), u'\n');
    }
    return encoding.value_or(QStringConverter::Utf8);
}

/// Calls `take` with each stretch of characters that are not ASCII.
void forEachNonAsciiRun(std::string_view text, const auto& take) {
    const auto isNonAscii = [](unsigned char c) { return c >= 0x80; };
    for (const char* at = text.begin(); (at = std::find_if(at, text.end(), isNonAscii)) != text.end();) {
        const char* const begin = std::exchange(at, std::find_if_not(at, text.end(), isNonAscii));
        take(std::string_view(begin, at));
    }
}

/// Line by line, so that one stray byte does not spoil the UTF-8 around it.
Recoding recodeInvalidLines(std::string& text) {
    QStringDecoder western("windows-1252");
    if (!western.isValid()) {
        throw EnvironmentError("this build of Qt cannot read Windows-1252; save the file as UTF-8");
    }
    Recoding recoding;
    std::string result;
    for (std::size_t begin = 0, number = 1; begin < text.size(); ++number) {
        const std::size_t length = std::min(text.find('\n', begin), text.size() - 1) + 1 - begin;
        const std::string_view line = std::string_view(text).substr(std::exchange(begin, begin + length), length);
        if (isUtf8(line)) {
            result += line;
        } else {
            const std::string recoded = QString(western(line)).toStdString();
            result += recoded;
            recoding.add(recoded, number);
        }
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

void eraseMatches(std::string& text, const char* pattern) {
    text = QString::fromStdString(text).remove(QRegularExpression(pattern)).toStdString();
}

} // namespace

void refuseBinary(std::string_view bytes, const Location& where) {
    if (bytes.starts_with(sqliteMagic)) {
        throw InputError("this is a session or another SQLite database", "Open it in the window, or use `report`.",
                         where);
    }
    const std::string_view sample = bytes.substr(0, 4096);
    const auto controls = static_cast<std::size_t>(
        std::ranges::count_if(sample, [](unsigned char c) { return c < '\t' || (c > '\r' && c < ' ' && c != 0x1b); }));
    const bool binary = controls > 4 && controls * 25 > sample.size() && encodingOf(bytes) == QStringConverter::Utf8;
    if (binary || bytes.starts_with("%PDF-")) { // A PDF can begin with pages of plain text.
        throw InputError("this is not a text file",
                         "Give a table, a trace or a scenario, plain or gzipped. Save a workbook's sheet as CSV, and "
                         "unpack any other archive.",
                         where);
    }
}

void Recoding::add(std::string_view line, std::size_t number) {
    firstLine_ = firstLine_ == 0 ? number : firstLine_;
    if (!trim(line).starts_with('#')) {
        forEachNonAsciiRun(line, [&](std::string_view run) { lines_.emplace(run, number); });
    }
}

std::size_t Recoding::lineOf(std::string_view text) const {
    std::size_t line = 0;
    forEachNonAsciiRun(text, [&](std::string_view run) {
        if (const auto found = lines_.find(run); found != lines_.end() && line == 0) {
            line = found->second;
        }
    });
    return line;
}

Recoding convertToUtf8(std::string& text, bool whole, const Location& where) {
    if (const QStringConverter::Encoding encoding = encodingOf(text); encoding != QStringConverter::Utf8) {
        const QString decoded = QStringDecoder(encoding)(text);
        if (whole && (!decoded.isValidUtf16() || text.size() % 2 != 0)) {
            throw InputError(std::string("the text is not valid ") + QStringConverter::nameForEncoding(encoding),
                             "Save it again, as UTF-8.", where);
        }
        text = decoded.toStdString();
    }
    if (constexpr std::string_view mark = "\ufeff"; text.starts_with(mark)) {
        text.erase(0, mark.size());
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
        // Only those at either end of a line, with which a crash or a transfer pads a file.
        eraseMatches(text, R"((?<![^\n])\0+|(?<!\0)\0++(?![^\r\n]))");
    } else if (text.contains('\0')) {
        std::erase(text, '\0');
    }
    if (text.contains('\r')) {
        unifyLineEnds(text, keep);
    }
    // No command or heading begins with a colour code, so a file that does was copied from a terminal.
    if (keep ? trim(text).starts_with('\x1b') : text.contains('\x1b')) {
        eraseMatches(text, R"(\e\[[0-9;]*m)");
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
