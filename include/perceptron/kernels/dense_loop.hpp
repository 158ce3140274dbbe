// Faster ways to present dense rows than one at a time. They ask the caller for each step, and take it.
#pragma once

#include <array>
#include <span>

#include "elementwise.hpp"
#include "largest.hpp"
#include "scaling.hpp"
#include "scorer.hpp"
#include "sweep.hpp"

namespace perceptron::kernels {

template <class T>
class DenseLoop {
public:
    static constexpr Index most_rows = 16;  ///< that are scored together

    /// Weights must be padded with zeros to this.
    static Index stride_for(Index inputs) { return (inputs + lanes - 1) / lanes * lanes; }

    /// A null `scaling.centre` leaves the rows as they are.
    DenseLoop(Index neurons, Index inputs, const Scaling<T>& scaling)
        : scaling_(scaling),
          stride_(stride_for(inputs)),
          short_(stride_ * Index{sizeof(T)} <= 1536),
          block_(short_ ? std::max<Index>(1, 8192 / (most_rows * stride_ * Index{sizeof(T)})) * most_rows
                        : rows_together<T>(neurons, inputs)),
          scores_(2 * most_rows * (neurons + 1)) {}

    /// Presents the rows, whose `labels` can be read up to 16 past the end.
    ///
    /// `step(row, round, label, rival, own score, rival's score, squared_norm)` is asked about every row that
    /// leads by `limit` or less, and perhaps others; `squared_norm()` gives ‖x‖². `plain(row, values)` gets
    /// the rows that are left to the caller: long rows with few neurons, and those whose scores are not
    /// finite.
    ///
    /// With `leads`, a few rows at a time are judged by the same weights, and each lead is written there.
    /// Each of the best few `rivals` then gets a round of its own.
    /// Otherwise the result is that of one row at a time.
    template <class Step, class Plain>
    void present(const Learner<T>& learner, const RowList<T>& rows, const int* labels, T limit, float* leads,
                 int rivals, Step step, Plain plain) {
        const Neurons<T> neurons = learner.view();
        const Index size = leads != nullptr && short_ ? most_rows : block_;
        const Index lookahead = rows_ahead<T>(neurons.inputs, size);
        for (Index first = 0; first < rows.count; first += size) {
            Block<T> block{learner,
                           rows.starts + first,
                           rows.starts + first + lookahead,
                           labels + first,
                           first,
                           std::min(size, rows.count - first),
                           limit,
                           scores_.data()};
            const Index length = stage(block) ? stride_ : neurons.inputs;
            // A row seldom starts where a cache line does, and the kernels fetch whole vectors only.
            for (Index i = 0; leads != nullptr && i < block.count; ++i)
                prefetch(block.ahead[i] + neurons.inputs - 1);
            Index done = 0;
            if (leads != nullptr) {
                done = skim(block, length, leads + first, rivals, step);
            } else if (short_) {
                done = run_wide<Sweep<T>, T>(lanes, &block, &step);
            } else if (neurons.count > 4) {
                done = patch(block, step);
            }
            for (Index i = done; i < block.count; ++i) {
                if (rows.scattered) prefetch(block.ahead[i], neurons.inputs);
                plain(first + i, std::span<const T>(block.rows[i], detail::extent(neurons.inputs)));
            }
        }
    }

private:
    static constexpr Index lanes = widest_bytes / sizeof(T);

    /// Copies the block into training units, side by side and padded. Returns false if it needs neither.
    bool stage(Block<T>& block) {
        if (scaling_.centre == nullptr && !short_) return false;
        if (staged_.empty()) {
            staged_ = detail::Buffer<T>::zeros(block_ * stride_);
            staged_rows_.resize(block_ + tile_rows);
            for (Index i = 0; i < staged_rows_.size(); ++i)
                staged_rows_[i] = &staged_[std::min(i, block_ - 1) * stride_];
        }
        const Index inputs = block.learner.inputs;
        run<Standardise, T>(inputs, block.rows, block.count, &scaling_, inputs, staged_.data(), stride_);
        block.rows = staged_rows_.data();
        return true;
    }

