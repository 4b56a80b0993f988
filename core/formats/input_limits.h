#pragma once

// Each is far above real use, and there so that a damaged or hostile file is refused before it exhausts the machine.

#include <cstddef>

namespace signalbox::limits {

inline constexpr std::size_t fileBytes = std::size_t{4} << 30U; ///< Also after decompression.
/// Past `expansionFrom` bytes, a gzip file may be at most this many times its own size. Real traces stay under 100.
inline constexpr std::size_t expansion = 300;
inline constexpr std::size_t expansionFrom = std::size_t{256} << 20U;
inline constexpr std::size_t yamlBytes = std::size_t{64} << 20U;
inline constexpr std::size_t lineBytes = std::size_t{16} << 20U;
inline constexpr std::size_t columns = 10'000;
inline constexpr std::size_t nesting = 64;
inline constexpr std::size_t documentValues = 30'000'000;
inline constexpr std::size_t aliasBytes = std::size_t{128} << 20U; ///< Of memory, over all that YAML aliases copy.
inline constexpr std::size_t nodes = 1'000'000;
inline constexpr std::size_t tasks = 30'000'000;
inline constexpr double processors = 1e9;             ///< CPUs or GPUs of one node or task.
inline constexpr double seconds = 3.2e10;             ///< A thousand years.
inline constexpr std::size_t listedProblems = 20'000; ///< For each reason. All are counted.

} // namespace signalbox::limits
