// Checks targets, and turns them into labels: 0 .. classes-1, or for a single output 1 (on) and 0 (off).
#pragma once

#include "inputs.hpp"
#include "order.hpp"

namespace perceptron::detail {

/// The targets that a model takes.
struct TargetSet {
    Index neurons;
    int on = 1;
    int off = 0;

    Index classes() const { return std::max<Index>(neurons, 2); }

    /// The label of a target, or -1.
    template <Arithmetic Target>
    int label(Target target) const {
        int value = 0;
        if (!convert(target, value)) return -1;
        // Which of the two it is cannot be foreseen, so that takes no branch.
        if (neurons == 1) return value != (value == on ? on : off) ? -1 : int{value == on};
        return value >= 0 && value < neurons ? value : -1;
    }

    /// The place of the 1 in a one-hot vector, or -1.
    template <Sample Vector>
    int label(const Vector& one_hot) const {
        if (size_of(one_hot) != neurons) return -1;
        int found = -1;
        for (int k = 0; k < neurons; ++k) {
            const auto value = [&] {
                if constexpr (EigenAny<Vector>) {
                    return one_hot.coeff(k);
                } else {
                    return std::data(one_hot)[k];
                }
            }();
            const int bit = TargetSet{1}.label(value);
            if (bit < 0 || (bit == 1 && found >= 0)) return -1;
            if (bit == 1) found = k;
        }
        return found;
    }

    /// Says why `label(target)` gave -1; `where` are the first parts of the message.
    template <class Target, class... Where>
    [[noreturn]] void refuse([[maybe_unused]] const Target& target, Where... where) const {
        if constexpr (!Arithmetic<Target>) {
            fail(where..., " is not one-hot: it needs ", neurons, " values, a single 1 among zeros");
        } else {
            std::int64_t value = 0;
            if (!convert(target, value)) fail(where..., " is not a whole number");
            if (neurons > 1) fail(where..., " is ", value, " but labels must satisfy 0 <= label < ", neurons);
            fail(where..., " is ", value, " but this model takes ", on, " and ", off,
                 value == 0 ? "; for targets of 1 and 0 use the Step activation" : "");
        }
    }

    template <Targets Y>
    Eigen::VectorXi labels(const char* call, const Y& targets, Index samples) const {
        Eigen::VectorXi result(samples);
        const auto take = [&](Index count, auto target_of) {
            if (count != samples) fail(call, ": there are ", samples, " samples but ", count, " targets");
            in_parallel(count, Order{count}.work(nanosecond), [&](Index begin, Index end) {
                for (Index i = begin; i < end; ++i) {
                    const auto target = target_of(i);
                    result[i] = label(target);
                    if (result[i] < 0) refuse(target, call, ": the target of row ", i);
                }
            });
        };
        if constexpr (!EigenDense<Y>) {
            using Iterator = decltype(std::begin(targets));
            using Target = std::iter_value_t<Iterator>;
            if constexpr (std::random_access_iterator<Iterator>) {
                take(size_of(targets), [first = std::begin(targets)](Index i) -> Target { return first[i]; });
            } else {
                std::vector<Target> listed;
                for (const auto& target : targets) listed.push_back(target);
                return labels(call, listed, samples);
            }
        } else if constexpr (!InMemory<Y>) {
            return labels(call, targets.eval(), samples);
        } else if constexpr (Y::IsVectorAtCompileTime != 0) {
            take(targets.size(), [&](Index i) { return targets(i); });
        } else if (targets.cols() == 1) {
            take(targets.rows(), [&](Index i) { return targets(i, 0); });
        } else {
            if (neurons == 1)
                fail(call, ": the targets have ", targets.cols(), " columns but the model has one output");
            take(targets.rows(), [&](Index i) { return targets.row(i); });
        }
        return result;
    }
};

}  // namespace perceptron::detail
