#include "core/backends/byte_strings.h"

#include "core/posix/posix.h"

#include <fcntl.h>

namespace signalbox {
namespace {

constexpr char16_t escapedByteBase = 0xDC00;

} // namespace

QString decodeBytes(std::string_view bytes) {
    constexpr std::size_t longestCharacter = 4;
    // Qt drops a byte-order mark at the start of what it decodes.
    const auto decode = [](std::string_view part) { return QString::fromStdString(' ' + std::string(part)).mid(1); };
    if (QByteArrayView(bytes).isValidUtf8()) {
        return decode(bytes);
    }
    QString text;
    while (!bytes.empty()) {
        std::size_t length = std::min(longestCharacter, bytes.size());
        while (length > 0 && !QByteArrayView(bytes.substr(0, length)).isValidUtf8()) {
            --length;
        }
        text += length > 0 ? decode(bytes.substr(0, length))
                           : QString(QChar(escapedByteBase + static_cast<unsigned char>(bytes.front())));
        bytes.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return text;
}

std::string encodeBytes(QStringView text) {
    std::string bytes;
    qsizetype copied = 0;
    for (qsizetype index = 0; index < text.size(); ++index) {
        const int byte = text[index].unicode() - escapedByteBase;
        if (byte >= 0x80 && byte <= 0xFF && (index == 0 || !text[index - 1].isHighSurrogate())) {
            bytes += text.sliced(copied, index - copied).toUtf8().toStdString() + static_cast<char>(byte);
            copied = index + 1;
        }
    }
    return bytes + text.sliced(copied).toUtf8().toStdString();
}

bool FileAtPath::open(OpenMode mode) {
    int flags = O_RDONLY;
    if (mode.testFlag(Append)) {
        flags = O_WRONLY | O_CREAT | O_APPEND;
    } else if (mode.testFlag(ReadWrite)) {
        flags = O_RDWR | O_CREAT;
    } else if (mode.testFlag(WriteOnly)) {
        flags = O_WRONLY | O_CREAT | O_TRUNC;
    }
    posix::Fd descriptor(::open(path_.c_str(), flags | O_CLOEXEC, permissions_));
    if (!descriptor) {
        setErrorString(qt_error_string(errno));
        return false;
    }
    if (!QFile::open(descriptor.get(), mode, AutoCloseHandle)) {
        return false;
    }
    descriptor.release();
    return true;
}

std::string readFileTail(const std::filesystem::path& path, std::size_t most) {
    FileAtPath file(path);
    if (!file.open(QIODevice::ReadOnly)) {
        return {};
    }
    const qint64 size = file.size();
    const auto kept = static_cast<qint64>(std::min(static_cast<std::size_t>(size), most));
    return file.seek(size - kept) ? file.read(kept).toStdString() : "";
}

} // namespace signalbox
