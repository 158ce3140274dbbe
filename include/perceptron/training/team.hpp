// Training is written for a team whose members each hold some of the samples.
#pragma once

#include "trainer.hpp"

namespace perceptron::detail {

/// A team of one. A larger team (see `workflows/mpi.hpp`) pools these numbers between its members.
struct Alone {
    static double members() { return 1; }
    template <class T>
    void sum(T* /*values*/, Index /*count*/) {}
    void largest(double* /*values*/, Index /*count*/) {}
    void pool(Moments& /*moments*/) {}

    template <class Trainer, class Batch>
    Tally pass(Trainer& trainer, const Examples<Batch>& examples, Order order) {
        return trainer.pass(examples, order);
    }
};

}  // namespace perceptron::detail
