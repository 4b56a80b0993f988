#pragma once

#include "core/model/ids.h"

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace signalbox::formats {

/// True if the two could name one file, or one could lie within the other. Either may be a glob.
bool pathsOverlap(std::string_view first, std::string_view second);

/// The declared outputs of tasks, for finding those that write a file. Paths are normal, and have no final slash.
class OutputIndex {
public:
    struct Writer {
        TaskId task;
        std::string_view function;
    };
    using Writers = std::vector<Writer>;

    /// The tasks that declare exactly this output.
    Writers& operator[](const std::string& output);
    /// Calls `take` for each output that overlaps the path.
    void find(const std::string& path, const std::function<void(const std::string&, const Writers&)>& take) const;
    /// Takes all of the other's outputs.
    void absorb(OutputIndex& other);

private:
    /// By what comes before the first wildcard.
    std::map<std::string, std::map<std::string, Writers>, std::less<>> byStem_;
};

} // namespace signalbox::formats
