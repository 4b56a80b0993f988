#pragma once

// What a console and an agent say to each other, which is also what the agent's journal holds.
//
// A frame is a 32-bit little-endian length and that many bytes: the message's position in Message, then its fields in
// order. A number is a base-128 varint; a text or list has its length first. Within one version, messages and fields
// are only added at the end: a reader skips those that it does not know, and leaves missing fields at their defaults.
// The `laterFields` of a message are sent only if one of them is not at its default. A message that is too long for one
// frame travels in Pieces.

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <variant>
#include <vector>

namespace signalbox::agent {

inline constexpr std::uint32_t protocolVersion = 1;
inline constexpr std::size_t largestFrame = std::size_t{64} << 20U;
inline constexpr std::size_t largestCall = std::size_t{1} << 30U;
/// `relay` prints this first, so that the console can skip what a login script has printed.
inline constexpr std::string_view relayMark = "\nsignalbox-agent relays\n";

/// The files that a job may leave.
enum class JobFile : std::uint8_t { Out, Err, Answer };

/// Names a job within one run. It is made of numbers so that it is safe in a path.
struct Key {
    std::uint32_t task = 0;
    std::uint32_t attempt = 0;
    std::uint32_t part = 0;

    auto operator<=>(const Key&) const = default;
    static auto fields(auto& m) { return std::tie(m.task, m.attempt, m.part); }

    [[nodiscard]] std::string name() const;
    [[nodiscard]] std::string fileName(JobFile file) const;
};

/// The console's first message; it sends no other until Welcome. The agent serves one console, so this cuts off the
/// last one, whose launches can therefore never arrive late.
struct Hello {
    std::uint32_t version = protocolVersion;
    std::uint64_t beatMicros = 1'000'000;

    static auto fields(auto& m) { return std::tie(m.version, m.beatMicros); }
};

struct Welcome {
    std::uint32_t version = protocolVersion;
    /// While this stays the same, a job that the agent does not know has never run. It changes if the journal was
    /// removed or damaged, or the machine went down with it open.
    std::string identity;

    static auto fields(auto& m) { return std::tie(m.version, m.identity); }
};

/// Answered by Started and Ended. For a key that the agent has seen it starts nothing, and is answered like Ask. While
/// the agent lacks a descriptor or a process for it, it waits; it is then forgotten if the console leaves, and a Stop
/// is answered by Unknown.
struct Launch {
    Key key;
    std::string script;
    std::string folder;           ///< "~" is the home folder. Created if missing, unless UseFolder has named it.
    std::vector<std::string> env; ///< NAME=VALUE, over the agent's own.
    std::string outputFolder;     ///< Empty for the agent's own, from which Read reads.
    std::uint64_t outputCap = 0;
    std::uint64_t limitMicros = 0; ///< 0 is no limit.
    std::uint64_t graceMicros = 0;
    std::vector<std::string> devices; ///< The node's GPUs. With none, CUDA_VISIBLE_DEVICES is left alone.
    std::uint64_t milliGpus = 0;
    std::uint32_t team = 0; ///< Jobs of one team, other than 0, share their GPUs.
    /// If the job's memory is to be limited: the folder of a delegated cgroup, or systemdCgroup for the agent's scope.
    std::string cgroup;
    std::uint64_t memoryLimit = 0;
    bool channel = false;
    std::vector<std::string> program; ///< Started in place of the script, if it can be.
    bool hostDevices = false;         ///< If the agent has a CUDA_VISIBLE_DEVICES of its own, that names the devices.
    std::uint64_t folderInode = 0;    ///< From the agent to a slot: what `folder` must be, unless this is 0.
    /// If not empty, the job is a call and the script starts a worker, which stays for further calls. The worker reads
    /// this from its channel, after those definitions that it has not had yet, and writes an answer; see answer.h.
    std::string call;
    std::vector<std::string> definitions; ///< Their names. All calls of one worker have the same first.

    static auto fields(auto& m) {
        return std::tie(m.key, m.script, m.folder, m.env, m.outputFolder, m.outputCap, m.limitMicros, m.graceMicros,
                        m.devices, m.milliGpus, m.team, m.cgroup, m.memoryLimit, m.channel);
    }
    static auto laterFields(auto& m) {
        return std::tie(m.program, m.hostDevices, m.folderInode, m.call, m.definitions);
    }
};

struct Started {
    Key key;

    static auto fields(auto& m) { return std::tie(m.key); }
};

/// Evicted is for a job that was running when its pilot ended.
enum class Cause : std::uint8_t { Exited, TimedOut, Stopped, NotStarted, Lost, Evicted };

/// No process of the job is left, or its worker has answered.
struct Ended {
    Key key;
    Cause cause = Cause::Exited;
    std::uint32_t tag = 0;    ///< From Stop.
    std::uint32_t status = 0; ///< 128 + N after signal N.
    std::uint64_t runMicros = 0;
    std::uint64_t outBytes = 0; ///< The sizes of its output files.
    std::uint64_t errBytes = 0;
    bool outOfMemory = false;
    std::string text;      ///< The end of standard error after a failure, or why it did not start or was lost.
    bool noFolder = false; ///< It did not start because the working folder has gone.
    std::vector<std::string> warnings; ///< Sentences.
    std::string answer;                ///< A call's, if it is short.
    std::uint64_t answerBytes = 0;     ///< The size of the file that holds a longer one.
    std::uint64_t peakMemory = 0;      ///< Of its cgroup; 0 if that is not known.

