#include "core/formats/native/task_table.h"
#include "core/formats/text/json.h"
#include "core/formats/text/strings.h"
#include "core/model/quantities.h"

#include <fmt/format.h>
#include <sys/stat.h>

namespace signalbox::formats {
namespace {

std::optional<Node> jsonListIn(std::string_view cell) {
    return cell.starts_with('[') && cell.ends_with(']') ? parseJson(std::string(cell)) : std::nullopt;
}

FileRef measuredFile(std::string_view path, const std::filesystem::path& folder) {
    FileRef file{.path = anchored(folder, path).string()};
    struct stat status{};
    if (::stat(file.path.c_str(), &status) != 0) {
        throw InputError(fmt::format("the input file {} is not here", shown(path)),
                         fmt::format("Put it at {}, or write site:path:size for a file elsewhere.", file.path));
    }
    file.size = Bytes(status.st_size);
    file.modified = status.st_mtime;
    if (S_ISDIR(status.st_mode)) {
        namespace fs = std::filesystem;
        file.size = {};
        std::error_code error;
        fs::recursive_directory_iterator entry(file.path, fs::directory_options::skip_permission_denied, error);
        for (; !error && entry != fs::end(entry); entry.increment(error)) {
            if (::lstat(entry->path().c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
                file.size += Bytes(status.st_size);
                file.modified = std::max<std::int64_t>(file.modified, status.st_mtime);
            }
        }
    }
    return file;
}

Bytes fileSize(std::string_view text) {
    const std::optional<Bytes> size = parseBytes(text, Bytes(1));
    if (!size) {
        throw InputError(fmt::format("{} is not the size of a file", shown(text)),
                         "Give bytes, or a size such as 1.5G.");
    }
    return *size;
}

FileRef fileFromText(std::string_view text, const std::filesystem::path& folder) {
    const std::size_t first = text.find(':');
    const std::size_t last = text.rfind(':');
    std::error_code error;
    if (first == last || std::filesystem::exists(anchored(folder, text), error)) {
        return measuredFile(text, folder);
    }
    return {.site = std::string(trim(text.substr(0, first))),
            .path = std::string(trim(text.substr(first + 1, last - first - 1))),
            .size = fileSize(text.substr(last + 1))};
}

FileRef fileFromMap(const Node& node, const std::filesystem::path& folder) {
    static const std::vector<std::string> keys{"path", "site", "size", "modified", "checksum"};
    node.allowKeys("a file", keys);
    if (!node["path"] || (node["site"] && !node["size"])) {
        throw InputError("a file needs a path, and at another site a size", "Write {site: a, path: b, size: 1G}.");
    }
    FileRef file = node["size"] ? FileRef{node["site"].asText(), node["path"].asText(), fileSize(node["size"].asText())}
                                : measuredFile(node["path"].asText(), folder);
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

std::string_view baseName(std::string_view word) {
    while (word.starts_with('"') || word.starts_with('\'') || word.starts_with('(')) {
        word.remove_prefix(1);
    }
    word = word.substr(0, word.find_first_of("\"';)"));
    return word.substr(word.rfind('/') + 1);
}

} // namespace

std::vector<std::string> listInCell(std::string_view cell) {
    if (const std::optional<Node> list = jsonListIn(cell)) {
        std::vector<std::string> items;
        std::ranges::transform(list->items, std::back_inserter(items), &Node::asText);
        return items;
    }
    const std::vector<std::string_view> parts = split(cell, ";");
    return {parts.begin(), parts.end()};
}

std::vector<FileRef> filesInCell(std::string_view cell, const std::filesystem::path& folder) {
    std::vector<FileRef> files;
    if (const std::optional<Node> list = jsonListIn(cell)) {
        for (const Node& item : list->items) {
            files.push_back(item.isMap() ? fileFromMap(item, folder) : fileFromText(item.asText(), folder));
        }
        return files;
    }
    for (const std::string_view item : split(cell, ";")) {
        files.push_back(fileFromText(item, folder));
    }
    return files;
}

std::string programOf(std::string_view command) {
    constexpr std::size_t enough = 1024;
    // In "cd run && ./simulate", the work is the second command.
    while (command.starts_with("cd ") && command.find_first_of("&;") < command.size() - 1) {
        command.remove_prefix(command.find_first_of("&;"));
        command = trim(command.substr(std::min(command.find_first_not_of("&;"), command.size())));
    }
    const std::vector<std::string_view> words = split(command.substr(0, enough), " \t\n");
    auto word = std::ranges::find_if(
        words, [](std::string_view w) { return !w.contains('=') && !isOneOf(w, "env exec time nice nohup ( {"); });
    if (word == words.end()) {
        return {};
    }
    const std::string_view program = baseName(*word);
    const std::string_view unversioned = program.substr(0, program.find_last_not_of("0123456789.") + 1);
    if (isOneOf(unversioned, "python pypy sh bash zsh dash perl ruby node Rscript julia php lua java octave")) {
        for (++word; word != words.end() && !isOneOf(*word, "-c -e"); ++word) {
            if (!word->starts_with('-') && !word->contains('{')) {
                return fmt::format("{} {}", program, baseName(*word));
            }
        }
    }
    return std::string(program);
}

} // namespace signalbox::formats
