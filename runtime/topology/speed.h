/* A first guess at how fast devices are, from what they tell of themselves. */
#ifndef TOPOLOGY_SPEED_H
#define TOPOLOGY_SPEED_H

#include "topology/device.h"

/* Of that many of its multiprocessors, in no unit. Only guesses that agree on `by_bandwidth`, which
 * needs the device to tell its own, can be compared. */
double speed_guess(const device_info *device, int multiprocessors, bool by_bandwidth);

#endif
