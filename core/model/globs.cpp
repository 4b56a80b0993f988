#include "core/model/globs.h"

#include <fnmatch.h>

#include <algorithm>

namespace signalbox {

bool globMatches(const std::string& pattern, const std::string& name) {
    return pattern == name || ::fnmatch(pattern.c_str(), name.c_str(), FNM_PERIOD | FNM_NOESCAPE) == 0;
}

// Not glob(3), which would take the brackets of a folder named "[old]" for a pattern.
std::vector<std::filesystem::path> expandGlob(const std::filesystem::path& pattern) {
    namespace fs = std::filesystem;
    std::error_code error;
    if (fs::exists(pattern, error)) {
        return {pattern};
    }
    std::vector<fs::path> found;
    if (!isGlob(pattern.native())) {
        return found;
    }
    const fs::path name = pattern.filename();
    for (const fs::path& folder :
         pattern.has_parent_path() ? expandGlob(pattern.parent_path()) : std::vector{fs::path()}) {
        if (fs::exists(folder / name, error)) {
            found.push_back(folder / name);
        } else if (isGlob(name.native())) {
            for (fs::directory_iterator entry(folder / ".", error); !error && entry != fs::end(entry);
                 entry.increment(error)) {
                if (globMatches(name, entry->path().filename())) {
                    found.push_back(folder / entry->path().filename());
                }
            }
        }
    }
    std::ranges::sort(found);
    return found;
}

} // namespace signalbox
