/* cleave runs CUDA code written for one GPU on several.
 *
 * Rules that hold for every call:
 *  - It returns a status. After a failure cleave_error_message() says why, and outputs are as they
 *    were. A call that is refused changes no array.
 *  - It may come from any thread. Calls on one context take effect in the order they were made.
 *  - In a descriptor, zero selects the default. Calls copy what they need before they return.
 *  - Later versions add fields only at a struct's end, or in place of `reserved`. So name the
 *    fields that you set, and leave the others zero.
 *  - Axes are listed x, y, z, and x varies fastest in memory. */
#ifndef CLEAVE_CLEAVE_H
#define CLEAVE_CLEAVE_H

#include <cleave/array.h>
#include <cleave/balance.h>
#include <cleave/context.h>
#include <cleave/devices.h>
#include <cleave/each.h>
#include <cleave/explain.h>
#include <cleave/hardware.h>
#include <cleave/interop.h>
#include <cleave/launch.h>
#include <cleave/links.h>
#include <cleave/memory.h>
#include <cleave/module.h>
#include <cleave/ranks.h>
#include <cleave/reduce.h>
#include <cleave/signature.h>
#include <cleave/status.h>
#include <cleave/ticket.h>
#include <cleave/tiles.h>
#include <cleave/version.h>

/* After all that it builds on. */
#include <cleave/cxx.h>

#endif
