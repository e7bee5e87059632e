/* Scans opened as the program opens them, each test in an empty folder. */
#ifndef TESTS_RECON_INPUT_OPENING_H
#define TESTS_RECON_INPUT_OPENING_H

#include "recon/input/images.h"
#include "recon/input/scan.h"

/* The scan lasts until the next call of either. A refusal gives its sentence. */
#define OPENED(...) opened_scan(&(scan_desc){.views = __VA_ARGS__})
#define REFUSED(...) refused_scan(&(scan_desc){.views = __VA_ARGS__})
const scan *opened_scan(const scan_desc *desc);
const char *refused_scan(const scan_desc *desc);

/* As stored, and with a horizontal axis. */
void assert_views(const char *path, images expected);

#define SCAN_TEST(name) cmocka_unit_test_setup_teardown(name, enter_fresh_folder, close_last_scan)
int close_last_scan(void **state);

#endif
