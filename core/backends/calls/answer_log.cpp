#include "core/backends/calls/answer_log.h"

#include "core/agent/protocol.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace signalbox {
namespace {

/// One more than a record's offset, so that a hole in the index means none.
using RecordLink = std::int64_t;

/// The answer follows it.
struct AnswerRecord {
    std::uint32_t task = 0;
    std::uint32_t attempt = 0;
    RecordLink previous = 0;
    std::uint64_t size = 0;
};

posix::Fd openAnswers(const RunEnvironment& place, const char* name, int flags) {
    return posix::Fd(::open((place.outputFolder() / name).c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR));
}

off_t rowOf(TaskId task) {
    return static_cast<off_t>(task.index() * sizeof(RecordLink));
}

RecordLink latestOf(const posix::Fd& index, TaskId task) {
    RecordLink link = 0;
    return ::pread(index.get(), &link, sizeof link, rowOf(task)) == sizeof link ? link : 0;
}

} // namespace

bool AnswerLog::add(const RunEnvironment& place, AttemptId attempt, std::string_view answer) {
    if (!records_ || !index_) {
        records_ = openAnswers(place, "answers", O_WRONLY | O_CREAT);
        index_ = openAnswers(place, "answers.index", O_RDWR | O_CREAT);
        if (!records_ || !index_) {
            return false;
        }
    }
    const RecordLink link = ::lseek(records_.get(), 0, SEEK_END) + 1;
    const AnswerRecord record{attempt.task.index(), attempt.number, latestOf(index_, attempt.task), answer.size()};
    std::string bytes(reinterpret_cast<const char*>(&record), sizeof record);
    bytes += answer;
    return posix::writeAll(records_.get(), bytes) &&
           ::pwrite(index_.get(), &link, sizeof link, rowOf(attempt.task)) == sizeof link;
}

std::string AnswerLog::find(const RunEnvironment& place, AttemptId attempt) {
    const posix::Fd records = openAnswers(place, "answers", O_RDONLY);
    RecordLink link = latestOf(openAnswers(place, "answers.index", O_RDONLY), attempt.task);
    // Neither file is synced, so after a power cut a link may lead anywhere.
    for (AnswerRecord record; link > 0; link = record.previous) {
        if (::pread(records.get(), &record, sizeof record, link - 1) != sizeof record ||
            record.task != attempt.task.index() || record.previous >= link || record.size > agent::largestFrame) {
            break;
        }
        if (record.attempt == attempt.number) {
            std::string answer(record.size, '\0');
            const off_t begin = link - 1 + static_cast<off_t>(sizeof record);
            return ::pread(records.get(), answer.data(), answer.size(), begin) == std::ssize(answer) ? answer : "";
        }
    }
    return {};
}

} // namespace signalbox
