// Measures the inputs, and puts samples into the units of training.
#pragma once

#include <algorithm>

#include "buffer.hpp"
#include "rows.hpp"
#include "sparse.hpp"

namespace perceptron::kernels {

/// u = (x - centre) factor. A value with |u| > reach is wild, and is held at ±min(reach, wild).
/// With a `wild` of 0 it is left as it is.
template <class T>
struct Scaling {
    const T* centre;
    const T* factor;
    const T* reach;
    T wild;
};

template <class T>
PERCEPTRON_INLINE T scaled(T x, T centre, T factor, T reach, T wild) {
    const T u = (x - centre) * factor;
    return std::abs(u) > reach && wild > 0 && is_finite(x) ? std::copysign(std::min(reach, wild), u) : u;
}

/// The same holding of wild values, for a vector. NaN and infinity in x come out as NaN, so that the scores
/// still show them.
template <class T, class V>
PERCEPTRON_INLINE void tame(V& u, const V& x, const V& reach, T wild) {
    if constexpr (sizeof(V) == sizeof(T)) {
        if (std::abs(u) > reach) u = std::copysign(std::min(reach, wild), u);
    } else {
        // By the sign bit: GCC would merge the masks of several selects lane by lane.
        using Bits = Pack<Lane<T>, sizeof(V) / sizeof(T)>;
        const Bits sign = reinterpret_cast<Bits>(u) & std::numeric_limits<Lane<T>>::min();
        const V size = reinterpret_cast<V>(reinterpret_cast<Bits>(u) ^ sign);
        const V held = reach < wild ? reach : wild - V{};
        u = reinterpret_cast<V>(reinterpret_cast<Bits>(size > reach ? held : size) | sign);
    }
    watch<T>(u, x);
}

/// Copies rows into training units; or with a null centre, as they are.
struct Standardise {
    template <int Lanes, class T>
    PERCEPTRON_INLINE static void run(const T* const* from, Index rows, const Scaling<T>* given, Index length,
                                      T* to, Index to_stride) {
        using V = Pack<T, Lanes>;
        const Scaling<T> scaling = *given;
        for (Index r = 0; r < rows; ++r, to += to_stride) {
            const T* row = from[r];
            for (Index done = 0; done < length; done += Lanes) {
                const Index j = std::min(done, length - Lanes);
                V x;
                load(x, row + j);
                V u = x;
                if (scaling.centre != nullptr) {
                    V centre;
                    V factor;
                    V reach;
                    load(centre, scaling.centre + j);
                    load(factor, scaling.factor + j);
                    load(reach, scaling.reach + j);
                    u = (x - centre) * factor;
                    if (scaling.wild > 0) tame(u, x, reach, scaling.wild);
                }
                store(to + j, u);
            }
        }
    }
};

template <class T>
void standardise(const T* row, const Scaling<T>& scaling, Index length, T* to) {
    run<Standardise, T>(length, &row, Index{1}, &scaling, length, to, length);
}

/// The same for sparse rows. An input with a centre is never zero in training units, so every row lists
/// those.
template <class T>
class SparseScaling {
public:
    SparseScaling(const Scaling<T>& scaling, Index inputs) : inputs_(inputs), wild_(scaling.wild) {
        for (Index j = 0; j < inputs; ++j) {
            const bool centred = scaling.centre[j] != 0;
            inputs_[j] = {scaling.centre[j], scaling.factor[j], scaling.reach[j],
                          centred ? static_cast<int>(absent_.size()) : -1};
            if (!centred) continue;
            absent_.push_back(scaled(inputs_[j], 0));
            indices_.push_back(static_cast<int>(j));
        }
    }

    /// Valid until the next call, and not in the order of the inputs.
    SparseRow<T> operator()(const SparseRow<T>& x) {
        Index count = absent_.size();
        values_.resize(count + x.count);
        indices_.resize(count + x.count);
        std::copy_n(absent_.data(), count, values_.data());
        for (Index entry = 0; entry < x.count; ++entry) {
            if (x.ahead != nullptr) prefetch(inputs_.data() + x.ahead[entry]);
            const Input& input = inputs_[x.indices[entry]];
            const Index place = input.place >= 0 ? input.place : count;
            count += input.place >= 0 ? 0 : 1;
            values_[place] = scaled(input, x.values[entry]);
            indices_[place] = x.indices[entry];
        }
        return {values_.data(), indices_.data(), count, count <= x.count ? x.ahead : nullptr};
    }

private:
    struct Input {
        T centre;
        T factor;
        T reach;
        int place;  ///< in every row; or -1
    };

    T scaled(const Input& input, T x) const {
        return kernels::scaled(x, input.centre, input.factor, input.reach, wild_);
    }

