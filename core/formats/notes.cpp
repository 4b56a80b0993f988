#include "core/formats/notes.h"

#include <fmt/format.h>

namespace signalbox {

std::string Problem::text() const {
    std::string place = where.file;
    if (where.line > 0) {
        place += fmt::format("{}{}", place.empty() ? "line " : ":", where.line);
    }
    return place.empty() ? message : fmt::format("{}: {}", place, message);
}

} // namespace signalbox
