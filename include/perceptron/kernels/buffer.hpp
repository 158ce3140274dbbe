// Working memory for the kernels.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

#if defined(__linux__)
#include <sys/mman.h>
#endif

#include "dispatch.hpp"

namespace perceptron::detail {

/// For memory that is about to be written: touching it a small page at a time costs more than an epoch does.
inline void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#if defined(MADV_HUGEPAGE)
    constexpr std::size_t page = std::size_t{1} << 21U;
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % page;
    if (bytes >= 2 * page)
        madvise(static_cast<char*>(memory) + skipped, (bytes - skipped) / page * page, MADV_HUGEPAGE);
#endif
}

/// The bytes behind a `Buffer`. It is not a template, so that it is compiled once and not for every type.
class Bytes {
public:
    Bytes() = default;
    Bytes(const Bytes& other) { *this = other; }
    Bytes(Bytes&& other) noexcept { swap(other); }
    PERCEPTRON_NOINLINE ~Bytes() { ::operator delete(block_); }

    PERCEPTRON_NOINLINE Bytes& operator=(const Bytes& other) {
        if (this == &other) return *this;
        resize(other.size_);
        if (size_ > 0) std::memcpy(data_, other.data_, size_);
        return *this;
    }

    Bytes& operator=(Bytes&& other) noexcept {
        swap(other);
        return *this;
    }

    void* data() const { return data_; }
    std::size_t size() const { return size_; }
    std::size_t capacity() const { return capacity_; }

    PERCEPTRON_INLINE void resize(std::size_t size) {
        if (size > capacity_) reserve(std::max(size, 2 * size_));
        size_ = size;
    }

    PERCEPTRON_NOINLINE void reserve(std::size_t capacity) {
        if (capacity <= capacity_) return;
        // Aligned by hand: the heap's own way is several times slower, which one row's call would feel.
        std::size_t room = capacity + kernels::widest_bytes;
        void* const block = ::operator new(room);
        void* larger = block;
        std::align(kernels::widest_bytes, capacity, larger, room);
        prefer_huge_pages(larger, capacity);
        if (size_ > 0) std::memcpy(larger, data_, size_);
        ::operator delete(std::exchange(block_, block));
        data_ = larger;
        capacity_ = capacity;
    }

private:
    void swap(Bytes& other) noexcept {
        std::swap(block_, other.block_);
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        std::swap(capacity_, other.capacity_);
    }

    void* block_ = nullptr;
    void* data_ = nullptr;  ///< within it
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

/// A row length rounded up so that rows start on vector boundaries.
template <class T>
Index in_whole_vectors(Index length) {
    constexpr Index lanes = kernels::widest_bytes / Index{sizeof(T)};
    return (length + lanes - 1) / lanes * lanes;
}

/// The same, unless that wastes too much.
template <class T>
Index padded(Index length) {
    return length < in_whole_vectors<T>(1) ? length : in_whole_vectors<T>(length);
}

/// Like `std::vector`, but aligned so that no vector load straddles two cache lines, and indexed by `Index`.
/// New values are left unset, unless `zeros` makes them.
template <class T>
    requires std::is_trivially_copyable_v<T>
class Buffer {
public:
    Buffer() = default;
    explicit Buffer(Index count) { resize(count); }

    static Buffer zeros(Index count) {
        Buffer buffer(count);
        if (count > 0) std::memset(buffer.bytes_.data(), 0, buffer.bytes_.size());
        return buffer;
    }

    T* data() { return static_cast<T*>(bytes_.data()); }
    const T* data() const { return static_cast<const T*>(bytes_.data()); }
    T* begin() { return data(); }
    T* end() { return data() + size(); }
    const T* begin() const { return data(); }
    const T* end() const { return data() + size(); }
    T& operator[](Index i) { return data()[i]; }
    const T& operator[](Index i) const { return data()[i]; }
    Index size() const { return static_cast<Index>(bytes_.size() / sizeof(T)); }
    Index capacity() const { return static_cast<Index>(bytes_.capacity() / sizeof(T)); }
    bool empty() const { return bytes_.size() == 0; }
    void resize(Index count) { bytes_.resize(extent(count) * sizeof(T)); }
    void reserve(Index count) { bytes_.reserve(extent(count) * sizeof(T)); }

    void push_back(T value) {
        resize(size() + 1);
        data()[size() - 1] = value;
    }

private:
    Bytes bytes_;
};

}  // namespace perceptron::detail
