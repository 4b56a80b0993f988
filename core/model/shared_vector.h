#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <iterator>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

namespace signalbox {

/// Reads back values that were moved out of memory. Any thread may call it.
template <typename Value>
using ChunkLoader = std::function<std::vector<Value>()>;

/// A vector whose copies share its chunks: a copy costs a pointer for each chunk, and a write copies only a chunk that
/// another vector still holds. Copies may be read and destroyed on other threads while the original is written.
template <typename Value>
class SharedVector {
public:
    static constexpr std::size_t chunkSize = 256;

    class Iterator {
    public:
        using iterator_category = std::forward_iterator_tag;
        using difference_type = std::ptrdiff_t;
        using value_type = Value;

        Iterator() = default;
        Iterator(const SharedVector* owner, std::size_t index) : owner_(owner), index_(index) {}

        const Value& operator*() const { return (*owner_)[index_]; }
        Iterator& operator++() {
            ++index_;
            return *this;
        }
        Iterator operator++(int) { return {owner_, index_++}; }
        bool operator==(const Iterator&) const = default;

    private:
        const SharedVector* owner_ = nullptr;
        std::size_t index_ = 0;
    };

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    [[nodiscard]] const Value& operator[](std::size_t index) const {
        return chunks_[index / chunkSize].read()[index % chunkSize];
    }
    [[nodiscard]] const Value& back() const { return (*this)[size_ - 1]; }
    [[nodiscard]] Iterator begin() const { return {this, 0}; }
    [[nodiscard]] Iterator end() const { return {this, size_}; }

    /// The index of the first value for which `before` is false. Those for which it is true must all come first.
    template <typename Predicate>
    [[nodiscard]] std::size_t partitionPoint(Predicate before, std::size_t from = 0) const {
        for (std::size_t to = size_; from < to;) {
            const std::size_t middle = from + (to - from) / 2;
            if (before((*this)[middle])) {
                from = middle + 1;
            } else {
                to = middle;
            }
        }
        return from;
    }

    /// False only if the two vectors share the chunk that holds `index`.
    [[nodiscard]] bool mayDiffer(const SharedVector& other, std::size_t index) const {
        return index >= other.size_ || !chunks_[index / chunkSize].isSame(other.chunks_[index / chunkSize]);
    }

    /// The reference is good until this vector is next copied or grows.
    Value& edit(std::size_t index) { return chunks_[index / chunkSize].write()[index % chunkSize]; }

    template <typename... Parts>
    Value& append(Parts&&... parts) {
        if (size_ % chunkSize == 0) {
            chunks_.emplace_back().write().reserve(size_ == 0 ? 0 : chunkSize);
        }
        ++size_;
        return chunks_.back().write().emplace_back(std::forward<Parts>(parts)...);
    }

    /// Appends default values. Whole chunks of them take no memory until they are written.
    void growTo(std::size_t count) {
        while (size_ < count && size_ % chunkSize != 0) {
            append();
        }
        for (; size_ + chunkSize <= count; size_ += chunkSize) {
            chunks_.push_back(blank());
        }
        while (size_ < count) {
            append();
        }
    }

    /// Frees a full chunk; its values read as defaults from then on.
    void forgetChunk(std::size_t chunk) { chunks_[chunk] = blank(); }

    /// Offers each full chunk to `store`, which returns a loader for it, or an empty one to leave it in memory. A chunk
    /// that was stored comes back whenever it is read, and leaves again once two calls of this find it unused. No value
    /// changes, but references into this vector become invalid; those into its copies stay valid.
    template <typename Store>
    void spill(Store store) {
        for (Chunk& chunk : std::span(chunks_).first(size_ / chunkSize)) {
            chunk.spill(store);
        }
    }

private:
    /// Counts its holders itself, because shared_ptr::use_count() does not order the last reader before the writer.
    class Chunk {
    public:
        explicit Chunk(std::vector<Value> values = {}) : block_(new Block{std::move(values)}) {}
        Chunk(const Chunk& other) : block_(other.block_) { block_->holders.fetch_add(1, std::memory_order_relaxed); }
        Chunk(Chunk&& other) noexcept : block_(std::exchange(other.block_, nullptr)) {}
        Chunk& operator=(Chunk other) noexcept {
            std::swap(block_, other.block_);
            return *this;
        }
        ~Chunk() {
            if (block_ != nullptr && block_->holders.fetch_sub(1, std::memory_order_acq_rel) == 1) {
                delete block_;
            }
        }

        [[nodiscard]] const std::vector<Value>& read() const {
            if (block_->loader) [[unlikely]] {
                load();
            }
            return block_->values;
        }
        std::vector<Value>& write() {
            if (block_->holders.load(std::memory_order_acquire) != 1 || block_->loader) [[unlikely]] {
                detach();
            }
            return block_->values;
        }
        [[nodiscard]] bool isSame(const Chunk& other) const {
            return block_ == other.block_ || (block_->loader && block_->loader == other.block_->loader);
        }

        template <typename Store>
        void spill(Store& store) {
            if (!block_->loader) {
                if (ChunkLoader<Value> loader = store(std::span<const Value>(block_->values))) {
                    unload(std::make_shared<const ChunkLoader<Value>>(std::move(loader)));
                }
            } else if (block_->use.load(std::memory_order_relaxed) != Use::Never &&
                       block_->use.exchange(Use::Earlier, std::memory_order_relaxed) == Use::Earlier) {
                unload(block_->loader);
            }
        }

    private:
        void unload(std::shared_ptr<const ChunkLoader<Value>> loader) {
            *this = Chunk();
            block_->loader = std::move(loader);
        }

        [[gnu::noinline]] void load() const {
            std::call_once(block_->loaded, [this] { block_->values = (*block_->loader)(); });
            block_->use.store(Use::Lately, std::memory_order_relaxed);
        }

        [[gnu::noinline]] void detach() {
            std::vector<Value> values;
            values.reserve(read().capacity());
            values.assign(block_->values.begin(), block_->values.end());
            *this = Chunk(std::move(values));
        }

        enum class Use : std::uint8_t { Never, Earlier, Lately };
        struct Block {
            std::vector<Value> values;
            std::atomic<std::size_t> holders{1};
            std::shared_ptr<const ChunkLoader<Value>> loader; ///< If set, `values` are filled by the first read.
            std::once_flag loaded;
            std::atomic<Use> use{Use::Never};
        };
        Block* block_;
    };

    static const Chunk& blank() {
        static const Chunk chunk{std::vector<Value>(chunkSize)};
        return chunk;
    }

    std::vector<Chunk> chunks_;
    std::size_t size_ = 0;
};

} // namespace signalbox
