#pragma once

#include "core/model/events.h"

#include <span>

namespace signalbox {

/// Packs events into blocks. A block carries its format's version and is read without any other.
class EventBlockWriter {
public:
    void add(std::span<const Event> events);
    /// Bytes so far, before compression.
    [[nodiscard]] std::size_t size() const { return bytes_.size(); }
    /// Returns the compressed block and begins the next.
    [[nodiscard]] std::string take();

private:
    std::string bytes_;
    Time last_;
    std::uint32_t lastTask_ = 0;
};

/// Throws InputError if the block is damaged or of a newer format.
std::vector<Event> decodeEventBlock(std::string_view block);

} // namespace signalbox
