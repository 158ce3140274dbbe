// Training is compiled once for each common scalar, in instances.cpp, which halves the build of the tests.
#pragma once

#include <perceptron/perceptron.hpp>

// NOLINTBEGIN(*-macro-parentheses)
#define TRAINING_INSTANCES(how, T)                                                           \
    namespace perceptron::detail {                                                           \
    how Report train(Learned<T>&, Examples<T>, const Options&, const Trainer<T>::Presenter&, \
                     const Watcher<T>&, Team&);                                              \
    how Pupil<T>::Presenter Pupil<T>::by(const FixedIncrement&);                             \
    how Pupil<T>::Presenter Pupil<T>::by(const ModifiedDelta&);                              \
    how void score_batch(kernels::Neurons<T>, const Samples<T>&, const TileReader<T>&);      \
    how void weigh(Examples<T>&, const Options&, Team&);                                     \
    }
// NOLINTEND(*-macro-parentheses)

#if !defined(INSTANCE)
TRAINING_INSTANCES(extern template, float)
TRAINING_INSTANCES(extern template, double)
TRAINING_INSTANCES(extern template, int)
#endif
