/* What the calls for memory, streams and events share. All streams are the context's one order of
 * calls. */
#ifndef CUDART_ORDER_H
#define CUDART_ORDER_H

#include "cudart/standin.h"

/* Ends an exported call if a step fails. */
#define CHECK(step)                        \
    do {                                   \
        cudaError_t check_error_ = (step); \
        if (check_error_ != cudaSuccess)   \
            return noted(check_error_);    \
    } while (0)

#define DEMAND(condition, error) CHECK((condition) ? cudaSuccess : (error))

/* Like standin_enter, but refused inside a host function. */
cudaError_t order_enter(cleave_context **context);
/* And for a stream that is not live. */
cudaError_t order_enter_on(cudaStream_t stream, cleave_context **context);

void allocations_forget_all(void);
void streams_forget_all(void);
void events_forget_all(void);

#endif
