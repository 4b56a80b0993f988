#pragma once

#include <sys/mman.h>

#include <cstdint>

namespace signalbox::formats {

/// Asks for huge pages under a container's reserved room, before it is filled. Faulting in small ones is a quarter of
/// the time that a long trace takes to load. It is only advice: the system may decline.
template <typename Container>
void preferLargePages(const Container& container) {
    constexpr std::size_t pageBytes = std::size_t{2} << 20U;
    const std::size_t bytes = container.capacity() * sizeof(*container.data());
    if (bytes >= 2 * pageBytes) {
        auto* begin = const_cast<char*>(reinterpret_cast<const char*>(container.data()));
        const std::size_t skipped = pageBytes - reinterpret_cast<std::uintptr_t>(begin) % pageBytes;
        ::madvise(begin + skipped, (bytes - skipped) / pageBytes * pageBytes, MADV_HUGEPAGE);
    }
}

} // namespace signalbox::formats
