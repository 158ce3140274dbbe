// Weights of which most are zero, and take no memory.
#pragma once

#include <span>
#include <vector>

#include "buffer.hpp"
#include "fail.hpp"
#include "sparse.hpp"
#include "stack.hpp"

namespace perceptron::kernels {

/// sums += Σ value · its row, for rows of whole vectors. A row is read from end to end, as the caches like
/// it.
struct AddRows {
    template <int Lanes>
    PERCEPTRON_INLINE static void run(const float* rows, Index stride, SparseRow<float> x, float* sums) {
        constexpr int together = 4;
        for (Index entry = 0; entry < x.count; entry += together) {
            const float* from[together];
            const float* later[together];
            float by[together];
            PERCEPTRON_UNROLL
            for (int i = 0; i < together; ++i) {
                from[i] = rows + x.indices[std::min(entry + i, x.count - 1)] * stride;
                later[i] = rows + x.indices[std::min(entry + i + 2 * together, x.count - 1)] * stride;
                by[i] = entry + i < x.count ? x.values[entry + i] : 0;
            }
            for (Index at = 0; at < stride; at += Lanes) {
                Pack<float, Lanes> sum;
                load(sum, sums + at);
                PERCEPTRON_UNROLL
                for (int i = 0; i < together; ++i) {
                    Pack<float, Lanes> weights;
                    load(weights, from[i] + at);
                    prefetch(later[i] + at);
                    sum += by[i] * weights;
                }
                store(sums + at, sum);
            }
        }
    }
};

/// An input lists the few neurons that have a weight on it. Once they are many it gets a full row, for the
/// vector loop. With few neurons every input has one from the start.
class SparseWeights {
public:
    /// One neuron, for a row to add itself to (see `Neuron`).
    template <bool Trial>
    struct Adder {
        SparseWeights& all;
        int neuron;

        Adder<true> trial() const { return {all, neuron}; }
        bool add_to_bias(float step, float value) const { return add_one(all.bias_[neuron], step * value); }
        bool add(Index input, float step, float value) const {
            return add_one(all.at(input, neuron), step * value);
        }

        /// w += step x.
        bool add(float step, const SparseRow<float>& x) const {
            bool fits = true;
            for (Index entry = 0; entry < x.count; ++entry)
                fits &= add(x.indices[entry], step, x.values[entry]);
            return fits;
        }

        static bool add_one(float& to, float change) {
            if (!Trial) to += change;
            return !Trial || is_finite(to + change);
        }
    };

    SparseWeights(Index neurons, Index inputs)
        : neurons_(neurons),
          stride_(detail::padded<float>(neurons)),
          bias_(detail::Buffer<float>::zeros(neurons)) {
        if (listing()) full_.reserve(std::min(inputs * stride_, Index{1} << 24));
        widen(inputs);
    }

    Index neurons() const { return neurons_; }
    Index inputs() const { return inputs_; }
    std::span<float> bias() { return {bias_.data(), detail::extent(neurons_)}; }
    std::span<const float> bias() const { return {bias_.data(), detail::extent(neurons_)}; }
    /// Of visiting all of them.
    double work() const { return 64 * static_cast<double>(full_.size() + entries_.size()); }
    const SparseWeights& view() const { return *this; }
    Adder<false> neuron(Index k) { return {*this, static_cast<int>(k)}; }

    /// The new inputs have no weights.
    void widen(Index inputs) {
        listing() ? append_zeros(lists_, inputs - inputs_)
                  : append_zeros(full_, (inputs - inputs_) * stride_);
        inputs_ = inputs;
    }

    /// Makes room for the weight, if it has none. Valid until the next call.
    PERCEPTRON_INLINE float& at(Index input, int neuron) {
        if (float* const weight = within_room(input, neuron)) return *weight;
        grow(lists_[input], neuron);
        return *within_room(input, neuron);
    }

    /// For a weight that has no room yet.
    struct Addition {
        int input;
        int neuron;
        float amount;
    };

    /// Neuron `up` gains step x, and `down` loses it. What needs more room goes to `left`, so threads may
    /// call it at once for different inputs.
    void move(const SparseRow<float> x, int up, int down, float step, std::vector<Addition>& left) {
        if (!listing()) {
            float* const all = full_.data();
            for (Index entry = 0, stride = stride_; entry < x.count; ++entry) {
                all[x.indices[entry] * stride + up] += step * x.values[entry];
                all[x.indices[entry] * stride + down] -= step * x.values[entry];
            }
            return;
        }
        fetch_lists(x);
        for (Index entry = 0; entry < x.count; ++entry) {
            const List list = lists_[x.indices[entry]];
            const bool is_full = list.count == full;
            const void* const from = is_full ? static_cast<const void*>(full_.data()) : entries_.data();
            for (const int neuron : {up, down})
                prefetch(past(
                    from, detail::extent(is_full ? list.start * stride_ + neuron : 2 * Index{list.start}) *
                              sizeof(float)));
        }
        for (Index entry = 0; entry < x.count; ++entry) {
            const auto add = [&](int neuron, float amount) PERCEPTRON_INLINE_LAMBDA {
                float* const weight = within_room(x.indices[entry], neuron);
                weight != nullptr ? void(*weight += amount)
                                  : left.push_back({x.indices[entry], neuron, amount});
            };
            add(up, step * x.values[entry]);
            add(down, -step * x.values[entry]);
        }
    }

