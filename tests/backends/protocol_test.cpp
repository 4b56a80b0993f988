#include "core/agent/devices.h"
#include "core/agent/journal.h"
#include "core/model/random.h"
#include "tests/support/files.h"
#include "tests/support/suite.h"

class ProtocolTest : public QObject {
    Q_OBJECT

    using Message = signalbox::agent::Message;
    using Journal = signalbox::agent::Journal;
    using Random = signalbox::Random;

    static std::string anyBytes(Random& random) {
        std::string bytes(random.below(200), '\0');
        std::ranges::generate(bytes, [&] { return static_cast<char>(random.bits()); });
        return bytes;
    }

    static Message anyMessage(Random& random) {
        using namespace signalbox::agent;
        const Key key{static_cast<std::uint32_t>(random.bits()), static_cast<std::uint32_t>(random.below(4)), 0};
        const std::uint64_t number = random.bits() >> random.below(64);
        const Message choices[] = {
            signalbox::agent::Launch{
                .key = key, .script = anyBytes(random), .env = {anyBytes(random), ""}, .limitMicros = number},
            Ended{.key = key, .cause = Cause::Lost, .runMicros = number, .text = anyBytes(random)},
            Chunk{key, JobFile::Err, anyBytes(random)},
            Beat{.memory = number},
            Finish{},
        };
        return choices[random.below(std::size(choices))];
    }

    static std::string encoded(const Message& message) {
        std::string bytes;
        appendFrame(bytes, message);
        return bytes;
    }

    /// Feeds the stream in random pieces, and encodes what comes out.
    static std::string reread(std::string_view stream, Random& random) {
        signalbox::agent::FrameReader reader;
        std::string again;
        while (!stream.empty()) {
            const std::size_t piece = std::min<std::size_t>(stream.size(), 1 + random.below(90));
            reader.feed(stream.substr(0, piece));
            stream.remove_prefix(piece);
            while (const std::optional<Message> message = reader.next()) {
                again += encoded(*message);
            }
        }
        return again;
    }

private Q_SLOTS:
    void keepsTheBytesOfVersionOne() {
        using namespace signalbox::agent;
        QCOMPARE(QByteArray::fromStdString(encoded(Hello{})).toHex(), "050000000001c0843d");
        QCOMPARE(QByteArray::fromStdString(encoded(Ended{.key = {300, 2}, .status = 3, .text = "no"})).toHex(),
                 "0f00000004ac02020000000300000000026e6f");
    }

    void readsAnyStreamInAnyPieces() {
        for (std::uint64_t seed = 0; seed < 300; ++seed) {
            Random random(seed, signalbox::Purpose::Workload);
            std::string stream;
            for (int count = 0; count < 8; ++count) {
                stream += encoded(anyMessage(random));
            }
            QCOMPARE(reread(stream, random), stream);
        }
    }

    void refusesDamageOrReadsItConsistently() {
        int refused = 0;
        for (std::uint64_t seed = 0; seed < 5000; ++seed) {
            Random random(seed, signalbox::Purpose::Workload);
            std::string stream = encoded(anyMessage(random)) + encoded(anyMessage(random));
            for (int count = 0; count < 3; ++count) {
                stream[random.below(stream.size())] = static_cast<char>(random.bits());
            }
            std::string once;
            try {
                once = reread(stream, random);
            } catch (const signalbox::agent::ProtocolError&) {
                ++refused;
            }
            QCOMPARE(reread(once, random), once);
        }
        QVERIFY(refused > 100);
    }

    void skipsWhatALaterReleaseAdds() {
        Random random(1, signalbox::Purpose::Workload);
        const std::string known = encoded(signalbox::agent::Stop{{1, 2, 3}, 4});
        std::string longer = known + "\x07";
        ++longer[0];
        QCOMPARE(reread(std::string("\x02\0\0\0\x7f\x01", 6) + longer, random), known);
    }