    static auto fields(auto& m) {
        return std::tie(m.key, m.cause, m.tag, m.status, m.runMicros, m.outBytes, m.errBytes, m.outOfMemory, m.text);
    }
    static auto laterFields(auto& m) { return std::tie(m.noFolder, m.warnings, m.answer, m.answerBytes, m.peakMemory); }
};

struct Stop {
    Key key;
    std::uint32_t tag = 0; ///< The console's reason, which Ended gives back.

    static auto fields(auto& m) { return std::tie(m.key, m.tag); }
};

/// Answered by Started, Ended or Unknown.
struct Ask {
    Key key;
    bool doubt = false; ///< The identity has changed, so record an unknown job as lost.

    static auto fields(auto& m) { return std::tie(m.key, m.doubt); }
};

struct Unknown {
    Key key;

    static auto fields(auto& m) { return std::tie(m.key); }
};

struct Limit {
    Key key;
    std::uint64_t memoryLimit = 0;

    static auto fields(auto& m) { return std::tie(m.key, m.memoryLimit); }
};

/// Answered by one Chunk.
struct Read {
    Key key;
    JobFile file = JobFile::Out;
    std::uint64_t offset = 0;

    static auto fields(auto& m) { return std::tie(m.key, m.file, m.offset); }
};

struct Chunk {
    Key key;
    JobFile file = JobFile::Out;
    std::string bytes; ///< Empty at the end of the file.

    static auto fields(auto& m) { return std::tie(m.key, m.file, m.bytes); }
};

/// To or from a job's channel. Dropped while no console is connected.
struct Data {
    Key key;
    std::string bytes;

    static auto fields(auto& m) { return std::tie(m.key, m.bytes); }
};

struct Warning {
    Key key;
    std::string text;

    static auto fields(auto& m) { return std::tie(m.key, m.text); }
};

/// A heartbeat, with the whole machine's use since the last.
struct Beat {
    std::uint64_t milliCpus = 0;
    std::uint64_t memory = 0;
    std::uint64_t swap = 0;
    std::uint64_t diskBitRate = 0;
    std::uint64_t networkBitRate = 0;
    bool hasGpus = false;
    std::uint64_t milliGpus = 0;
    bool hasFar = false; ///< Jobs have run under memory limits, so the rest is measured; see FarMeter.
    std::uint64_t farBytes = 0;
    std::uint64_t farPages = 0;
    std::uint64_t farBytesIn = 0;
    std::uint64_t farBytesOut = 0;

    static auto fields(auto& m) {
        return std::tie(m.milliCpus, m.memory, m.swap, m.diskBitRate, m.networkBitRate, m.hasGpus, m.milliGpus);
    }
    static auto laterFields(auto& m) { return std::tie(m.hasFar, m.farBytes, m.farPages, m.farBytesIn, m.farBytesOut); }
};

/// Every result has been collected: the agent stops what still runs, removes its folder and exits. To an idle slot it
/// says to end its worker and exit.
struct Finish {
    static auto fields(auto& /*m*/) { return std::tie(); }
};

/// Journal only: an agent has taken the journal over.
struct Opened {
    std::string identity;
    std::string boot;

    static auto fields(auto& m) { return std::tie(m.identity, m.boot); }
};

/// Journal only: all before it is safely on disk.
struct Closed {
    static auto fields(auto& /*m*/) { return std::tie(); }
};

/// Names the working folder. Once that is moved, deleted or replaced, nothing more starts in it.
struct UseFolder {
    std::string folder;
    bool create = false;
    bool again = false; ///< This console has named it before, so keep the folder that was found then.

    static auto fields(auto& m) { return std::tie(m.folder, m.create, m.again); }
};

/// What many calls share, such as their function. It comes before the first Launch of a connection that names it.
struct Define {
    std::string name; ///< The same name always means the same bytes.
    std::string bytes;

    static auto fields(auto& m) { return std::tie(m.name, m.bytes); }
};

/// Part of a frame that is longer than largestFrame. Its pieces follow each other, and FrameReader joins them.
struct Piece {
    std::string bytes;
    bool last = false;

    static auto fields(auto& m) { return std::tie(m.bytes, m.last); }
};

using Message = std::variant<Hello, Welcome, Launch, Started, Ended, Stop, Ask, Unknown, Limit, Read, Chunk, Data,
                             Warning, Beat, Finish, Opened, Closed, UseFolder, Define, Piece>;

class ProtocolError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

void appendFrame(std::string& bytes, const Message& message);

/// The size of the frame with which `bytes` begins, or nothing if it is not all there. Throws ProtocolError.
std::optional<std::size_t> frameSize(std::string_view bytes);
/// Nothing for a message of a later release. Throws ProtocolError.
std::optional<Message> decodeFrame(std::string_view frame);

/// Makes messages of a stream that arrives in pieces.
class FrameReader {
public:
    void feed(std::string_view bytes);
    /// Nothing until more is fed. Throws ProtocolError, after which the stream is useless.
    std::optional<Message> next();

private:
    std::optional<Message> join(const Piece& piece);

    std::string bytes_;
    std::size_t used_ = 0;
    std::string pieces_;
};

} // namespace signalbox::agent
