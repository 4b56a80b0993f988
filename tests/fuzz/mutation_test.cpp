#include "core/model/random.h"
#include "tests/fuzz/targets.h"
#include "tests/support/suite.h"

using namespace signalbox;

/// Gives each parser damaged copies of sound inputs, the same ones in every run. It must take or refuse each properly.
class MutationTest : public QObject {
    Q_OBJECT

    std::vector<fuzz::Target> targets_;

    static void mutate(std::string& text, Random& random) {
        static const std::vector<std::string> insertions{"-1",   "nan", "1e999", "9e18", "0", ",", ";",     "|",
                                                         "\t",   "\n",  "\"",    "[",    "]", "{", "}",     ": ",
                                                         "\xff", "&a ", "*a",    "null", "=", "#", "1,234", "01/02/03"};
        const std::size_t at = random.below(text.size() + 1);
        const std::size_t length = 1 + random.below(8);
        switch (random.below(5)) {
        case 0:
            text.erase(at, length);
            break;
        case 1:
            text.insert(at, text.substr(random.below(text.size() + 1), length * 8));
            break;
        case 2:
            text.replace(at, 1, 1, static_cast<char>(random.bits()));
            break;
        default:
            text.replace(at, random.below(3), insertions[random.below(insertions.size())]);
        }
    }

    /// Empty if the parser behaved.
    static QString faultOn(const fuzz::Target& target, const std::string& input) {
        try {
            target.run(input);
            return {};
        } catch (const std::exception& error) {
            return QString("%1: %2, on: %3")
                .arg(target.name.c_str(), error.what(), QByteArray::fromStdString(input).toPercentEncoding(" ,:"));
        }
    }

private Q_SLOTS:
    void initTestCase() { targets_ = fuzz::allTargets(); }

    void soundInputsAreAccepted() {
        for (const fuzz::Target& target : targets_) {
            for (const std::string& seed : target.seeds) {
                QVERIFY2(target.run(seed), (target.name + ": " + seed).c_str());
            }
        }
    }

    void truncatedInputsAreHandled() {
        for (const fuzz::Target& target : targets_) {
            for (std::size_t length = 0; length < target.seeds.front().size(); ++length) {
                const QString fault = faultOn(target, target.seeds.front().substr(0, length));
                QVERIFY2(fault.isEmpty(), qPrintable(fault));
            }
        }
    }

    void damagedInputsAreHandled() {
        constexpr std::size_t rounds = 500;
        for (const fuzz::Target& target : targets_) {
            for (std::size_t round = 0; round < rounds; ++round) {
                Random random(round, Purpose::Noise);
                std::string input = target.seeds[round % target.seeds.size()];
                for (std::uint64_t edits = 1 + random.below(3); edits > 0; --edits) {
                    mutate(input, random);
                }
                const QString fault = faultOn(target, input);
                QVERIFY2(fault.isEmpty(), qPrintable(fault));
            }
        }
    }
};

SIGNALBOX_SUITE(MutationTest)
#include "mutation_test.moc"
