#include "core/formats/native/input_files.h"

#include "core/formats/native/task_cells.h"
#include "core/formats/native/values.h"
#include "core/formats/text/strings.h"
#include "core/model/globs.h"
#include "core/model/quantities.h"

#include <fmt/format.h>
#include <sys/stat.h>

namespace signalbox::formats {
namespace {

constexpr std::string_view folderMark = "/./";

bool namesSite(std::string_view text, const std::filesystem::path& folder) {
    std::error_code error;
    return text.find(':') != text.rfind(':') && !text.starts_with('/') &&
           !std::filesystem::exists(anchored(folder, text), error);
}

FileRef unmeasuredFile(std::string_view path, const std::filesystem::path& folder) {
    const bool rooted = path.starts_with('/') || path.starts_with("~/");
    std::string text = rooted ? std::string(path) : (anchored(folder, ".") / "." / "").string() + std::string(path);
    return {.path = std::move(text), .size = Bytes(-1)};
}

Bytes fileSize(std::string_view text) {
    const std::optional<Bytes> size = parseBytes(text, Bytes(1));
    if (!size) {
        throw InputError(fmt::format("{} is not the size of a file", shown(text)),
                         "Give bytes, or a size such as 1.5G.");
    }
    return *size;
}

FileRef fileFromMap(const Node& node, const std::filesystem::path& folder) {
    static const std::vector<std::string> keys{"path", "site", "size", "modified", "checksum", "produced"};
    node.allowKeys("a file", keys);
    if (!node["path"] || (node["site"] && !node["size"])) {
        throw InputError("a file needs a path, and at another site a size", "Write {site: a, path: b, size: 1G}.");
    }
    const std::string path = node["path"].asExactText();
    FileRef file = unmeasuredFile(path, folder);
    if (const bool produced = node["produced"] && flagFrom(node["produced"]); produced || node["size"]) {
        file = {.site = node["site"].asText(),
                .path = path,
                .size = node["size"] ? fileSize(node["size"].asText()) : Bytes(),
                .produced = produced};
    }
    if (const Node& modified = node["modified"]) {
        constexpr double latest = 9e15;
        if (!modified.number() || std::abs(*modified.number()) > latest) {
            throw InputError(fmt::format("{} is not a time of modification", shown(modified.text)),
                             "Give seconds since 1970, or a version number.");
        }
        file.modified = static_cast<std::int64_t>(*modified.number());
    }
    file.checksum = node["checksum"].asText();
    return file;
}

void addSizeAndTime(const std::filesystem::path& path, FileRef& file) {
    namespace fs = std::filesystem;
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) {
        return;
    }
    file.modified = std::max<std::int64_t>(file.modified, status.st_mtime);
    if (!S_ISDIR(status.st_mode)) {
        file.size += Bytes(status.st_size);
        return;
    }
    std::error_code error;
    for (fs::recursive_directory_iterator entry(path, fs::directory_options::skip_permission_denied, error);
         !error && entry != fs::end(entry); entry.increment(error)) {
        if (::lstat(entry->path().c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
            file.size += Bytes(status.st_size);
            file.modified = std::max<std::int64_t>(file.modified, status.st_mtime);
        }
    }
}

} // namespace

std::vector<FileRef> filesInCell(std::string_view cell, const std::filesystem::path& folder) {
    std::vector<FileRef> files;
    if (const std::optional<Node> list = jsonListIn(cell)) {
        for (const Node& item : list->items) {
            files.push_back(item.isMap() ? fileFromMap(item, folder) : fileFromText(item.asExactText(), folder));
        }
        return files;
    }
    for (const std::string_view item : split(cell, ";")) {
        files.push_back(fileFromText(item, folder));
    }
    return files;
}

FileRef fileFromText(std::string_view text, const std::filesystem::path& folder) {
    if (!namesSite(text, folder)) {
        return unmeasuredFile(text, folder);
    }
    const std::size_t first = text.find(':');
    const std::size_t last = text.rfind(':');
    return {.site = std::string(trim(text.substr(0, first))),
            .path = std::string(trim(text.substr(first + 1, last - first - 1))),
            .size = fileSize(text.substr(last + 1))};
}

std::string withFolder(const std::filesystem::path& folder, std::string_view path) {
    return namesSite(path, folder) ? std::string(path) : unmeasuredFile(path, folder).path;
}

std::filesystem::path writtenPath(const FileRef& file) {
    const std::size_t mark = file.path.find(folderMark);
    return mark == std::string::npos ? fullPath(file).native() : file.path.substr(mark + folderMark.size());
}

std::filesystem::path fullPath(const FileRef& file) {
    return anchored({}, file.path);
}

std::optional<FileRef> measuredFile(const FileRef& file) {
    FileRef measured{.path = fullPath(file), .checksum = file.checksum};
    const std::vector<std::filesystem::path> matches = expandGlob(measured.path);
    for (const std::filesystem::path& match : matches) {
        addSizeAndTime(match, measured);
    }
    measured.modified = file.modified != 0 ? file.modified : measured.modified;
    return matches.empty() ? std::nullopt : std::optional(measured);
}

void refuseMissing(const FileRef& file) {
    throw InputError(fmt::format("the input file {} is not here", shown(writtenPath(file).native())),
                     fmt::format("Put it at {}, list it in the `outputs` of an earlier task, or write site:path:size "
                                 "for a file elsewhere.",
                                 fullPath(file).string()));
}

} // namespace signalbox::formats
