#include "core/backends/files/locations.h"

#include "core/agent/work_folder.h"
#include "core/backends/files/file_tree.h"
#include "core/model/globs.h"

namespace signalbox {

namespace fs = std::filesystem;

namespace {

/// In the path of a produced file, this separates the working folder from the path within it, as it does for rsync.
constexpr std::string_view workFolderMark = "/./";

/// Where an output may be: brought to the start folder, or left on a file system that this computer shares.
std::vector<fs::path> placesOfOutput(const fs::path& output, const Catalog& catalog, const fs::path& startFolder) {
    std::vector<fs::path> roots{startFolder / ""};
    if (output.is_absolute()) {
        roots.emplace_back("/");
        return roots;
    }
    for (const Endpoint& endpoint : catalog.endpoints()) {
        if (endpoint.access.sharedFilesystem) {
            const fs::path folder = fs::path(agent::expandHome(workFolder(endpoint, startFolder))) / "";
            if (folder != roots.front()) {
                roots.push_back(folder / "./");
            }
        }
    }
    return roots;
}

/// Of two copies with one name, the newer is the one that was produced.
std::vector<fs::path> findOutput(const fs::path& output, const Catalog& catalog, const fs::path& startFolder) {
    std::map<std::string, fs::path> byName;
    for (const fs::path& root : placesOfOutput(output, catalog, startFolder)) {
        for (const fs::path& path : expandGlob(root / output.relative_path())) {
            const auto [known, isNew] = byName.try_emplace(path.native().substr(root.native().size()), path);
            if (std::error_code error;
                !isNew && fs::last_write_time(path, error) > fs::last_write_time(known->second, error)) {
                known->second = path;
            }
        }
    }
    const auto paths = std::views::values(byName);
    return {paths.begin(), paths.end()};
}

} // namespace

std::vector<FileRef> locateFiles(std::span<const FileRef> files, const Catalog& catalog, const fs::path& startFolder) {
    std::vector<FileRef> located;
    for (FileRef file : files) {
        if (!file.site.empty() && (!file.produced || file.path.starts_with('/'))) {
            located.push_back(std::move(file));
            continue;
        }
        std::vector<fs::path> paths = file.produced       ? findOutput(file.path, catalog, startFolder)
                                      : isGlob(file.path) ? expandGlob(startFolder / file.path)
                                                          : std::vector<fs::path>();
        if (paths.empty()) {
            paths.push_back(startFolder / file.path);
        }
        file.site.clear();
        for (const fs::path& path : paths) {
            located.emplace_back(file).path = path;
        }
    }
    return located;
}

FileRef measured(FileRef file) {
    if (!file.site.empty()) {
        return file;
    }
    file.size = {};
    file.modified = 0;
    std::size_t version = 0;
    for (const FileStatus& status : fileTree(file.path)) {
        file.size += status.size;
        file.modified = std::max(file.modified, std::chrono::floor<std::chrono::seconds>(status.modified).count());
        version += status.version();
    }
    file.checksum = std::to_string(version);
    return file;
}

std::vector<FileRef> presentFiles(std::span<const FileRef> files, const Catalog& catalog, const fs::path& startFolder) {
    std::vector<FileRef> present = locateFiles(files, catalog, startFolder);
    std::ranges::transform(present, present.begin(), measured);
    return present;
}

std::vector<std::string> inputPaths(std::span<const FileRef> files, const Catalog& catalog, const Endpoint& endpoint,
                                    const fs::path& startFolder) {
    std::vector<std::string> paths;
    const bool inherited = std::ranges::all_of(files, &FileRef::inherited);
    for (const FileRef& file : locateFiles(files, catalog, startFolder)) {
        if (file.inherited == inherited) {
            paths.push_back(inputPath(file, endpoint, startFolder));
        }
    }
    return paths;
}

FileOrigin originOf(const FileRef& file, const fs::path& startFolder) {
    if (const std::size_t mark = file.path.rfind(workFolderMark); file.produced && mark != std::string::npos) {
        return {file.path.substr(0, mark), file.path.substr(mark + workFolderMark.size())};
    }
    const fs::path path = (file.site.empty() ? startFolder / file.path : fs::path(file.path)).lexically_normal();
    const fs::path inside = path.lexically_relative(startFolder);
    if (file.site.empty() && !inside.empty() && *inside.begin() != "..") {
        return {startFolder, inside};
    }
    return {path.root_directory(), path.relative_path()};
}

Shell shellOf(const Endpoint& endpoint, std::size_t node) {
    const Access& access = endpoint.access;
    if (access.kind().reach == Reach::EachHost) {
        return {access.hosts.empty() ? endpoint.name : access.hosts[node], access.sshConfig};
    }
    return {access.kind().reach == Reach::LoginHost ? access.login : "", access.sshConfig};
}

std::size_t hostCount(const Endpoint& endpoint) {
    return endpoint.access.kind().reach == Reach::EachHost ? std::max<std::size_t>(endpoint.access.hosts.size(), 1) : 1;
}

bool isRemote(const Endpoint& endpoint) {
    return endpoint.access.kind().reach == Reach::Service || shellOf(endpoint).remote();
}

std::string workFolder(const Endpoint& endpoint, const fs::path& startFolder) {
    const std::string& given = endpoint.access.workdir;
    if (given.starts_with('/') || given == "~" || given.starts_with("~/")) {
        return given;
    }
    if (isRemote(endpoint) && !endpoint.access.sharedFilesystem) {
        return "~/" + (given.empty() ? "signalbox-work" : given);
    }
    return given.empty() ? startFolder : (startFolder / given).lexically_normal();
}

bool needsStaging(const Endpoint& endpoint, const fs::path& startFolder) {
    return !endpoint.access.sharedFilesystem &&
           (isRemote(endpoint) || fs::path(workFolder(endpoint, startFolder)) / "" != startFolder / "");
}

bool liesInPlace(const FileRef& file, const Endpoint& endpoint, const fs::path& startFolder) {
    return file.site.empty() ? !needsStaging(endpoint, startFolder) : file.site == endpoint.site;
}

std::string inputPath(const FileRef& file, const Endpoint& endpoint, const fs::path& startFolder) {
    if (liesInPlace(file, endpoint, startFolder)) {
        return file.site.empty() ? (startFolder / file.path).string() : file.path;
    }
    const fs::path relative = originOf(file, startFolder).relative;
    return relative.native().starts_with('-') ? "." / relative : relative;
}

} // namespace signalbox
