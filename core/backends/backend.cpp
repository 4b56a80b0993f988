#include "core/backends/backend.h"

#include <stdexcept>

namespace signalbox {

BackendFactory factoryOf(const Endpoint& endpoint) {
    const std::string_view folder = endpoint.access.kind().folder;
#define SIGNALBOX_BACKEND(name)                                                                                        \
    if (folder == #name) {                                                                                             \
        extern BackendFactory name##Factory();                                                                         \
        return name##Factory();                                                                                        \
    }
#include "core/backends/folders.inc" // CMake writes SIGNALBOX_BACKEND(FOLDER) for each FOLDER/FOLDER_backend.cpp.
#undef SIGNALBOX_BACKEND
    throw std::logic_error("core/backends has no back end in a folder named " + std::string(folder));
}

} // namespace signalbox
