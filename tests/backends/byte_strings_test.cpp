#include "core/backends/byte_strings.h"
#include "core/backends/durable_file.h"
#include "core/backends/process.h"
#include "tests/backends/rig.h"
#include "tests/support/sshd.h"
#include "tests/support/suite.h"

#include <QJsonArray>
#include <QJsonDocument>

using namespace signalbox;
using namespace signalbox::test;
namespace fs = std::filesystem;

namespace {

/// QTemporaryDir cannot remove what it cannot name.
struct ByteScratch : Scratch {
    ~ByteScratch() {
        std::error_code ignored;
        fs::remove_all(path(), ignored);
    }
};

} // namespace

/// Paths and arguments that are not UTF-8.
class ByteStringsTest : public QObject {
    Q_OBJECT

    const std::string latin1_ = "r\xe9sum\xe9";

private Q_SLOTS:
    void anyBytesSurviveJson() {
        for (const std::string bytes : {"", "plain", "r\xe9sum\xe9", "é😀\xff😀\xf0\x9f\x98", "\xed\xb3\xa9",
                                        "\xc0\x80", "\xef\xbb\xbf-\xef\xbb\xbf\x80", "\xf0\x9f\x92\x80\x80"}) {
            const QByteArray json = QJsonDocument(QJsonArray{decodeBytes(bytes)}).toJson();
            QCOMPARE(encodeBytes(QJsonDocument::fromJson(json)[0].toString()), bytes);
        }
        QCOMPARE(decodeBytes("é😀"), "é😀");
    }

    void aProcessGetsTheBytesOfItsArguments() {
        QCOMPARE(runProcess({.argv = {"printf", "%s", latin1_}}).out, latin1_);
        const ByteScratch scratch;
        const fs::path log = scratch.path() / latin1_;
        startDetached({"/bin/echo", latin1_}, log);
        QVERIFY(eventually([&] { return readFile(log) == latin1_ + '\n'; }));
    }

    void aDurableWriteKeepsLinkAndPermissions() {
        const ByteScratch scratch;
        const fs::path file = scratch.path() / latin1_;
        writeDurably(file, "old");
        fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
        fs::create_symlink(file, scratch.path("link"));
        writeDurably(scratch.path("link"), "new");
        QCOMPARE(readFile(file), "new");
        QCOMPARE(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
        QCOMPARE(std::distance(fs::directory_iterator(scratch.path()), {}), 2);
    }

    void filesAndOutputTravelOverSsh() {
        REQUIRE_SSHD();
        const Sshd sshd;
        const ByteScratch scratch;
        Endpoint endpoint = sshd.endpoint("lab");
        endpoint.access.workdir = scratch.path("far") / latin1_;
        Rig rig(endpoint);
        rig.place.folder = scratch.path("run") / latin1_;
        rig.place.startFolder = scratch.path("start") / latin1_;
        fs::create_directories(rig.place.startFolder);
        writeDurably(rig.place.startFolder / latin1_, "inside");
        const Exited exited = rig.run(rig.prepare(
            {.command = "cat {files} | tee {outputs}", .files = {{.path = latin1_}}, .outputs = {latin1_ + ".out"}}));
        QCOMPARE(exited.message.c_str(), "");
        QCOMPARE(rig.output(exited.attempt), "inside");
        QCOMPARE(readFile(rig.place.startFolder / (latin1_ + ".out")), "inside");
        QVERIFY(fs::exists(scratch.path("far") / latin1_ / latin1_));
    }
};

SIGNALBOX_SUITE(ByteStringsTest)
#include "byte_strings_test.moc"
