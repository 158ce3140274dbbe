#define INSTANCE
#include "instances.hpp"

TRAINING_INSTANCES(template, float)
TRAINING_INSTANCES(template, double)
TRAINING_INSTANCES(template, int)