    void journalVouchesOnlyForWhatItKnows() {
        using namespace signalbox::agent;
        const signalbox::test::Scratch scratch;
        const auto file = scratch.path("journal");
        std::string identity;
        {
            Journal journal(file, "boot 1");
            identity = journal.identity();
            journal.accept({1, 1});
            journal.accept({2, 1});
            journal.end({.key = {1, 1}, .status = 7});
        }
        {
            Journal journal(file, "boot 1");
            QCOMPARE(journal.identity(), identity);
            QCOMPARE(std::get<Ended>(journal.status({1, 1})).status, 7U);
            QCOMPARE(std::get<Ended>(journal.status({2, 1})).cause, Cause::Lost);
            QVERIFY(std::holds_alternative<Unknown>(journal.status({3, 1})));
            QVERIFY(journal.close());
        }
        QCOMPARE(Journal(file, "boot 2").identity(), identity);
        // That one was not closed, so a power cut may have taken records with it.
        QVERIFY(Journal(file, "boot 3").identity() != identity);
    }

    void journalOpensAtEveryTruncation() {
        using namespace signalbox::agent;
        const signalbox::test::Scratch scratch;
        Journal whole(scratch.path("whole"), "boot");
        whole.accept({1, 1});
        whole.end({.key = {1, 1}, .status = 7});
        const std::string bytes = signalbox::test::readFile(scratch.path("whole"));
        for (std::size_t size = 0; size < bytes.size(); size += 3) {
            const Journal cut(scratch.write("cut", bytes.substr(0, size) + "junk"), "boot");
            QVERIFY(cut.identity() != whole.identity());
            const Message status = cut.status({1, 1});
            QVERIFY(std::holds_alternative<Unknown>(status) || std::get<Ended>(status).cause == Cause::Lost);
        }
    }

    void journalFindsEveryEndOnDisk() {
        using namespace signalbox::agent;
        const signalbox::test::Scratch scratch;
        std::vector<Key> keys;
        Random random(1, signalbox::Purpose::Workload);
        std::optional<Journal> journal(std::in_place, scratch.path("journal"), "boot");
        for (int round = 0; round < 500; ++round) {
            const auto below = [&](std::uint64_t bound) { return static_cast<std::uint32_t>(random.below(bound)); };
            const Key key{below(100), 1 + below(3), below(2)};
            const bool fresh = std::ranges::find(keys, key) == keys.end();
            QCOMPARE(std::holds_alternative<Unknown>(journal->status(key)), fresh);
            if (fresh) {
                keys.push_back(key);
                journal->accept(key);
                journal->end({.key = key, .text = key.name() + std::string(200, ' ')});
            }
        }
        journal.emplace(scratch.path("journal"), "boot");
        for (const Key key : keys) {
            QVERIFY(std::get<Ended>(journal->status(key)).text.starts_with(key.name() + ' '));
        }
        // Nothing is answered from memory, and what cannot be read is not taken for a job that never ran.
        std::filesystem::resize_file(scratch.path("journal"), 0);
        QCOMPARE(std::get<Ended>(journal->status(keys.back())).cause, Cause::Lost);
    }

    void sharesOutGpus() {
        signalbox::agent::DevicePool pool;
        const auto claim = [&](std::uint32_t task, std::uint64_t milliGpus, std::uint32_t team = 0) {
            return pool.claim(
                {.key = {task, 1}, .devices = {"4", "5", "6", "7"}, .milliGpus = milliGpus, .team = team});
        };
        QCOMPARE(claim(1, 0), "");
        QCOMPARE(claim(2, 500), "4");
        QCOMPARE(claim(3, 2000, 9), "5,6");
        QCOMPARE(claim(4, 2000, 9), "5,6");
        QCOMPARE(claim(5, 500), "4");
        pool.release({3, 1});
        QCOMPARE(claim(6, 1000), "7");
        pool.release({4, 1});
        QCOMPARE(claim(7, 1000), "5");
    }
};

SIGNALBOX_SUITE(ProtocolTest)
#include "protocol_test.moc"