    detail::Buffer<Input> inputs_;
    T wild_;
    detail::Buffer<T> absent_;
    detail::Buffer<T> values_;
    detail::Buffer<int> indices_;
};

/// What is added up of an input's distances d = (x - origin) unit. Those with |d| > fence are wild.
struct Total {
    enum : std::uint8_t {
        varied,   ///< how many are not 0
        logs,     ///< Σ log2 |d| over those, to within 0.05 each
        wild,     ///< how many are wild
        sum,      ///< Σ d, over the rest; NaN if any x is not finite
        squares,  ///< Σ d², over the rest
        largest,  ///< the greatest |d| of the rest
        count
    };
};

/// Takes in one value, or one vector of them.
template <class T, int Lanes>
PERCEPTRON_INLINE void add_distance(Pack<T, Lanes>* total, const Pack<T, Lanes>& x, const Pack<T, Lanes>& d,
                                    const Pack<T, Lanes>& fence) {
    using V = Pack<T, Lanes>;
    const V negative = -d;
    const V size = d > negative ? d : negative;
    V log;
    if constexpr (Vectorised<T>) {
        // The bits of a number, read as an integer, are nearly its logarithm.
        Pack<Lane<T>, Lanes> bits;
        std::memcpy(&bits, &size, sizeof bits);
        convert_lanes(log, bits);
        log = log * (T{1} / static_cast<T>(Lane<T>{1} << (std::numeric_limits<T>::digits - 1))) -
              (static_cast<T>(std::numeric_limits<T>::max_exponent) - T{1.043F});
    } else {
        log = size > 0 ? std::log2(size) : 0;
    }
    const V one = T{1} - V{};
    total[Total::varied] += size > V{} ? one : V{};
    total[Total::logs] += size > V{} ? log : V{};
    total[Total::wild] += size > fence ? one : V{};
    const V kept = size > fence ? V{} : d;
    const V kept_size = size > fence ? V{} : size;
    total[Total::sum] += kept;
    watch<T>(total[Total::sum], x);
    total[Total::squares] += kept * kept;
    total[Total::largest] = kept_size > total[Total::largest] ? kept_size : total[Total::largest];
}

template <class T>
struct Ruler {
    const T* origin;
    const T* unit;
    const T* fence;
};

/// Adds rows to `all[total * length + input]`, and meanwhile fetches the rows in `ahead`.
struct AddToTotals {
    template <int Lanes, class T>
    PERCEPTRON_INLINE static void run(const T* const* rows, const T* const* ahead, Index count, Index length,
                                      const Ruler<T>* ruler, T* all) {
        using V = Pack<T, Lanes>;
        for (Index done = 0; done < length; done += Lanes) {
            const Index j = std::min(done, length - Lanes);
            V origin;
            V unit;
            V fence;
            V total[Total::count] = {};
            load(origin, ruler->origin + j);
            load(unit, ruler->unit + j);
            load(fence, ruler->fence + j);
            for (Index r = 0; r < count; ++r) {
                V x;
                load(x, rows[r] + j);
                prefetch(ahead[r] + j);
                add_distance<T, Lanes>(total, x, (x - origin) * unit, fence);
            }
            PERCEPTRON_UNROLL
            for (int i = 0; i < Total::count; ++i) {
                V before;
                load(before, all + i * length + j);
                if (done != j) drop_overlap<T>(total[i], done - j);
                if (i == Total::largest) total[i] = before > total[i] ? before : total[i];
                if (i != Total::largest) total[i] += before;
                store(all + i * length + j, total[i]);
            }
        }
    }
};

template <class T>
void add_to_totals(const RowList<T>& rows, Index length, const Ruler<T>& ruler, T* all) {
    constexpr Index group = 16;
    for (Index i = 0; i < rows.count; i += group)
        run<AddToTotals, T>(length, rows.starts + i, rows.starts + i + group, std::min(group, rows.count - i),
                            length, &ruler, all);
}

/// An input's ruler and totals, side by side.
template <class T>
struct SparseTotals {
    T origin;
    T unit;
    T fence;
    T total[Total::count] = {};
    int stored = 0;

    PERCEPTRON_INLINE void add(T x) {
        ++stored;
        add_distance<T, 1>(total, x, (x - origin) * unit, fence);
    }
};

/// Adds the entries of the inputs from `begin` to `end`. Returns false unless the row's indices rise.
template <class T>
bool add_to_totals(const SparseRow<T>& x, Index begin, Index end, SparseTotals<T>* inputs) {
    bool rising = true;
    Index first = 0;
    Index last = 0;
    for (Index entry = 0; entry < x.count; ++entry) {
        rising &= entry == 0 || x.indices[entry - 1] < x.indices[entry];
        first += x.indices[entry] < begin ? 1 : 0;
        last += x.indices[entry] < end ? 1 : 0;
    }
    for (Index entry = first; entry < last && rising; ++entry) {
        if (x.ahead != nullptr) prefetch(inputs[x.ahead[entry]].total);
        inputs[x.indices[entry]].add(x.values[entry]);
    }
    return rising;
}

}  // namespace perceptron::kernels