    /// Calls `visit(neuron, weight)` for an input's weights that are not zero, in any order.
    template <class Visit>
    void for_each(Index input, Visit visit) const {
        const List list = listing() ? lists_[input] : List{static_cast<int>(input), full};
        for (int k = 0; list.count == full && k < neurons_; ++k) {
            if (const float weight = full_[list.start * stride_ + k]; weight != 0) visit(k, weight);
        }
        for (int i = list.start; i < list.start + list.count; ++i) {
            if (entries_[i].weight != 0) visit(entries_[i].neuron, entries_[i].weight);
        }
    }

    /// scores = W x + bias. Returns false on overflow.
    bool score(const SparseRow<float>& x, float* scores) const {
        const Neurons<float> rows{full_.data(), bias_.data(), neurons_, inputs_, 1, stride_};
        if (!listing()) return score_sparse(rows, x, scores);
        return on_stack<float, Eigen::Dynamic>(
            3 * (x.count + 1) + stride_, [&](Room<float> room) { return score_listed(x, room, scores); });
    }

private:
    static constexpr int full = -1;
    static constexpr int together = 4;

    struct List {
        int start;  ///< among the entries; or the number of its full row
        std::int16_t count;
        std::int16_t room = 0;
    };

    struct Entry {
        int neuron;
        float weight;
    };

    bool listing() const { return neurons_ > 16; }

    bool score_listed(const SparseRow<float>& x, Room<float> room, float* scores) const {
        // Which kind an input is cannot be foreseen, so the two are parted without a branch.
        float* const sums = room.take(stride_).data();
        float* const values = room.take(x.count + 1).data();
        int* const places = room.take<int>(x.count + 1).data();
        int* const listed = room.take<int>(x.count + 1).data();
        fetch_lists(x);
        Index fulls = 0;
        Index lists = 0;
        for (int entry = 0; entry < x.count; ++entry) {
            const List list = lists_[x.indices[entry]];
            places[fulls] = list.start;
            values[fulls] = x.values[entry];
            listed[lists] = entry;
            prefetch(past(entries_.data(), detail::extent(list.count > 0 ? list.start : 0) * sizeof(Entry)));
            fulls += list.count == full ? 1 : 0;
            lists += list.count > 0 ? 1 : 0;
        }
        std::fill(std::copy_n(bias_.data(), neurons_, sums), sums + stride_, 0.0F);
        run<AddRows, float>(stride_, full_.data(), stride_, SparseRow<float>{values, places, fulls}, sums);
        std::copy_n(sums, neurons_, scores);
        for (const int entry : std::span(listed, detail::extent(lists))) {
            const List list = lists_[x.indices[entry]];
            const float value = x.values[entry];
            // The room that a list has to spare holds weights of zero.
            for (int first = list.start; first < list.start + list.count; first += together) {
                PERCEPTRON_UNROLL
                for (int i = 0; i < together; ++i)
                    scores[entries_[first + i].neuron] += value * entries_[first + i].weight;
            }
        }
        return std::all_of(scores, scores + neurons_, [](float score) { return is_finite(score); });
    }

    /// The weight, which may be new; or null if its list has no room for it.
    PERCEPTRON_INLINE float* within_room(Index input, int neuron) {
        if (!listing()) return &full_[input * stride_ + neuron];
        const List list = lists_[input];
        if (list.count == full) return &full_[list.start * stride_ + neuron];
        for (Entry& entry : std::span(entries_.data() + list.start, detail::extent(list.count))) {
            if (entry.neuron == neuron) return &entry.weight;
        }
        if (list.count == list.room) return nullptr;
        Entry& entry = entries_[list.start + lists_[input].count++];
        entry.neuron = neuron;
        return &entry.weight;
    }

    void fetch_lists(const SparseRow<float>& x) const {
        for (Index entry = 0; entry < x.count; ++entry) prefetch(&lists_[x.indices[entry]]);
    }

    template <class T>
    static void append_zeros(detail::Buffer<T>& buffer, Index count) {
        buffer.resize(buffer.size() + count);
        std::fill(buffer.end() - count, buffer.end(), T{});
    }

    /// A list's room doubles, until it would take an eighth of a full row.
    PERCEPTRON_NOINLINE void grow(List& list, int neuron) {
        const List old = list;
        const int room = std::max(2 * old.room, together);
        if (room > std::max<Index>(neurons_ / 16, together)) {
            append_zeros(full_, stride_);
            list = {static_cast<int>(full_.size() / stride_ - 1), full};
            float* const row = full_.end() - stride_;
            for (int i = old.start; i < old.start + old.count; ++i)
                row[entries_[i].neuron] = entries_[i].weight;
            return;
        }
        if (entries_.size() + room > std::numeric_limits<int>::max())
            detail::fail("the weights are too many to hold");
        list = {static_cast<int>(entries_.size()), old.count, static_cast<std::int16_t>(room)};
        // Each spare entry names another neuron, or their sums would wait for one another.
        for (int i = 0; i < room; ++i)
            entries_.push_back(i < old.count ? entries_[old.start + i]
                                             : Entry{(neuron + i) % static_cast<int>(neurons_), 0});
    }

    Index neurons_;
    Index inputs_ = 0;
    Index stride_;
    detail::Buffer<float> bias_;
    detail::Buffer<float> full_;
    detail::Buffer<List> lists_;
    detail::Buffer<Entry> entries_;
};

}  // namespace perceptron::kernels
