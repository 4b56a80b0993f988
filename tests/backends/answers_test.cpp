#include "core/agent/answer.h"
#include "core/backends/calls/answer_log.h"
#include "core/backends/calls/call_answer.h"
#include "core/model/random.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

#include <fmt/format.h>

using namespace signalbox;
using namespace signalbox::test;

class AnswersTest : public QObject {
    Q_OBJECT

    static std::string anyPickle(Random& random, std::uint64_t longest) {
        std::string bytes(random.below(longest), '\0');
        std::ranges::generate(bytes, [&] { return static_cast<char>(random.bits()); });
        return bytes;
    }

    static std::string answerWith(const std::string& pickle) {
        const std::string body = R"({"text": "é", "seconds": 1.5, "imports": {"numpy": 0.25}})"
                                 "\n" +
                                 pickle;
        return fmt::format("{}{}\n{}", agent::answerMark, body.size(), body);
    }

private Q_SLOTS:
    void readsAnyAnswerInAnyPieces() {
        const Scratch scratch;
        for (std::uint64_t seed = 0; seed < 100; ++seed) {
            Random random(seed, Purpose::Workload);
            const std::string pickle = anyPickle(random, 60'000);
            const std::string bytes = answerWith(pickle);
            agent::AnswerReader reader({scratch.path(), scratch.path(), "answer", bytes.size()});
            for (std::size_t at = 0, size = 0; at < bytes.size(); at += size) {
                QVERIFY(!reader.whole() && !reader.garbled());
                size = 1 + random.below(at < 40 ? 9 : 9000);
                reader.feed(std::string_view(bytes).substr(at, size));
            }
            QVERIFY(reader.whole());
            agent::Ended ended;
            reader.moveTo(ended);
            QCOMPARE(ended.answer.size() + ended.answerBytes, bytes.size());
            const auto answer = ended.answer.empty() ? readAnswerFile(scratch.path("answer"), ResultPart::TextAndPickle)
                                                     : parseAnswer(ended.answer, ResultPart::TextAndPickle);
            QVERIFY(answer && answer->result.pickle == pickle && answer->result.text == "é");
            QCOMPARE(answer->runTime, fromSeconds(1.5));
            QCOMPARE(answer->imports, (ImportTimes{{"numpy", fromSeconds(0.25)}}));
        }
    }

    void refusesAnAnswerThatIsCutOrGivesItsPickleWhole() {
        for (std::uint64_t seed = 0; seed < 3000; ++seed) {
            Random random(seed, Purpose::Workload);
            const std::string pickle = anyPickle(random, 30);
            std::string bytes = answerWith(pickle);
            QVERIFY(!parseAnswer(bytes.substr(0, random.below(bytes.size())), ResultPart::Text));
            QVERIFY(!parseAnswer(bytes + 'x', ResultPart::Text));
            bytes[random.below(bytes.size() - pickle.size() - 1)] = static_cast<char>(random.bits());
            const std::optional<CallAnswer> answer = parseAnswer(bytes, ResultPart::TextAndPickle);
            QVERIFY(!answer || answer->result.pickle == pickle);
        }
    }

    void logGivesAnAnswerWholeOrNotAtAll() {
        const Scratch scratch;
        const RunEnvironment place{.folder = scratch.path()};
        std::filesystem::create_directories(place.outputFolder());
        Random random(1, Purpose::Workload);
        std::map<AttemptId, std::string> answers;
        for (int count = 0; count < 60; ++count) {
            const AttemptId attempt{TaskId(random.below(10) * 1000), static_cast<std::uint32_t>(1 + random.below(4))};
            answers[attempt] = answerWith(anyPickle(random, 30));
            QVERIFY(AnswerLog().add(place, attempt, answers[attempt]));
        }
        const std::filesystem::path file = place.outputFolder() / "answers";
        const std::uintmax_t whole = std::filesystem::file_size(file);
        for (std::uintmax_t size = whole; size > 50; size -= 1 + random.below(50)) {
            std::filesystem::resize_file(file, size);
            for (const auto& [attempt, answer] : answers) {
                const std::string found = AnswerLog::find(place, attempt);
                QVERIFY(found == answer || (found.empty() && size < whole));
            }
        }
    }
};

SIGNALBOX_SUITE(AnswersTest)
#include "answers_test.moc"
