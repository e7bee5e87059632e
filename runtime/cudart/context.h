/* The context and its device, for the calls that only ask. */
#ifndef CUDART_CONTEXT_H
#define CUDART_CONTEXT_H

#include "cudart/standin.h"

/* Makes the first context, but no later one, and works after a fault too. */
cudaError_t standin_hardware(const cleave_hardware_info **hardware);

/* The same, for a call that names a device. */
cudaError_t standin_device(int device, const cleave_hardware_info **hardware);

/* Whether this process is the child of one that had a context. Its workers were left behind. */
bool standin_is_forked(void);

/* Gives the settings of the device their first values back. In settings.c. */
void standin_reset_settings(void);

#endif
