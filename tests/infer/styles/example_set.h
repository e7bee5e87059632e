/* What the tests add to the benchmark's examples: more launches, small sizes and contents. */
#ifndef TESTS_INFER_STYLES_EXAMPLE_SET_H
#define TESTS_INFER_STYLES_EXAMPLE_SET_H

#include "launches/examples.h"

/* Small, yet with at least seven blocks along the axis that is cut. */
extern const example_sizes EVEN_SIZES, ODD_SIZES;

/* The launches of styles.cu and marches.cu. False past the last. */
bool style_example(const example_sizes *sizes, size_t index, example *launch);
bool march_example(const example_sizes *sizes, size_t index, example *launch);

typedef struct example_name {
    char text[64];
} example_name;

example_name example_name_of(const example *launch);

/* The same bytes every time. */
void example_fill(const example *launch, size_t index, void *bytes);

#endif
