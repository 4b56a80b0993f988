#pragma once

// Where an endpoint's commands run, and where their files lie.

#include "core/backends/shell.h"
#include "core/model/catalog.h"
#include "core/model/task.h"

#include <filesystem>
#include <span>

namespace signalbox {

/// The host on which the console runs its commands for that node: the node's own, a login host, or this computer.
Shell shellOf(const Endpoint& endpoint, std::size_t node = 0);
/// How many different hosts shellOf() gives for the endpoint's nodes.
std::size_t hostCount(const Endpoint& endpoint);
/// True unless its commands are started from this computer.
bool isRemote(const Endpoint& endpoint);

/// Where an endpoint's commands run: absolute, or beginning with "~/". By default the start folder on this computer or
/// with a shared file system, and ~/signalbox-work elsewhere.
std::string workFolder(const Endpoint& endpoint, const std::filesystem::path& startFolder);

/// False if the endpoint sees this computer's files where they are, so that nothing is copied either way.
bool needsStaging(const Endpoint& endpoint, const std::filesystem::path& startFolder);

/// A task's files as they are now: a file for each match of a glob, and those that tasks produced where they lie, by
/// absolute path. One that is missing is kept, so that whoever needs it can name it; one at another site is unchanged.
std::vector<FileRef> locateFiles(std::span<const FileRef> files, const Catalog& catalog,
                                 const std::filesystem::path& startFolder);

/// A located file with its present size and time. The checksum of a file on this computer stands for its version: it
/// differs whenever the file, or anything in the folder, has been written. This walks a folder.
FileRef measured(FileRef file);

/// locateFiles(), then measured() for each.
std::vector<FileRef> presentFiles(std::span<const FileRef> files, const Catalog& catalog,
                                  const std::filesystem::path& startFolder);

/// The path by which a command on this endpoint finds a located file. A staged file lies below the working folder, at
/// its path from the start folder, or at its whole path if it is outside that.
std::string inputPath(const FileRef& file, const Endpoint& endpoint, const std::filesystem::path& startFolder);

/// What {files} stands for: the task's own files or, if it has none, its function's.
std::vector<std::string> inputPaths(std::span<const FileRef> files, const Catalog& catalog, const Endpoint& endpoint,
                                    const std::filesystem::path& startFolder);

/// True if the endpoint reads the file where it is.
bool liesInPlace(const FileRef& file, const Endpoint& endpoint, const std::filesystem::path& startFolder);

/// A staged file is `root`/`relative` where it comes from, and `relative` below the working folder where it goes.
struct FileOrigin {
    std::string root; ///< Empty for the working folder of another site.
    std::string relative;
};

FileOrigin originOf(const FileRef& file, const std::filesystem::path& startFolder);

} // namespace signalbox
