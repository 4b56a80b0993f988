#include "core/store/archive.h"

#include "core/model/errors.h"

#include <zstd.h>

#include <memory>

namespace signalbox::archive {
namespace {

/// Higher levels save a tenth of the space for several times the time.
constexpr int compressionLevel = 1;
/// Ten million tasks take about a tenth of this.
constexpr std::uint64_t largestBlob = std::uint64_t{4} << 30U;

} // namespace

void refuseDamaged() {
    throw InputError("the session is damaged: part of a run cannot be read", "Restore it from a copy.");
}

void refuseNewer() {
    throw InputError("part of the session was written by a newer Signalbox", "Open it with that version.");
}

std::string compress(std::string_view bytes) {
    const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
    if (!context) {
        throw std::bad_alloc();
    }
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, compressionLevel);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
    std::string blob(1 + ZSTD_compressBound(bytes.size()), static_cast<char>(blobVersion));
    const std::size_t size = ZSTD_compress2(context.get(), &blob[1], blob.size() - 1, bytes.data(), bytes.size());
    if (ZSTD_isError(size) != 0) {
        throw EnvironmentError(std::string("Cannot compress part of the session: ") + ZSTD_getErrorName(size) + ".");
    }
    return blob.substr(0, 1 + size);
}

Decoder::Decoder(std::string_view blob) {
    if (blob.empty()) {
        refuseDamaged();
    }
    version = static_cast<std::uint8_t>(blob.front());
    if (version > blobVersion) {
        refuseNewer();
    }
    blob.remove_prefix(1);
    const std::uint64_t size = ZSTD_getFrameContentSize(blob.data(), blob.size());
    if (size > largestBlob) {
        refuseDamaged();
    }
    bytes_.resize(size);
    if (ZSTD_decompress(bytes_.data(), bytes_.size(), blob.data(), blob.size()) != size) {
        refuseDamaged();
    }
}

std::uint64_t Decoder::getWhole() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        const std::uint64_t byte = getByte();
        value |= (byte & 0x7FU) << shift;
        if (byte < 0x80) {
            return value;
        }
    }
    refuseDamaged();
}

} // namespace signalbox::archive
