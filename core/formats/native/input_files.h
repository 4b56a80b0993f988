#pragma once

// The `files` of tasks and functions, as they are written.

#include "core/model/task.h"

#include <filesystem>

namespace signalbox::formats {

/// The inputs in a `files` cell. One that is given by its path alone is left unmeasured, since a task may yet write it.
/// Throws InputError without a place.
std::vector<FileRef> filesInCell(std::string_view cell, const std::filesystem::path& folder);

/// A path, or site:path:size.
FileRef fileFromText(std::string_view text, const std::filesystem::path& folder);

/// A relative path as FOLDER/./PATH, which tells both where it is and how it was written. Any other text is unchanged.
std::string withFolder(const std::filesystem::path& folder, std::string_view path);

inline bool isUnmeasured(const FileRef& file) {
    return file.size < Bytes();
}

/// Of an unmeasured file: its path as the user wrote it, and in full.
std::filesystem::path writtenPath(const FileRef& file);
std::filesystem::path fullPath(const FileRef& file);

/// By its full path, and with the size of all that it matches or holds. None if there is no such file.
std::optional<FileRef> measuredFile(const FileRef& file);

/// Throws InputError for a file that does not exist and that no task writes.
[[noreturn]] void refuseMissing(const FileRef& file);

} // namespace signalbox::formats
