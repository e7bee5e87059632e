#include "recon/input/page.h"

#include <stdlib.h>

bool check_expansion(const page *image, uint64_t packed, uint64_t unpacked, uint64_t best_ratio)
{
    return (packed && unpacked / best_ratio <= packed) ||
           FAILURE("it claims %u x %u pixels, but has too few bytes for them", image->columns,
                   image->rows);
}

bool page_list_add(page_list *list, page image)
{
    if (!check_image_count((uint64_t)list->count + 1))
        return false;
    if (list->count == list->capacity) {
        uint32_t capacity = list->capacity ? 2 * list->capacity : 16;
        page *pages = realloc(list->pages, capacity * sizeof *pages);
        if (!pages)
            return FAILURE("out of memory");
        list->pages = pages;
        list->capacity = capacity;
    }
    list->pages[list->count++] = image;
    return true;
}
