#include "core/agent/journal_index.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace signalbox::agent {
namespace {

/// A power of two, so that no row is written across two blocks, of which a full disk might take one.
constexpr off_t indexRowSize = 32;
static_assert(sizeof(JournalIndex::Row) <= indexRowSize);

} // namespace

JournalIndex::JournalIndex(const std::filesystem::path& file)
    : file_(::open(file.c_str(), O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR)) {}

bool JournalIndex::add(Key key, std::uint64_t begin, std::uint64_t end) {
    const std::optional<Row> before = find(key.task);
    if (!before) {
        return false;
    }
    const Row row{.begin = before->end == 0 ? begin : before->begin,
                  .end = end,
                  .lastAttempt = std::max<std::uint64_t>(before->lastAttempt, key.attempt)};
    if (::pwrite(file_.get(), &row, sizeof row, key.task * indexRowSize) != sizeof row) {
        return false;
    }
    lastTask_ = std::max(lastTask_.value_or(0), key.task);
    return true;
}

std::optional<JournalIndex::Row> JournalIndex::find(std::uint32_t task) const {
    Row row;
    if (task <= lastTask_ && ::pread(file_.get(), &row, sizeof row, task * indexRowSize) != sizeof row) {
        return std::nullopt;
    }
    return row;
}

} // namespace signalbox::agent
