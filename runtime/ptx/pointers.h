/* Which words of a kernel's parameters are pointers, judged by what the kernel does with them.
 *
 * Word i is bytes 8i to 8i + 7 of the parameter buffer, without the parameters that shifting adds.
 * The mask has a bit for each word whose value lies in a known array, or just past its end. An
 * array's bases on all partitions must agree modulo 256. */
#ifndef PTX_POINTERS_H
#define PTX_POINTERS_H

#include "ptx/instructions.h"

typedef struct ptx_word_use {
    uint8_t access; /* PTX_READS, PTX_WRITES and PTX_ATOMIC: what may be done through it */
    /* In the mask: it must be moved to the partition's base. If not, it is only a number. */
    bool relocate;
    /* Outside the mask: it serves as an address with no known pointer added. */
    bool is_address;
    /* Outside the mask: it may be an address or may be a number. It lies in a struct with an array
     * of pointers that the kernel indexes, or is given to a printf that prints strings. */
    bool may_be_address;
} ptx_word_use;

/* Relocated words that are compared or subtracted, which is harmless if both are in one array. */
typedef struct ptx_word_pair {
    uint32_t first, second;
    bool equality_only; /* only by == and !=, which is harmless across arrays too */
} ptx_word_pair;

typedef struct ptx_pointers {
    const ptx_word_use *words;
    uint32_t word_count;
    const uint8_t *variable_access; /* for each of the module's variables */
    const ptx_word_pair *pairs;
    uint32_t pair_count;

    /* Results may depend on where a relocated word or a variable points. */
    bool leaks_pointer;
    /* It may touch memory that none of the above accounts for: it follows a pointer that it loaded
     * or put together, runs code that we don't know, or was too large to analyse. */
    bool follows_unknown_pointer;
    /* Nothing but an address is in doubt, so the arguments of a launch may yet rule that out. */
    bool only_doubts_an_address;
    char reason[200]; /* for either: "it follows a pointer loaded from memory (list.cu:9)" */

    arena memory;
} ptx_pointers;

/* Word i's bit is `mask[i / 64] >> i % 64 & 1`. Its work is bounded; it fails only for lack of
 * memory. The result does not refer to the module. */
cleave_status ptx_pointers_analyse(const ptx_module *module, const ptx_function *kernel,
                                   const uint64_t *mask, ptx_pointers **pointers);

/* Accepts NULL. */
void ptx_pointers_destroy(ptx_pointers *pointers);

#endif
