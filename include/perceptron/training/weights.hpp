// Weights as training holds them.
#pragma once

#include "../core/parameters.hpp"
#include "../kernels/dense_loop.hpp"

namespace perceptron::detail {

/// One block of numbers, with the biases last. For dense samples each neuron has a padded row. For sparse
/// ones the neurons of each input lie side by side.
template <Number T>
class Weights {
public:
    Weights(Index neurons, Index inputs, bool sparse)
        : neurons_(neurons),
          inputs_(inputs),
          length_(sparse ? inputs : in_whole_vectors<T>(inputs)),
          sparse_(sparse),
          values_(Buffer<T>::zeros(neurons * (length_ + 1))) {}

    Index neurons() const { return neurons_; }
    Eigen::Map<Eigen::VectorX<T>> all() { return {values_.data(), values_.size()}; }
    Eigen::Map<const Eigen::VectorX<T>> all() const { return {values_.data(), values_.size()}; }

    kernels::Neurons<T> view() const {
        return {values_.data(), &values_[neurons_ * length_], neurons_, inputs_, down(), across()};
    }
    kernels::Neuron<T> neuron(Index k) {
        return {&values_[k * down()], across(), &values_[neurons_ * length_ + k]};
    }

    void assign(const Parameters<T>& p) {
        if (sparse_)
            kernels::transpose(p.weights().data(), inputs_, neurons_, inputs_, values_.data(), neurons_);
        if (!sparse_)
            Block<T>(values_.data(), neurons_, inputs_, Eigen::OuterStride<>(length_)) = p.weights();
        all().tail(neurons_) = p.bias();
    }

    Parameters<T> parameters() const {
        Parameters<T> p(neurons_, inputs_);
        if (sparse_)
            kernels::transpose(values_.data(), neurons_, inputs_, neurons_, p.weights().data(), inputs_);
        if (!sparse_)
            p.weights() = Block<const T>(values_.data(), neurons_, inputs_, Eigen::OuterStride<>(length_));
        p.bias() = all().tail(neurons_);
        if (!p.finite()) fail("training overflowed the weights; scale the inputs down or use a wider scalar");
        return p;
    }

private:
    Index down() const { return sparse_ ? 1 : length_; }
    Index across() const { return sparse_ ? neurons_ : 1; }

    Index neurons_;
    Index inputs_;
    Index length_;
    bool sparse_;
    Buffer<T> values_;
};

}  // namespace perceptron::detail
