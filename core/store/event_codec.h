#pragma once

#include "core/model/events.h"
#include "core/store/archive.h"

#include <span>

namespace signalbox {

/// Packs events into blocks. A block carries its format's version and is read without any other.
class EventBlockWriter {
public:
    void add(std::span<const Event> events);
    /// Bytes so far, before compression.
    [[nodiscard]] std::size_t size() const { return encoder_.bytes.size(); }
    /// Returns the compressed block and begins the next.
    [[nodiscard]] std::string take();

private:
    archive::Encoder encoder_;
};

/// Throws InputError if the block is damaged or of a newer format.
std::vector<Event> decodeEventBlock(std::string_view block);

} // namespace signalbox
