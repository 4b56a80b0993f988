#pragma once

// A path or an argument is any bytes, and Qt's conversions replace those that are not UTF-8. These lose none.

#include <QFile>
#include <QString>

#include <filesystem>
#include <string>
#include <string_view>

namespace signalbox {

/// For JSON. A byte that is not UTF-8 becomes a lone surrogate from U+DC80, as with Python's os.fsdecode.
QString decodeBytes(std::string_view bytes);
/// The reverse of decodeBytes().
std::string encodeBytes(QStringView text);

/// A QFile that is opened by the bytes of its path. Until then it has no name and no size.
class FileAtPath final : public QFile {
public:
    /// The permissions are those of a new file, before the umask.
    explicit FileAtPath(std::filesystem::path path, mode_t permissions = 0666)
        : path_(std::move(path)), permissions_(permissions) {}

    bool open(OpenMode mode) override;

private:
    std::filesystem::path path_;
    mode_t permissions_;
};

/// At most the last `most` bytes of a file; empty if it cannot be read.
std::string readFileTail(const std::filesystem::path& path, std::size_t most);

} // namespace signalbox
