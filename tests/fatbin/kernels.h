/* The host addresses of the kernels in first.cu and second.cu. */
#ifndef TESTS_FATBIN_KERNELS_H
#define TESTS_FATBIN_KERNELS_H

typedef struct unit_kernels {
    /* Each stores a number, which is 100 higher in the second unit. */
    const void *twin;      /* static in both: 1 */
    const void *anonymous; /* in an anonymous namespace, and also named twin: 2 */
    const void *namesake;  /* static in the first alone: 3 */
    const void *instance;  /* of one template in both: 4 in both */
    const void *unmangled; /* extern "C": 5 plus the unit's variable `count` */
    const void *hungry;    /* takes many registers if it may */
    const void *of_lambda; /* a template's instance for a lambda, which is a second parameter */
} unit_kernels;

#ifdef __cplusplus
extern "C" {
#endif

extern const unit_kernels first_kernels, second_kernels;

#ifdef __cplusplus
}
#endif

#endif
