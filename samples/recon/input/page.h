/* A page is one image of a file, as its header describes it. The failures of these functions do not
 * name the file. */
#ifndef RECON_INPUT_PAGE_H
#define RECON_INPUT_PAGE_H

#include "recon/input/open_file.h"
#include "recon/input/request.h"

/* How the pages of TIFF files that we write begin their Software tag. */
#define OUR_SOFTWARE "cleave-recon"

typedef struct page {
    bool (*read)(int descriptor, const struct page *image, const request *asked);
    uint64_t offset; /* of its pixels if they are plain, or else of its header */
    uint64_t bytes_per_reader;
    uint32_t file, columns, rows;
    encoding stored;
    bool is_column_major; /* `columns` and `rows` are then the stored, swapped ones */
    bool is_one_block;    /* it is compressed as a whole */
} page;

typedef struct page_list {
    page *pages;
    uint32_t count, capacity;
    bool is_our_output;
    bool allows_split_stacks; /* a page may still describe the stack that it was cut from */
} page_list;

/* Refuses a claim that no compression by up to `best_ratio` explains. */
bool check_expansion(const page *image, uint64_t packed, uint64_t unpacked, uint64_t best_ratio);

bool page_list_add(page_list *list, page image);

/* Each of these adds a file's pages to the list. */
bool tiff_add_pages(open_file file, page_list *list);
bool png_add_pages(open_file file, page_list *list);
/* Uncompressed images, one after another from the first one's offset. */
bool plain_add_pages(open_file file, page first, uint64_t count, page_list *list);

#endif
