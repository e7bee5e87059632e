#include "recon/settings/stage_log.h"

#include "common/text_file.h"
#include "recon/settings/values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_MEBIBYTES = 64
};

/* Under a heading that names the angle, each line starts with a view's number and its angle. */
double stage_log_stray(const char *path, double step)
{
    char *text = NULL;
    if (!text_file_read(path, MOST_MEBIBYTES, &text))
        return 0;
    double first_view = NAN, first_angle = 0, forwards = 0, backwards = 0;
    bool is_in_table = false;
    for (char *rest = text, *line; (line = text_take_line(&rest));) {
        char view_text[32], angle_text[32];
        is_in_table |= strcasestr(line, "angle") != NULL;
        double view = 0, angle = 0;
        if (!is_in_table || sscanf(line, " %31[0-9]%*[: \t]%31s", view_text, angle_text) != 2 ||
            !number_read(view_text, &view) || !number_read(angle_text, &angle))
            continue;
        if (isnan(first_view)) {
            first_view = view;
            first_angle = angle;
        }
        double turned = angle - first_angle, due = (view - first_view) * step;
        forwards = fmax(forwards, fabs(remainder(turned - due, 360)));
        backwards = fmax(backwards, fabs(remainder(turned + due, 360)));
    }
    free(text);
    return fmin(forwards, backwards);
}