    /// For long rows: the method of `Sweep`, on fewer samples and with the scores side by side.
    template <class Step>
    Index patch(const Block<T>& block, Step& step_for) {
        const Neurons<T> neurons = block.learner.view();
        T* by_neuron = block.scores + block_ * neurons.count;
        score_rows(neurons, block.rows, block.ahead, block.count, by_neuron, block_);
        transpose(by_neuron, block_, neurons.count, block.count, block.scores, neurons.count);
        for (Index i = 0; i < block.count; ++i) {
            T* scores = block.scores + i * neurons.count;
            if (!all_finite(scores, neurons.count)) return i;
            const int label = block.labels[i];
            const auto rival = static_cast<int>(largest(scores, neurons.count, label));
            const T* row = block.rows[i];
            const T step = step_for(block.first + i, 0, label, rival, scores[label], scores[rival],
                                    [&] { return squared_norm(row, neurons.inputs); });
            if (step == 0) continue;
            block.learner.move(block.first + i, label, rival, step,
                               [&](T* to, T by) { add_scaled_row(to, by, row, neurons.inputs); });
            const Index later = block.count - i - 1;
            const T one = 1;
            std::array<T, most_rows> products{};
            score_rows<T>({row, &one, 1, neurons.inputs, 0}, block.rows + i + 1, block.ahead, later,
                          products.data(), 0);
            for (Index j = 0; j < later; ++j) {
                scores += neurons.count;
                scores[label] += step * products[detail::extent(j)];
                scores[rival] -= step * products[detail::extent(j)];
            }
        }
        return block.count;
    }

    /// Scores the block once, and makes all the corrections that those scores call for.
    template <class Step>
    Index skim(const Block<T>& block, Index length, float* leads, int rivals, Step& step_for) {
        Neurons<T> neurons = block.learner.view();
        neurons.inputs = length;
        const Index unmoved = neurons.count == 1 ? 1 : 0;
        if (unmoved == 1 || block.count < most_rows)
            std::fill_n(block.scores, (neurons.count + unmoved) * most_rows, T{});
        score_rows(neurons, block.rows, block.ahead, block.count, block.scores + unmoved * most_rows,
                   most_rows);
        for (int round = 0; round < rivals; ++round) {
            Due due;  // NOLINT(*-member-init): the kernel fills it
            if (!run<FindDue, T>(length, &block, length, round == 0 ? leads : nullptr, &due)) return 0;
            for (Index next = 0; next < due.count; ++next) {
                const Index i = due.rows[next];
                due.steps[next] = step_for(block.first + i, round, block.labels[i],
                                           static_cast<int>(due.rival[i]), due.own[i], due.best[i], [&] {
                                               return is_finite(due.steps[next])
                                                          ? static_cast<double>(due.steps[next])
                                                          : squared_norm(block.rows[i], length);
                                           });
            }
            run<TakeSteps, T>(length, &block, length, &due);
        }
        return block.count;
    }

    /// How a block's rows stand, and those that fall short.
    struct Due {
        T own[most_rows];
        T best[most_rows];
        T rival[most_rows];
        Index rows[most_rows + 1];
        T steps[most_rows];  ///< for each of `rows`; at first its squared norm
        Index count;
    };

    /// Also strikes each row's rival from the scores. Returns false if a score is not finite.
    struct FindDue {
        template <int Lanes>
        PERCEPTRON_INLINE static bool run(const Block<T>* given, Index length, float* leads, Due* due) {
            const Block<T> block = *given;
            for (Index first = 0; first < block.count; first += Lanes) {
                Standings<T, Lanes> standings;
                load_as<T, Lanes>(standings.label, block.labels + first);
                standings.rank(block.scores + first, std::max<Index>(block.learner.neurons, 2), most_rows);
                if (!all_watched_finite<T, Lanes>(standings.probe)) return false;
                store(due->own + first, standings.own);
                store(due->best + first, standings.best);
                store(due->rival + first, standings.rival);
            }
            // Without a branch, because which rows fall short cannot be foreseen.
            Index count = 0;
            for (Index i = 0; i < block.count; ++i) {
                if (leads != nullptr) leads[i] = static_cast<float>(due->own[i] - due->best[i]);
                block.scores[static_cast<Index>(due->rival[i]) * most_rows + i] =
                    std::numeric_limits<T>::lowest() / 2;
                due->rows[count] = i;
                count += due->own[i] - due->best[i] <= block.limit ? 1 : 0;
            }
            due->count = count;
            for (Index next = 0; next < count; ++next) {
                const T* row = block.rows[due->rows[next]];
                due->steps[next] = Dot::run<Lanes>(row, row, length);
            }
            return true;
        }
    };

    struct TakeSteps {
        template <int Lanes>
        PERCEPTRON_INLINE static void run(const Block<T>* given, Index length, const Due* due) {
            const Block<T> block = *given;
            for (Index next = 0; next < due->count; ++next) {
                const Index i = due->rows[next];
                block.learner.move(block.first + i, block.labels[i], static_cast<int>(due->rival[i]),
                                   due->steps[next], [&](T* to, T by) PERCEPTRON_INLINE_LAMBDA {
                                       AddScaled::run<Lanes>(to, by, block.rows[i], length);
                                   });
            }
        }
    };

    Scaling<T> scaling_;
    Index stride_;
    bool short_;
    Index block_;
    detail::Buffer<T> scores_;
    detail::Buffer<T> staged_;
    detail::Buffer<const T*> staged_rows_;
};

}  // namespace perceptron::kernels
