#include "core/backends/calls/call_answer.h"

#include "core/agent/answer.h"

#include <QJsonDocument>
#include <QJsonObject>

#include <fstream>

namespace signalbox {
namespace {

Duration measuredTime(const QJsonValue& seconds) {
    constexpr double century = 3.2e9;
    return fromSeconds(std::clamp(seconds.toDouble(), 0.0, century));
}

/// `bytes` begins an answer of `size` bytes. It is all of it if the pickle is wanted.
std::optional<CallAnswer> parseBeginning(std::string bytes, std::uint64_t size, ResultPart part) {
    const std::size_t begin = bytes.find('\n') + 1;
    const std::size_t end = bytes.find('\n', begin);
    if (agent::answerSize(bytes) != size || end == std::string::npos) {
        return std::nullopt;
    }
    const QJsonObject facts =
        QJsonDocument::fromJson(QByteArray::fromRawData(&bytes[begin], static_cast<qsizetype>(end - begin))).object();
    if (!facts.contains(u"text")) {
        return std::nullopt;
    }
    CallAnswer answer{.result = {.raised = facts.contains(u"type"),
                                 .text = facts[u"text"].toString().toStdString(),
                                 .type = facts[u"type"].toString().toStdString(),
                                 .traceback = facts[u"traceback"].toString().toStdString()},
                      .runTime = measuredTime(facts[u"seconds"]),
                      .missingModule = facts[u"missing_module"].toBool()};
    const QJsonObject imports = facts[u"imports"].toObject();
    for (auto entry = imports.begin(); entry != imports.end(); ++entry) {
        answer.imports.emplace_back(entry.key().toStdString(), measuredTime(entry.value()));
    }
    if (part == ResultPart::TextAndPickle) {
        answer.result.pickle = std::move(bytes.erase(0, end + 1));
    }
    return answer;
}

} // namespace

std::optional<CallAnswer> parseAnswer(std::string bytes, ResultPart part) {
    const std::size_t size = bytes.size();
    return parseBeginning(std::move(bytes), size, part);
}

std::optional<CallAnswer> readAnswerFile(const std::filesystem::path& file, ResultPart part) {
    constexpr std::uint64_t longestHeading = std::uint64_t{2} << 20U; // The worker shortens its texts.
    std::error_code missing;
    const std::uint64_t size = std::filesystem::file_size(file, missing);
    if (missing) {
        return std::nullopt;
    }
    std::string bytes(part == ResultPart::Text ? std::min(size, longestHeading) : size, '\0');
    if (!std::ifstream(file, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
        return std::nullopt;
    }
    return parseBeginning(std::move(bytes), size, part);
}

} // namespace signalbox
